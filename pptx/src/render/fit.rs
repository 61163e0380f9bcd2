//! How the text of a slide fits, once it is laid out.

use std::collections::HashMap;

use pptx_render::{Primitive, SurfaceDisplayList};

const EMU_PER_PIXEL: f32 = 9525.0;

/// What laying out a slide shows, by the ids of its shapes.
#[derive(Debug, Default)]
pub(crate) struct Fit {
    /// The first run of each text that passes its box. A layout's shape may have the same id as the slide's.
    pub(crate) overflowing: HashMap<u32, Vec<String>>,
    pub(crate) tables: HashMap<u32, TableFit>,
}

#[derive(Debug)]
pub(crate) struct TableFit {
    /// With each row as tall as its text makes it.
    pub(crate) height: i64,
    /// The first run of a cell whose text passes it all the same, as upright text can.
    pub(crate) overflowing_cell: Option<String>,
}

/// The id and the first run of a text that passes its box.
fn overflow(primitive: &Primitive) -> Option<(u32, String)> {
    let Primitive::TextBox { object_id, overflow: true, paragraphs, lines, h, .. } = primitive else { return None };
    let (first, last) = lines.first().zip(lines.last())?;
    let text = &paragraphs.iter().flat_map(|paragraph| &paragraph.runs).next()?.text;
    // Text may use up its box's margins, and one that does not wrap is meant to pass its sides.
    (last.y + last.height - first.y > h + last.height / 4.0).then(|| (*object_id, text.clone()))
}

impl Fit {
    pub(super) fn of(list: &SurfaceDisplayList) -> Self {
        let mut fit = Self::default();
        for primitive in &list.primitives {
            if let Primitive::Table { object_id, h, primitives, .. } = primitive {
                let overflowing_cell = primitives.iter().find_map(overflow).map(|(_, text)| text);
                fit.tables.insert(*object_id, TableFit { height: (h * EMU_PER_PIXEL) as i64, overflowing_cell });
            } else if let Some((id, text)) = overflow(primitive) {
                fit.overflowing.entry(id).or_default().push(text);
            }
        }
        fit
    }
}
