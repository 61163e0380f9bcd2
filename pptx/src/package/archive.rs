//! Reads a package from a zip and writes it to one.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{Cursor, Read, Seek, Write};
use std::rc::Rc;

use saaga_core::{Result, ToolError};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::content_types::{self, ContentTypes};
use super::{Content, Package, Part, part_name};
use crate::xml::Dialect;

const MAX_ENTRIES: usize = 100_000;
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
const MAX_UNPACKED_XML_BYTES: u64 = 512 << 20;
/// How an OLE compound file starts: the old binary formats, and any Office file with a password.
const COMPOUND_FILE: [u8; 4] = [0xd0, 0xcf, 0x11, 0xe0];
const ALREADY_COMPRESSED: [&str; 6] = ["png", "jpeg", "jpg", "gif", "webp", "xlsx"];

pub(super) trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

pub(super) type Archive = ZipArchive<Box<dyn Source>>;

fn not_a_zip(cause: impl Display) -> ToolError {
    ToolError::file(format!("The file is not a PowerPoint deck, or is cut short: it can't be read as a zip ({cause})"))
}

fn unwritable(cause: impl Display) -> ToolError {
    ToolError::file(format!("Can't write the deck: {cause}"))
}

pub(super) fn unpack(archive: &mut Archive, index: usize, name: &str, limit: u64) -> Result<Vec<u8>> {
    let damaged = |cause: &dyn Display| ToolError::file(format!("The deck is damaged: can't unpack {name} ({cause})"));
    let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
    let size = entry.size();
    let mut bytes = Vec::with_capacity(size.min(limit).min(1 << 20) as usize + 1);
    entry.take(limit.min(size.saturating_add(1))).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    if bytes.len() as u64 > size {
        return Err(damaged(&"it is larger than the zip says"));
    }
    Ok(bytes)
}

impl Package {
    /// Opens a package. `source` is read again as parts are needed.
    pub fn open(mut source: impl Read + Seek + 'static) -> Result<Self> {
        let mut signature = [0; 4];
        source.read_exact(&mut signature).map_err(not_a_zip)?;
        if signature == COMPOUND_FILE {
            return Err(ToolError::unsupported(
                "The file is password-protected or in the old .ppt format. \
                 Open it in PowerPoint and save it as .pptx without a password",
            ));
        }
        let archive = ZipArchive::new(Box::new(source) as Box<dyn Source>).map_err(not_a_zip)?;
        let mut package = Self::index(archive)?;
        if !package.contains(content_types::PART) {
            return Err(ToolError::file("The file is a zip, but not a PowerPoint deck: it has no [Content_Types].xml"));
        }
        package.content_types = ContentTypes::read(&*package.xml(content_types::PART)?);
        let strict_main = Dialect::Strict.relationship_type("officeDocument");
        if package.relationships("")?.iter().any(|link| link.type_uri == strict_main) {
            package.dialect = Dialect::Strict;
        }
        Ok(package)
    }

    fn index(archive: Archive) -> Result<Self> {
        if archive.len() > MAX_ENTRIES {
            return Err(ToolError::limit(format!("The deck has more than the limit of {MAX_ENTRIES} zip entries")));
        }
        let mut package = Self::empty(Dialect::Transitional);
        package.duplicate_entries = archive.has_duplicate_names();
        let (count, archive) = (archive.len(), Rc::new(RefCell::new(archive)));
        let (mut total, mut total_xml) = (0u64, 0u64);
        for index in 0..count {
            let directory = archive.borrow();
            let entry = directory.by_index_data(index).map_err(not_a_zip)?;
            if entry.encrypted() {
                return Err(ToolError::unsupported("The zip is password-protected. Save the deck without a password"));
            }
            let (name, size) = (entry.name().map_err(not_a_zip)?.replace('\\', "/"), entry.size());
            total = total.saturating_add(size);
            if matches!(part_name::extension(&name).as_str(), "xml" | "rels") {
                total_xml = total_xml.saturating_add(size);
            }
            if !entry.is_dir() {
                let content = Content::Stored { archive: archive.clone(), index, size, crc: entry.crc32() };
                package.duplicate_entries |=
                    package.parts.insert(part_name::key(&name), Part::new(&name, content)).is_some();
            }
        }
        if total > MAX_UNPACKED_BYTES || total_xml > MAX_UNPACKED_XML_BYTES {
            let (all, xml) = (MAX_UNPACKED_BYTES >> 30, MAX_UNPACKED_XML_BYTES >> 20);
            return Err(ToolError::limit(format!("The deck unpacks past the limit of {all} GiB, or {xml} MiB of XML")));
        }
        Ok(package)
    }

    /// Writes the package as a zip.
    pub fn write(&mut self, out: impl Write + Seek) -> Result<()> {
        self.remove_released()?;
        if self.content_types.changed {
            let root = Rc::new(self.content_types.to_xml());
            let part = Part { parsed: root.into(), ..Part::new(content_types::PART, Content::Tree) };
            self.parts.insert(part_name::key(content_types::PART), part);
        }
        // Programs that sniff a file's type expect the content types first. The rest is read in the source's order.
        let mut parts: Vec<_> = self.parts.values().collect();
        parts.sort_by_key(|part| match part.content {
            _ if part.name == content_types::PART => 0,
            Content::Stored { index, .. } => index + 1,
            _ => usize::MAX,
        });
        let mut zip = ZipWriter::new(out).set_auto_large_file();
        for part in parts {
            if let Content::Stored { archive, index, .. } = &part.content {
                let mut archive = archive.borrow_mut();
                zip.raw_copy_file_rename(archive.by_index_raw(*index).map_err(not_a_zip)?, &part.name)
                    .map_err(unwritable)?;
                continue;
            }
            let is_compressed = ALREADY_COMPRESSED.contains(&part_name::extension(&part.name).as_str());
            let method = if is_compressed { CompressionMethod::Stored } else { CompressionMethod::Deflated };
            let bytes = self.bytes(&part.name)?;
            zip.start_file(&part.name, SimpleFileOptions::default().compression_method(method)).map_err(unwritable)?;
            zip.write_all(&bytes).map_err(unwritable)?;
        }
        zip.finish().map_err(unwritable)?.flush().map_err(unwritable)
    }

    /// The package as the bytes of a zip.
    pub fn to_bytes(&mut self) -> Result<Vec<u8>> {
        let mut out = Cursor::new(Vec::new());
        self.write(&mut out)?;
        Ok(out.into_inner())
    }
}
