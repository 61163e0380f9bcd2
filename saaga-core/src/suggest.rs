//! Words for errors about a name that is not known.

const MAX_ECHOED_CHARS: usize = 80;
/// Jaro-Winkler similarity below which a suggestion would be a guess.
const MIN_SIMILARITY: f64 = 0.7;

/// " Did you mean `x`?" for the nearest of `known`, or nothing if none is near.
pub fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let wrong = shortened(wrong).to_lowercase();
    let similarity = |name: &str| {
        let name = name.to_lowercase();
        let floor = if name.contains(&wrong) || wrong.contains(&name) { MIN_SIMILARITY } else { 0.0 };
        strsim::jaro_winkler(&wrong, &name).max(floor)
    };
    let near = known.into_iter().map(|name| (similarity(name), name)).filter(|(score, _)| *score >= MIN_SIMILARITY);
    let nearest = near.min_by(|a, b| b.0.total_cmp(&a.0));
    nearest.map(|(_, name)| format!(" Did you mean `{name}`?")).unwrap_or_default()
}

/// A caller's text, cut to a length that suits a message.
pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_ECHOED_CHARS) {
        Some((end, _)) => format!("{}…", text.split_at(end).0),
        None => text.to_owned(),
    }
}
