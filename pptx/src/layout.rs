//! Layouts, their placeholders, and moving a slide from one to another.

use saaga_core::{Result, ToolError, did_you_mean};

use crate::shape::{self, Frame, Shape, id_of, placeholder, shapes};
use crate::xml::{Element, fragment};
use crate::{Deck, Slide};

/// The index that PowerPoint gives a placeholder which its layout no longer has.
const ORPHAN: u32 = u32::MAX;

/// A slide layout.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Its name.
    pub name: String,
    /// Its type, such as `title` or `twoObj`.
    pub kind: String,
    /// Its part.
    pub part: String,
    /// What a slide can fill.
    pub placeholders: Vec<Placeholder>,
}

/// A place on a layout.
#[derive(Clone, Debug)]
pub struct Placeholder {
    /// Its name.
    pub name: String,
    /// Its type, such as `title`, `body`, `obj` or `pic`.
    pub role: String,
    /// What a slide's shape names it by.
    pub index: u32,
    /// Its box, which it may have from the master.
    pub frame: Option<Frame>,
    pub(crate) mark: Element,
}

/// The placeholder of a master that one of this type takes after.
fn family(role: &str) -> &str {
    match role {
        "title" | "ctrTitle" => "title",
        "dt" | "ftr" | "sldNum" | "hdr" | "sldImg" => role,
        _ => "body",
    }
}

fn index_of(shape: Shape<'_>) -> u32 {
    placeholder(shape.element).and_then(|mark| mark.number("idx")).unwrap_or(0)
}

impl Placeholder {
    pub(crate) fn is_title(&self) -> bool {
        family(&self.role) == "title"
    }

    /// Whether it is for the slide's content, and no title or footer.
    pub fn is_content(&self) -> bool {
        family(&self.role) == "body"
    }

    pub(crate) fn takes_text(&self) -> bool {
        matches!(self.role.as_str(), "obj" | "body" | "subTitle")
    }

    pub(crate) fn empty_shape(&self) -> Result<Element> {
        let name = self.name.trim_end_matches(|last: char| last.is_ascii_digit() || last == ' ');
        let mut shape = shape::skeleton("sp", name);
        shape
            .at_mut(&["p:nvSpPr", "p:cNvSpPr"])
            .into_iter()
            .for_each(|own| own.push(Element::new("a:spLocks").with("noGrp", 1)));
        self.claim(&mut shape);
        Ok(shape.with_child(fragment("<p:txBody><a:bodyPr/><a:lstStyle/><a:p/></p:txBody>")?))
    }

    /// Makes a shape stand in this place.
    pub(crate) fn claim(&self, shape: &mut Element) {
        shape.find_mut("p:nvPr").into_iter().for_each(|properties| properties.put(self.mark.clone()));
    }

    fn suits(&self, shape: Shape<'_>) -> bool {
        let role = shape.role().unwrap_or_default();
        let is_text = shape.element.is("p:sp") && matches!(role, "obj" | "body" | "subTitle");
        match family(role) {
            "body" if is_text => self.takes_text(),
            "body" => self.role == "obj" || self.role == role || (self.role == "pic" && shape.element.is("p:pic")),
            own => family(&self.role) == own,
        }
    }
}

impl Layout {
    fn placeholder_of(&self, shape: Shape<'_>) -> Option<&Placeholder> {
        let role = shape.role()?;
        let kin = || self.placeholders.iter().filter(|own| family(&own.role) == family(role));
        kin().find(|own| own.index == index_of(shape)).or_else(|| kin().next())
    }
}

/// Where a shape lies on its slide: by its own box, else by its placeholder's.
pub(crate) fn frame_on(layout: Option<&Layout>, shape: Shape<'_>) -> Option<Frame> {
    let own = Frame::of(shape.element).map(|frame| frame.mapped(shape.space.0, shape.space.1));
    own.or_else(|| layout?.placeholder_of(shape)?.frame)
}

