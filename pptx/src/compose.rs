//! Whole slides from their content, and a place for a new table or chart.

use saaga_core::{Result, ToolError};

use crate::chart::Chart;
use crate::layout::frame_on;
use crate::picture::Picture;
use crate::shape::{self, Frame, emu, shapes};
use crate::xml::Element;
use crate::{Deck, Layout, Placeholder, Slide, text};

/// What a slide shows beside text.
pub enum Visual {
    /// An image.
    Picture(Picture),
    /// Rows of cells.
    Table(Vec<Vec<String>>),
    /// A chart.
    Chart(Chart),
}

/// What a new slide holds.
#[derive(Default)]
pub struct Content {
    /// Without it, the layout follows from the rest.
    pub layout_name: Option<String>,
    /// Its title.
    pub title: Option<String>,
    /// Lists for the layout's text placeholders, in order.
    pub lists: Vec<Vec<String>>,
    /// Whether the one list is a subtitle.
    pub is_subtitled: bool,
    /// Its picture, table or chart.
    pub visual: Option<Visual>,
    /// What a screen reader says of that.
    pub alt_text: Option<String>,
    /// Its speaker notes.
    pub notes: Option<String>,
}

impl Visual {
    fn suits(&self, role: &str) -> bool {
        matches!(
            (self, role),
            (_, "obj") | (Self::Picture(..), "pic" | "clipArt") | (Self::Table(_), "tbl") | (Self::Chart(_), "chart")
        )
    }
}

impl Deck {
    /// A deck with the design of this one and none of its slides or properties.
    pub fn emptied(mut self) -> Result<Self> {
        self.delete_slides(&self.slides.clone())?;
        self.set_sections(&[])?;
        self.reset_properties().map(|()| self)
    }

    fn layout_for(&self, content: &Content) -> Result<Layout> {
        let blocks = content.lists.len() + usize::from(content.visual.is_some());
        let is_heading = content.visual.is_none() && (content.is_subtitled || blocks == 0);
        let kinds: &[&str] = match blocks {
            0 if content.title.is_none() => &["blank"],
            _ if is_heading && self.slides.is_empty() => &["title"],
            _ if is_heading => &["secHead", "title"],
            1 => &["obj", "tx"],
            _ => &["twoObj", "twoColTx"],
        };
        let fit = |layout: &Layout| {
            let rooms = layout.placeholders.iter().filter(|own| own.takes_text()).count();
            let has_title = layout.placeholders.iter().any(Placeholder::is_title);
            let spare = layout.placeholders.iter().filter(|own| own.is_content()).count().abs_diff(blocks);
            let is_cover = layout.placeholders.iter().any(|own| own.role == "ctrTitle");
            (
                kinds.iter().position(|kind| *kind == layout.kind).unwrap_or(usize::MAX),
                has_title != content.title.is_some(),
                is_cover != is_heading,
                rooms < blocks,
                spare,
            )
        };
        self.layouts()?
            .into_iter()
            .min_by_key(fit)
            .ok_or_else(|| ToolError::file("The deck has no layouts. Use another template."))
    }

