//! Changes to shapes, as a caller describes them.

mod connector;
mod editor;
mod index;
mod look;

use saaga_core::{Result, ToolError, did_you_mean, ranged};
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::editor::SlideEditor;
use self::look::Look;
use crate::shape::{self, Frame, emu};
use crate::text;
use crate::xml::{Element, fragment};

/// DrawingML's names for the usual shapes.
const PRESETS: &str = "rect roundRect ellipse triangle rtTriangle diamond parallelogram trapezoid pentagon hexagon octagon \
    star4 star5 star6 star8 chevron homePlate rightArrow leftArrow upArrow downArrow leftRightArrow upDownArrow bentArrow \
    plus heart cloud sun moon lightningBolt smileyFace can cube donut frame plaque teardrop leftBrace rightBrace \
    wedgeRectCallout wedgeRoundRectCallout wedgeEllipseCallout cloudCallout flowChartProcess flowChartDecision \
    flowChartTerminator flowChartDocument flowChartMagneticDisk";
const OTHER_NAMES: [(&str, &str); 7] = [
    ("rectangle", "rect"),
    ("roundedrectangle", "roundRect"),
    ("oval", "ellipse"),
    ("circle", "ellipse"),
    ("arrow", "rightArrow"),
    ("star", "star5"),
    ("cylinder", "can"),
];
/// The theme's first accent, with light text.
const STYLE: &str = r#"<p:style><a:lnRef idx="0"><a:schemeClr val="accent1"/></a:lnRef><a:fillRef idx="1"><a:schemeClr val="accent1"/></a:fillRef>
    <a:effectRef idx="0"><a:schemeClr val="accent1"/></a:effectRef><a:fontRef idx="minor"><a:schemeClr val="lt1"/></a:fontRef></p:style>"#;

