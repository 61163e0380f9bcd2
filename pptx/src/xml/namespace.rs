//! The namespaces that we know, in both dialects.

/// The two forms of Office Open XML. They differ in namespaces and in how some values are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// What PowerPoint saves unless told otherwise.
    Transitional,
    /// ISO 29500 Strict.
    Strict,
}

/// Marks a name from an unknown namespace, so that it can't be taken for one of ours.
pub(super) const FOREIGN: char = '?';

macro_rules! both {
    ($prefix:literal, $transitional:literal, $strict:literal) => {
        (
            $prefix,
            concat!("http://schemas.openxmlformats.org/", $transitional),
            concat!("http://purl.oclc.org/ooxml/", $strict),
        )
    };
    ($prefix:literal, $uri:literal) => {
        ($prefix, $uri, $uri)
    };
}

const KNOWN: &[(&str, &str, &str)] = &[
    both!("a", "drawingml/2006/main", "drawingml/main"),
    both!("r", "officeDocument/2006/relationships", "officeDocument/relationships"),
    both!("p", "presentationml/2006/main", "presentationml/main"),
    both!("c", "drawingml/2006/chart", "drawingml/chart"),
    both!("dgm", "drawingml/2006/diagram", "drawingml/diagram"),
    both!("m", "officeDocument/2006/math", "officeDocument/math"),
    both!("x", "spreadsheetml/2006/main", "spreadsheetml/main"),
    both!("ep", "officeDocument/2006/extended-properties", "officeDocument/extendedProperties"),
    both!("op", "officeDocument/2006/custom-properties", "officeDocument/customProperties"),
    both!("vt", "officeDocument/2006/docPropsVTypes", "officeDocument/docPropsVTypes"),
    both!("rel", "http://schemas.openxmlformats.org/package/2006/relationships"),
    both!("ct", "http://schemas.openxmlformats.org/package/2006/content-types"),
    both!("cp", "http://schemas.openxmlformats.org/package/2006/metadata/core-properties"),
    both!("dc", "http://purl.org/dc/elements/1.1/"),
    both!("mc", "http://schemas.openxmlformats.org/markup-compatibility/2006"),
    both!("p14", "http://schemas.microsoft.com/office/powerpoint/2010/main"),
    both!("p188", "http://schemas.microsoft.com/office/powerpoint/2018/8/main"),
    both!("a16", "http://schemas.microsoft.com/office/drawing/2014/main"),
    both!("asvg", "http://schemas.microsoft.com/office/drawing/2016/SVG/main"),
    both!("dsp", "http://schemas.microsoft.com/office/drawing/2008/diagram"),
    both!("cx", "http://schemas.microsoft.com/office/drawing/2014/chartex"),
];

/// The usual prefix of a known namespace.
pub(super) fn usual_prefix(uri: &str) -> Option<&'static str> {
    KNOWN.iter().find(|(_, transitional, strict)| uri == *transitional || uri == *strict).map(|known| known.0)
}

pub(super) fn usual_prefixes() -> impl Iterator<Item = &'static str> {
    KNOWN.iter().map(|known| known.0)
}

/// The prefix that an attribute declares: empty for the default namespace.
pub(super) fn declared_prefix(attribute: &str) -> Option<&str> {
    if attribute == "xmlns" { Some("") } else { attribute.strip_prefix("xmlns:") }
}

impl Dialect {
    /// The namespace that goes by `prefix`.
    pub fn namespace(self, prefix: &str) -> Option<&'static str> {
        let (_, transitional, strict) = KNOWN.iter().find(|known| known.0 == prefix)?;
        Some(if self == Self::Strict { strict } else { transitional })
    }

    /// The type of a standard relationship, such as `slide` or `image`.
    pub fn relationship_type(self, kind: &str) -> String {
        format!("{}/{kind}", self.namespace("r").unwrap_or_default())
    }

    /// The `uri` of a graphic frame that holds a `table` or a `chart`.
    pub fn graphic_uri(self, kind: &str) -> String {
        format!("{}{kind}", self.namespace("a").unwrap_or_default().trim_end_matches("main"))
    }
}
