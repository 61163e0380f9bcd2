//! Doc comments as descriptions.

use syn::{Attribute, Expr, ExprLit, Lit};

/// The doc comment with its wrapped lines joined. Paragraphs and list items keep their own lines.
pub(crate) fn description(attributes: &[Attribute]) -> Option<String> {
    let comment = attributes.iter().filter_map(doc_text).collect::<Vec<_>>().join("\n");
    let mut text = String::new();
    let mut after_blank = false;
    for line in comment.lines().map(str::trim) {
        if !line.is_empty() && !text.is_empty() {
            text.push(if after_blank || line.starts_with("- ") { '\n' } else { ' ' });
        }
        text.push_str(line);
        after_blank = line.is_empty();
    }
    (!text.is_empty()).then_some(text)
}

fn doc_text(attribute: &Attribute) -> Option<String> {
    match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if attribute.path().is_ident("doc") => Some(text.value()),
        _ => None,
    }
}