ranged! {
    /// Inches from the slide's corner.
    pub struct Offset(f64) in -1000.0..=1000.0;
    /// Inches.
    pub struct Extent(f64) in 0.001..=1000.0;
    struct Degrees(f64) in -360.0..=360.0;
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Edge {
    Left,
    Center,
    Right,
    Top,
    Middle,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Order {
    Front,
    Back,
    Forward,
    Backward,
}

/// One change to one shape.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
pub struct ShapeEdit {
    /// Default: the call's.
    pub slide_number: Option<usize>,
    /// The shape to change.
    shape_id: Option<u32>,
    /// Or add one: text, connector, line, or a preset such as rect, roundRect, ellipse, diamond, chevron, rightArrow.
    add: Option<String>,
    /// Delete it.
    #[serde(default)]
    delete: bool,
    /// Its name, by which later edits can use it in from, to and align_to.
    name: Option<String>,
    /// Inches from the left.
    x: Option<Offset>,
    /// Inches from the top.
    y: Option<Offset>,
    /// Inches. A picture given one side keeps its aspect ratio.
    width: Option<Extent>,
    /// Inches.
    height: Option<Extent>,
    /// Degrees clockwise.
    rotation: Option<Degrees>,
    /// Line it up with the slide, or with align_to.
    align: Option<Edge>,
    /// A shape's id or name.
    align_to: Option<String>,
    /// Restack it.
    order: Option<Order>,
    /// Where a new connector starts: a shape's id or name.
    from: Option<String>,
    /// Where its arrow ends.
    to: Option<String>,
    /// Its text. Indent a line by two spaces for each list level.
    text: Option<String>,
    /// What a screen reader says.
    alt_text: Option<String>,
    /// A web or mail address, "#3" for slide 3, or "" for none.
    link: Option<String>,
    #[serde(flatten)]
    look: Look,
}

fn preset(name: &str) -> Result<&'static str> {
    let key = name.replace([' ', '_', '-'], "");
    let mut known = PRESETS.split(' ').map(|own| (own, own)).chain(OTHER_NAMES);
    known.find(|(own, _)| own.eq_ignore_ascii_case(&key)).map(|(_, preset)| preset).ok_or_else(|| {
        ToolError::invalid(format!(
            "No shape is called \"{name:.40}\".{} There are: text connector line {PRESETS}.",
            did_you_mean(name, PRESETS.split(' '))
        ))
    })
}

impl SlideEditor<'_> {
    /// Makes one change, and gives the id of its shape.
    pub fn apply(&mut self, edit: &ShapeEdit) -> Result<u32> {
        let bare = ShapeEdit {
            slide_number: edit.slide_number,
            shape_id: edit.shape_id,
            delete: edit.delete,
            ..ShapeEdit::default()
        };
        let is_connector = edit.add.as_deref().is_some_and(|kind| kind.eq_ignore_ascii_case("connector"));
        let faults = [
            (edit.shape_id.is_some() == edit.add.is_some(), "Give `shape_id` to change a shape, or `add` to make one."),
            (edit.delete != (*edit == bare), "Give `delete`, or else a change such as `text` or `x`."),
            (
                [&edit.from, &edit.to].iter().any(|end| end.is_some() != is_connector),
                "`from` and `to` go with add \"connector\", which needs both.",
            ),
            (edit.align_to.is_some() && edit.align.is_none(), "`align_to` needs `align`."),
        ];
        faults
            .into_iter()
            .find(|(is_fault, _)| *is_fault)
            .map_or(Ok(()), |(_, fault)| Err(ToolError::invalid(fault)))?;
        let id = match (edit.shape_id, &edit.add) {
            (Some(id), _) => id,
            (None, kind) => self.add_for(kind.as_deref().unwrap_or_default(), edit)?,
        };
        if edit.delete {
            return self.delete(id).map(|()| id);
        }
        self.place(id, edit)?;
        if let Some(content) = &edit.text {
            self.set_text(id, content)?;
        }
        let link = edit.link.as_deref().map(|link| self.link_markup(link)).transpose()?;
        let list = edit.text.as_ref().filter(|content| content.lines().any(|line| line.starts_with(['\t', ' '])));
        self.change(id, |shape| {
            if let Some(list) = list {
                text::set_list(shape.ensure("p:txBody"), std::slice::from_ref(list))?;
            }
            for (attribute, text) in [("name", &edit.name), ("descr", &edit.alt_text)] {
                if let Some(text) = text {
                    shape::set_label(shape, attribute, text);
                }
            }
            if let Some((identity, link)) = shape.find_mut("p:cNvPr").zip(link.clone()) {
                identity.remove("a:hlinkClick");
                identity.extend(link);
            }
            edit.look.apply(shape)
        })?;
        if let Some(order) = edit.order {
            self.restack(id, order)?;
        }
        Ok(id)
    }

    fn add_for(&mut self, kind: &str, edit: &ShapeEdit) -> Result<u32> {
        let corner = (emu(edit.x.map_or(1.0, Offset::get)), emu(edit.y.map_or(1.0, Offset::get)));
        let size = (edit.width.map(|own| emu(own.get())), edit.height.map(|own| emu(own.get())));
        let frame = |height| Frame {
            left: corner.0,
            top: corner.1,
            width: size.0.unwrap_or(emu(2.0)),
            height: size.1.unwrap_or(height),
        };
        let shape = match (kind.to_lowercase().as_str(), edit.from.as_ref().zip(edit.to.as_ref())) {
            ("text" | "textbox" | "text_box", _) => {
                return self.add_text_box(edit.text.as_deref().unwrap_or_default(), corner, size);
            }
            (_, Some((from, to))) => self.connector([self.shape_named(from)?, self.shape_named(to)?])?,
            ("line", _) => connector::line(frame(0))?,
            _ => {
                let mut shape = shape::skeleton("sp", "Shape");
                frame(emu(1.0)).write(&mut shape);
                shape.ensure("p:spPr").insert(shape::geometry(preset(kind)?));
                let body =
                    r#"<p:txBody><a:bodyPr anchor="ctr"/><a:lstStyle/><a:p><a:pPr algn="ctr"/></a:p></p:txBody>"#;
                shape.with_children([fragment(STYLE)?, fragment(body)?])
            }
        };
        self.add(shape)
    }

    fn shape_named(&self, wanted: &str) -> Result<u32> {
        wanted.trim().parse().or_else(|_| self.index.named(wanted))
    }

    /// Moves, sizes and turns a shape. Its connectors follow.
    fn place(&mut self, id: u32, edit: &ShapeEdit) -> Result<()> {
        let old = self.frame(id)?;
        let [width, height] = [edit.width, edit.height].map(|side| side.map(|own| emu(own.get())));
        let aspect = self.find(id)?.element.is("p:pic").then(|| old.width.max(1) as f64 / old.height.max(1) as f64);
        let mut new = Frame {
            left: edit.x.map_or(old.left, |own| emu(own.get())),
            top: edit.y.map_or(old.top, |own| emu(own.get())),
            width: width
                .or(height.zip(aspect).map(|(height, aspect)| (height as f64 * aspect).min(1e12) as i64))
                .unwrap_or(old.width),
            height: height
                .or(width.zip(aspect).map(|(width, aspect)| (width as f64 / aspect).min(1e12) as i64))
                .unwrap_or(old.height),
        };
        let guide =
            edit.align_to.as_ref().map_or_else(|| self.deck.size(), |other| self.frame(self.shape_named(other)?))?;
        match edit.align {
            Some(Edge::Left) => new.left = guide.left,
            Some(Edge::Center) => new.left = guide.left + (guide.width - new.width) / 2,
            Some(Edge::Right) => new.left = guide.left + guide.width - new.width,
            Some(Edge::Top) => new.top = guide.top,
            Some(Edge::Middle) => new.top = guide.top + (guide.height - new.height) / 2,
            Some(Edge::Bottom) => new.top = guide.top + guide.height - new.height,
            None => {}
        }
        if new != old || edit.rotation.is_some() {
            self.set_frame(id, new)?;
            self.follow_with_connectors(id, (old, new))?;
        }
        edit.rotation.into_iter().try_for_each(|degrees| {
            self.change(id, |shape| {
                shape::transform_mut(shape).set("rot", (degrees.get().rem_euclid(360.0) * 60_000.0) as i64);
                Ok(())
            })
        })
    }

    fn link_markup(&mut self, link: &str) -> Result<Option<Element>> {
        let (link, click) = (link.trim(), Element::new("a:hlinkClick"));
        if let Some(number) = link.strip_prefix('#').and_then(|number| number.parse().ok()) {
            let id = self.deck.package.relate(&self.slide.part, "slide", &self.deck.slide(number)?.part)?;
            return Ok(Some(click.with("r:id", id).with("action", "ppaction://hlinksldjump")));
        }
        let address = link
            .split_once(':')
            .filter(|(scheme, _)| ["http", "https", "mailto", "tel"].contains(&scheme.to_lowercase().as_str()));
        match address.filter(|(_, rest)| !rest.trim_matches('/').is_empty() && !rest.contains(char::is_control)) {
            Some(_) => Ok(Some(click.with(
                "r:id",
                self.deck.package.relate_external(&self.slide.part, "hyperlink", &link.replace(' ', "%20"))?,
            ))),
            None if link.is_empty() => Ok(None),
            None => Err(ToolError::invalid(
                "`link` starts with https://, http://, mailto: or tel:, or is # and a slide's number.",
            )),
        }
    }
}
