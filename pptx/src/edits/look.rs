//! Fill, line and type.

use saaga_core::{Result, ToolError, ranged};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::xml::{Element, Size};

const THEME_COLORS: &str = "accent1 accent2 accent3 accent4 accent5 accent6 tx1 tx2 bg1 bg2 dk1 dk2 lt1 lt2 hlink";
const BULLET_INDENT: i64 = 285_750;

ranged! {
    struct FontSize(f64) in 1.0..=4000.0;
    struct LineWidth(f64) in 0.0..=1584.0;
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TextAlign {
    Left,
    Center,
    Right,
    Justify,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Bullets {
    None,
    Bullet,
    Number,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
pub(super) struct Look {
    /// A colour: #RRGGBB, one of the theme's (accent1 to accent6, tx1, tx2, bg1, bg2), or none.
    fill: Option<String>,
    /// Likewise.
    line_color: Option<String>,
    /// Points.
    line_width: Option<LineWidth>,
    /// The typeface, for every script.
    font: Option<String>,
    /// Points.
    font_size: Option<FontSize>,
    /// Like fill.
    font_color: Option<String>,
    /// Bold.
    bold: Option<bool>,
    /// Italic.
    italic: Option<bool>,
    /// Underlined.
    underline: Option<bool>,
    /// Of its paragraphs.
    text_align: Option<TextAlign>,
    /// Before each paragraph.
    bullets: Option<Bullets>,
}

fn paint(color: &str) -> Result<Element> {
    let color = color.trim().to_lowercase();
    let digits = color.trim_start_matches('#');
    let value = match digits.len() {
        _ if color == "none" => return Ok(Element::new("a:noFill")),
        _ if THEME_COLORS.split(' ').any(|own| own == color) => Element::new("a:schemeClr").with("val", &color),
        6 if digits.bytes().all(|own| own.is_ascii_hexdigit()) => {
            Element::new("a:srgbClr").with("val", digits.to_uppercase())
        }
        _ => {
            return Err(ToolError::invalid(format!(
                "\"{color:.30}\" is not a colour. Give #RRGGBB, none, or one of: {THEME_COLORS}."
            )));
        }
    };
    Ok(Element::new("a:solidFill").with_child(value))
}

impl Look {
    pub(super) fn apply(&self, shape: &mut Element) -> Result<()> {
        let [fill, line, color] =
            [&self.fill, &self.line_color, &self.font_color].map(|own| own.as_deref().map(paint).transpose());
        let (fill, line, color) = (fill?, line?, color?);
        let has_line = line.is_some() || self.line_width.is_some();
        if fill.is_some() || has_line {
            let refusal = || {
                ToolError::invalid("A group, table or chart has no fill or line of its own. Name a shape in the group.")
            };
            let properties = shape.child_mut("p:spPr").ok_or_else(refusal)?;
            fill.into_iter().for_each(|fill| properties.put(fill));
            line.into_iter().for_each(|line| properties.ensure("a:ln").put(line));
            self.line_width
                .into_iter()
                .for_each(|width| properties.ensure("a:ln").set("w", (width.get() * 12_700.0).round()));
        }
        if (Self { fill: None, line_color: None, line_width: None, ..self.clone() }) == Self::default() {
            return Ok(());
        }
        let paragraphs = shape.select_mut(&|own| own.is("a:p"));
        if paragraphs.is_empty() {
            return Err(ToolError::invalid("The shape has no text to format."));
        }
        let mut size = Size::default();
        for paragraph in paragraphs {
            self.format_paragraph(paragraph);
            paragraph.ensure("a:endParaRPr");
            for piece in paragraph.children_mut() {
                match piece.name.as_str() {
                    "a:endParaRPr" => self.format_run(piece, color.as_ref()),
                    "a:r" | "a:fld" | "a:br" => self.format_run(piece.ensure("a:rPr"), color.as_ref()),
                    _ => {}
                }
                size += Size::of(piece);
                size.check_room()?;
            }
        }
        Ok(())
    }

    fn format_paragraph(&self, paragraph: &mut Element) {
        if let Some(side) = self.text_align {
            paragraph.ensure("a:pPr").set("algn", ["l", "ctr", "r", "just"][side as usize]);
        }
        let Some(bullets) = self.bullets else { return };
        let properties = paragraph.ensure("a:pPr");
        let (level, hang) = (
            properties.number::<u8>("lvl").map_or(0, i64::from),
            if bullets == Bullets::None { 0 } else { BULLET_INDENT },
        );
        properties.set("marL", level * BULLET_INDENT + hang);
        properties.set("indent", -hang);
        properties.put(Element::new("a:buFontTx"));
        properties.put(match bullets {
            Bullets::None => Element::new("a:buNone"),
            Bullets::Bullet => Element::new("a:buChar").with("char", '•'),
            Bullets::Number => Element::new("a:buAutoNum").with("type", "arabicPeriod"),
        });
    }

    fn format_run(&self, properties: &mut Element, color: Option<&Element>) {
        let values = [
            ("sz", self.font_size.map(|size| (size.get() * 100.0).round().to_string())),
            ("b", self.bold.map(|on| u8::from(on).to_string())),
            ("i", self.italic.map(|on| u8::from(on).to_string())),
            ("u", self.underline.map(|on| if on { "sng" } else { "none" }.into())),
        ];
        values.into_iter().for_each(|(name, value)| value.into_iter().for_each(|value| properties.set(name, value)));
        color.into_iter().for_each(|color| properties.put(color.clone()));
        if let Some(font) = &self.font {
            ["a:latin", "a:ea", "a:cs"]
                .into_iter()
                .for_each(|script| properties.put(Element::new(script).with("typeface", font)));
        }
    }
}