    /// Adds a slide and fills its layout's placeholders. With `is_final`, those left empty are removed.
    pub fn compose(&mut self, content: &Content, position: Option<usize>, is_final: bool) -> Result<Slide> {
        let layout =
            content.layout_name.as_deref().map_or_else(|| self.layout_for(content), |name| self.layout_named(name))?;
        let slide = self.add_slide(&layout, position)?;
        content.title.iter().try_for_each(|title| self.set_title(&slide, title).map(drop))?;
        for list in &content.lists {
            let root = self.package.xml(&slide.part)?;
            let free = shapes(&root)
                .into_iter()
                .filter(|own| own.is_empty_placeholder() && matches!(own.role(), Some("obj" | "body" | "subTitle")));
            // A layout's small text places are captions: the list takes the first of the large ones.
            let area = |own: &shape::Shape<'_>| {
                frame_on(Some(&layout), *own).map_or(0.0, |frame| frame.width as f64 * frame.height as f64)
            };
            let free: Vec<_> = free.collect();
            let largest = free.iter().map(area).fold(0.0, f64::max);
            let id = match free.iter().find(|own| area(own) >= largest / 2.0) {
                Some(shape) => shape.id,
                None => {
                    let room = self.free_room(&slide)?;
                    self.add_shape(
                        &slide,
                        shape::text_box(
                            Frame { width: room.width / (1 + i64::from(content.visual.is_some())), ..room },
                            "",
                        )?,
                    )?
                }
            };
            drop(root);
            self.edit_shape(&slide.part, id, |shape| text::set_list(shape.ensure("p:txBody"), list))?;
        }
        if let Some(visual) = &content.visual {
            self.add_visual(&slide, visual, None, content.alt_text.as_deref())?;
        }
        content.notes.iter().try_for_each(|notes| self.set_notes(&slide, notes))?;
        let root = self.package.xml(&slide.part)?;
        let empty: Vec<_> =
            shapes(&root).into_iter().filter(|own| is_final && own.is_empty_placeholder()).map(|own| own.id).collect();
        drop(root);
        self.delete_shapes(&slide, &empty).map(|()| slide)
    }

    /// The room under the title: beside or below what is there, if that leaves enough.
    fn free_room(&self, slide: &Slide) -> Result<Frame> {
        let (root, layout, size, gap) =
            (self.package.xml(&slide.part)?, self.layout_of(slide)?, self.size()?, emu(0.25));
        let (all, margin) = (shapes(&root), size.width / 17);
        let title = all.iter().filter(|own| own.is_title()).find_map(|own| frame_on(layout.as_ref(), *own));
        let top = title
            .map(|own| own.top + own.height + emu(0.4))
            .filter(|top| (0..size.height / 2).contains(top))
            .unwrap_or(size.height / 10);
        let whole = Frame { left: margin, top, width: size.width - 2 * margin, height: size.height * 9 / 10 - top };
        let is_content = |own: &&shape::Shape<'_>| {
            !own.is_empty_placeholder() && !own.is_title() && !matches!(own.role(), Some("sldNum" | "ftr" | "dt"))
        };
        let taken = all.iter().filter(is_content).filter_map(|own| frame_on(layout.as_ref(), *own));
        let (right, bottom) = taken.fold((margin - gap, top - gap), |(right, bottom), own| {
            (right.max(own.left + own.width), bottom.max(own.top + own.height))
        });
        let beside = Frame { left: right + gap, width: whole.left + whole.width - right - gap, ..whole };
        let below = Frame { top: bottom + gap, height: whole.top + whole.height - bottom - gap, ..whole };
        Ok([beside, below]
            .into_iter()
            .find(|room| room.width > whole.width / 3 && room.height > whole.height / 3)
            .unwrap_or(whole))
    }

    /// Adds a picture, table or chart: at `frame`, else in an empty placeholder, else where there is room.
    pub fn add_visual(
        &mut self,
        slide: &Slide,
        visual: &Visual,
        frame: Option<Frame>,
        alt_text: Option<&str>,
    ) -> Result<u32> {
        let (root, layout) = (self.package.xml(&slide.part)?, self.layout_of(slide)?);
        let is_free = |own: &shape::Shape<'_>| {
            frame.is_none() && own.is_empty_placeholder() && own.role().is_some_and(|role| visual.suits(role))
        };
        let place = shapes(&root).into_iter().filter(is_free).min_by_key(|own| own.role() == Some("obj"));
        let room =
            frame.or(place.and_then(|own| frame_on(layout.as_ref(), own))).map_or_else(|| self.free_room(slide), Ok)?;
        let mut shape = match visual {
            Visual::Picture(picture) => self.picture_shape(slide, picture, room.fitting(picture.aspect()))?,
            Visual::Table(rows) => self.table_shape(rows, room)?,
            Visual::Chart(chart) => self.chart_shape(slide, chart, room)?,
        };
        if let Some(alt_text) = alt_text {
            shape::set_label(&mut shape, "descr", alt_text);
        }
        let mark: Option<Element> = place.and_then(|own| shape::placeholder(own.element)).cloned();
        shape.find_mut("p:nvPr").into_iter().zip(mark).for_each(|(own, mark)| own.put(mark));
        let id = self.add_shape(slide, shape)?;
        self.delete_shapes(slide, &Vec::from_iter(place.map(|own| own.id))).map(|()| id)
    }

    /// Where a shape lies on its slide.
    pub fn frame(&self, slide: &Slide, id: u32) -> Result<Frame> {
        Ok(frame_on(self.layout_of(slide)?.as_ref(), shape::find(&*self.package.xml(&slide.part)?, id)?)
            .unwrap_or_default())
    }
}
