//! The text of a body: read across its runs, and changed without disturbing the runs that stay.

use std::ops::Range;

use saaga_core::Result;

use crate::xml::{Element, Node, Size};

/// In text that is written, a break within a paragraph.
const SOFT_BREAK: char = '\u{b}';

/// A span of a paragraph's text, and what takes its place.
pub(crate) type Edit = (Range<usize>, String);

/// What a child of a paragraph adds to its text.
fn piece_text(piece: &Element) -> String {
    match piece.name.as_str() {
        "a:br" => "\n".into(),
        "a:r" | "a:fld" => piece.child("a:t").map(Element::text).unwrap_or_default(),
        _ => piece.descendants().filter(|own| own.is("m:t")).map(Element::text).collect(),
    }
}

pub(crate) fn of_paragraph(paragraph: &Element) -> String {
    paragraph.children().map(piece_text).collect()
}

/// The spans of a paragraph's text that are fields or equations.
pub(crate) fn computed_spans(paragraph: &Element) -> Vec<Range<usize>> {
    let mut end = 0;
    let spans = paragraph.children().filter_map(|piece| {
        let start = end;
        end += piece_text(piece).len();
        (start < end && !piece.is("a:r") && !piece.is("a:br")).then_some(start..end)
    });
    spans.collect()
}

/// A body's text, with a line for each paragraph and each break.
pub fn read(body: &Element) -> String {
    body.all("a:p").map(of_paragraph).collect::<Vec<_>>().join("\n")
}

/// Runs and breaks for `text`, all with these properties.
fn runs(text: &str, properties: Option<&Element>) -> Vec<Element> {
    let properties = properties.map(|own| Element { name: "a:rPr".into(), ..own.clone() });
    let piece = |name| Element::new(name).with_children(properties.clone());
    let lines = text.split('\n').enumerate().flat_map(|(index, line)| {
        let run = (!line.is_empty()).then(|| piece("a:r").with_child(Element::new("a:t").with_text(line)));
        (index > 0).then(|| piece("a:br")).into_iter().chain(run)
    });
    lines.collect()
}

/// The most markup that one more line can take, if it is formatted like something in `paragraph`.
pub(crate) fn line_size(paragraph: &Element) -> Size {
    let formats = paragraph.descendants().filter(|element| element.is("a:rPr") || element.is("a:endParaRPr"));
    let mut size = formats.map(Size::of).max_by_key(|size| size.memory()).unwrap_or_default();
    size += paragraph.child("a:pPr").map(Size::of).unwrap_or_default();
    // A paragraph or a break, and a run with its text.
    size += Size { nodes: 4, bytes: 0 };
    size
}

/// Refuses text with more lines than a part can hold, before they are made.
fn check_room(body: &Element, texts: &[impl AsRef<str>]) -> Result<()> {
    let count = |text: &str| text.lines().map(|line| 1 + line.matches(['\r', SOFT_BREAK]).count()).sum::<usize>();
    let lines: usize = texts.iter().map(|text| count(text.as_ref())).sum();
    let line = body.all("a:p").map(line_size).max_by_key(|size| size.memory());
    let added = lines.saturating_sub(body.all("a:p").count());
    line.unwrap_or_else(|| line_size(&Element::default())).times(added).check_room()
}

/// Applies edits, which are in order and apart. New text takes the format of the first run that it replaces.
pub(crate) fn splice(paragraph: &mut Element, edits: &[Edit]) {
    let whole = of_paragraph(paragraph);
    if whole.is_empty() {
        let properties = paragraph.find("a:rPr").or(paragraph.child("a:endParaRPr")).cloned();
        paragraph.remove("a:r");
        return paragraph.extend(edits.iter().flat_map(|(_, new)| runs(new, properties.as_ref())));
    }
    let (mut start, mut pending, mut removed_to) = (0, edits.iter().peekable(), 0);
    let mut last_properties = None;
    for node in std::mem::take(&mut paragraph.nodes) {
        let Node::Element(piece) = &node else {
            paragraph.nodes.push(node);
            continue;
        };
        let end = start + piece_text(piece).len();
        let mut text = String::new();
        // An insertion continues the run before it.
        while let Some((span, new)) = pending.next_if(|(span, _)| start < end && (span.start < end || span.end == end))
        {
            text.extend([&whole[removed_to.max(start)..span.start], new]);
            removed_to = span.end;
        }
        text.push_str(&whole[removed_to.clamp(start, end)..end]);
        if text == whole[start..end] {
            paragraph.nodes.push(node);
        } else {
            paragraph.nodes.extend(runs(&text, piece.child("a:rPr")).into_iter().map(Node::Element));
            last_properties = piece.child("a:rPr").cloned().or(last_properties);
        }
        start = end;
    }
    // An emptied paragraph remembers its format for the next text.
    if let Some(properties) = last_properties.filter(|_| paragraph.child("a:r").is_none()) {
        paragraph.put(unlinked(Element { name: "a:endParaRPr".into(), ..properties }));
    }
}