impl Deck {
    pub(crate) fn layout_at(&self, part: &str) -> Result<Layout> {
        let root = self.package.xml(part)?;
        let master = self.package.related(part, "slideMaster")?.map(|master| self.package.xml(&master)).transpose()?;
        let inherited = master.as_deref().map(shapes).unwrap_or_default();
        let read = |shape: Shape<'_>| {
            let (role, mut mark) = (shape.role()?, placeholder(shape.element)?.clone());
            mark.unset("hasCustomPrompt");
            let parent = || inherited.iter().find(|own| own.role().map(family) == Some(family(role)));
            let frame = Frame::of(shape.element).or_else(|| Frame::of(parent()?.element));
            Some(Placeholder {
                name: shape.label("name").into(),
                role: role.into(),
                index: index_of(shape),
                frame,
                mark,
            })
        };
        Ok(Layout {
            name: root.child("p:cSld").and_then(|own| own.get("name")).unwrap_or_default().into(),
            kind: root.get("type").unwrap_or("cust").into(),
            part: part.into(),
            placeholders: shapes(&root).into_iter().filter_map(read).collect(),
        })
    }

    /// The parts that the entries of a list such as `p:sldLayoutIdLst` name.
    pub(crate) fn listed(&self, part: &str, list: &str) -> Result<Vec<String>> {
        let root = self.package.xml(part)?;
        let ids = root.child(list).into_iter().flat_map(Element::relationship_ids);
        ids.filter_map(|id| self.package.target(part, id).transpose()).collect()
    }

    pub(crate) fn masters(&self) -> Result<Vec<String>> {
        self.listed(&self.main, "p:sldMasterIdLst")
    }

    /// The layouts of every master, in order.
    pub fn layouts(&self) -> Result<Vec<Layout>> {
        let parts =
            self.masters()?.iter().map(|master| self.listed(master, "p:sldLayoutIdLst")).collect::<Result<Vec<_>>>()?;
        parts.concat().iter().map(|part| self.layout_at(part)).collect()
    }

    /// A slide's layout, unless the deck is damaged.
    pub fn layout_of(&self, slide: &Slide) -> Result<Option<Layout>> {
        self.package.related(&slide.part, "slideLayout")?.map(|part| self.layout_at(&part)).transpose()
    }

    /// The layout with this name, in any letter case. PowerPoint's English names also find their type's layout in a
    /// deck of another language.
    pub fn layout_named(&self, name: &str) -> Result<Layout> {
        let (layouts, wanted) = (self.layouts()?, name.trim().to_lowercase());
        let kind = crate::theme::LAYOUTS.iter().find(|own| own.name.to_lowercase() == wanted).map(|own| own.kind);
        let found = layouts.iter().find(|layout| layout.name.trim().to_lowercase() == wanted);
        found.or_else(|| layouts.iter().find(|layout| Some(layout.kind.as_str()) == kind)).cloned().ok_or_else(|| {
            let names: Vec<_> = layouts.iter().map(|layout| layout.name.as_str()).collect();
            let hint = did_you_mean(name, names.iter().copied());
            ToolError::not_found(format!("The deck has no layout \"{name:.80}\".{hint} It has: {}.", names.join(", ")))
        })
    }

    /// Puts a slide on another layout. Content moves to the placeholders that suit it, and stays where it is if none
    /// does.
    pub fn change_layout(&mut self, slide: &Slide, layout: &Layout) -> Result<()> {
        let old = self.layout_of(slide)?;
        self.package.unrelate(&slide.part, |link| link.kind() == "slideLayout")?;
        self.package.relate(&slide.part, "slideLayout", &layout.part)?;
        self.map_placeholders(slide, old.as_ref(), layout)
    }

    pub(crate) fn map_placeholders(&mut self, slide: &Slide, old: Option<&Layout>, layout: &Layout) -> Result<()> {
        let root = self.package.xml(&slide.part)?;
        let mut held: Vec<_> = shapes(&root).into_iter().filter(|shape| shape.role().is_some()).collect();
        held.sort_by_key(|shape| shape.is_empty_placeholder());
        let (mut free, mut dropped): (Vec<_>, _) = (layout.placeholders.iter().collect(), Vec::new());
        for shape in held {
            let same = free.iter().position(|own| own.suits(shape) && own.index == index_of(shape));
            let new = same.or_else(|| free.iter().position(|own| own.suits(shape))).map(|at| free.remove(at));
            let frame = frame_on(old, shape);
            dropped.extend((new.is_none() && shape.is_empty_placeholder()).then_some(shape.id));
            let is_meant =
                |own: &Element| id_of(own) == Some(shape.id) && placeholder(own) == placeholder(shape.element);
            for element in self.package.xml_mut(&slide.part)?.select_mut(&is_meant) {
                place(element, new, frame.filter(|_| shape.group.is_none()));
            }
        }
        self.delete_shapes(slide, &dropped)?;
        let unfilled = free.into_iter().filter(|own| own.is_title() || own.is_content());
        unfilled.into_iter().try_for_each(|own| self.add_shape(slide, own.empty_shape()?).map(drop))
    }
}

/// Moves a placeholder's shape, which lay at `frame`, to `new`.
fn place(shape: &mut Element, new: Option<&Placeholder>, frame: Option<Frame>) {
    let Some(new) = new else {
        shape.find_mut("p:ph").into_iter().for_each(|mark| mark.set("idx", ORPHAN));
        return frame.into_iter().for_each(|frame| frame.write(shape));
    };
    new.claim(shape);
    match (shape.name.as_str(), frame, new.frame) {
        ("p:sp", _, Some(_)) => shape.ensure("p:spPr").remove("a:xfrm"),
        ("p:pic", Some(old), Some(room)) => {
            room.fitting(old.width.max(1) as f64 / old.height.max(1) as f64).write(shape)
        }
        ("p:graphicFrame", Some(old), Some(room)) if shape.find("a:tbl").is_some() => {
            crate::table::resize(shape, Frame { height: old.height, ..room });
        }
        ("p:graphicFrame", _, Some(room)) if shape.find("c:chart").is_some() => room.write(shape),
        (_, frame, _) => frame.into_iter().for_each(|frame| frame.write(shape)),
    }
}