fn unlinked(mut element: Element) -> Element {
    element.prune(&|own| own.is("a:hlinkClick") || own.is("a:hlinkMouseOver"));
    element
}

/// Changes only the words between what the old and the new text share at their start and their end.
fn rewrite(paragraph: &mut Element, new: &str) {
    let old = of_paragraph(paragraph);
    if old == new {
        return;
    }
    let head = shared_length(words(&old), words(new));
    let tail = shared_length(words(&old[head..]).rev(), words(&new[head..]).rev());
    splice(paragraph, &[(head..old.len() - tail, new[head..new.len() - tail].to_owned())]);
}

fn shared_length<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).map(|(word, _)| word.len()).sum()
}

/// Runs of letters and digits, and each other character.
fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let pieces = text.split_inclusive(|letter: char| !letter.is_alphanumeric()).flat_map(|piece| {
        let (word, mark) = piece.split_at(piece.trim_end_matches(|letter: char| !letter.is_alphanumeric()).len());
        [word, mark]
    });
    pieces.filter(|piece| !piece.is_empty())
}

/// A paragraph with the level and format of `model`.
pub(crate) fn paragraph_like(model: &Element, text: &str) -> Element {
    let properties = model.find("a:rPr").or(model.child("a:endParaRPr"));
    let end = properties.filter(|_| text.is_empty()).map(|own| Element { name: "a:endParaRPr".into(), ..own.clone() });
    unlinked(
        Element::new("a:p")
            .with_children(model.child("a:pPr").cloned().into_iter().chain(runs(text, properties)).chain(end)),
    )
}

/// Text with any system's line ends as `\n`.
pub(crate) fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The paragraphs of `text`. A line that ended in a break still does, if it or the number of lines is as it was.
fn split_paragraphs(text: &str, old: &[String]) -> Vec<String> {
    let lines: Vec<_> = text.split('\n').collect();
    let old_lines: Vec<_> = old
        .iter()
        .flat_map(|paragraph| paragraph.split_inclusive('\n').chain(paragraph.is_empty().then_some("")))
        .take(lines.len() + 1)
        .collect();
    let (mut paragraphs, mut continues) = (Vec::<String>::new(), false);
    for (index, line) in lines.iter().enumerate() {
        let own = line.replace(SOFT_BREAK, "\n");
        match paragraphs.last_mut().filter(|_| continues) {
            Some(paragraph) => paragraph.extend(["\n", &own]),
            None => paragraphs.push(own),
        }
        let broken = old_lines.get(index).and_then(|old| old.strip_suffix('\n'));
        continues = broken.is_some_and(|old| old == *line || old_lines.len() == lines.len());
    }
    paragraphs
}

/// Replaces a body's text. Paragraphs keep their level and format, and added ones follow the one before them.
pub(crate) fn set(body: &mut Element, text: &str) -> Result<()> {
    check_room(body, &[text])?;
    body.ensure("a:bodyPr");
    let mut old = body.take("a:p");
    let old_texts: Vec<_> = old.iter().map(of_paragraph).collect();
    let new = split_paragraphs(&with_plain_line_ends(text), &old_texts);
    let head = old_texts.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let tail = old_texts[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let blank = Element::new("a:p");
    let model = paragraph_like(old[..old.len() - tail].last().or(old.first()).unwrap_or(&blank), "");
    let count = old.len();
    for (index, text) in new.iter().enumerate() {
        let from_end = new.len() - index;
        let kept = if from_end <= tail { old.get_mut(count - from_end) } else { old[..count - tail].get_mut(index) };
        let mut paragraph = kept.map(std::mem::take).unwrap_or_else(|| paragraph_like(&model, text));
        rewrite(&mut paragraph, text);
        body.push(paragraph);
    }
    Ok(())
}

/// Replaces a body's text by a list. Each two spaces or tab before an entry put it one level deeper.
pub(crate) fn set_list(body: &mut Element, entries: &[String]) -> Result<()> {
    check_room(body, entries)?;
    let lines =
        entries.iter().flat_map(|entry| with_plain_line_ends(entry).lines().map(str::to_owned).collect::<Vec<_>>());
    let (levels, texts): (Vec<_>, Vec<_>) = lines
        .map(|line| {
            let text = line.trim_start();
            let level = line[..line.len() - text.len()].replace('\t', "  ").chars().count() / 2;
            (
                level.min(8),
                ["- ", "* ", "• "].iter().find_map(|mark| text.strip_prefix(mark)).unwrap_or(text).to_owned(),
            )
        })
        .unzip();
    set(body, &texts.join("\n"))?;
    body.all_mut("a:p")
        .zip(levels)
        .filter(|(_, level)| *level > 0)
        .for_each(|(paragraph, level)| paragraph.ensure("a:pPr").set("lvl", level));
    Ok(())
}
