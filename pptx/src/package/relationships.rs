//! The links from a part to other parts and to the outside.

use std::collections::HashSet;
use std::rc::Rc;

use saaga_core::{Result, ToolError};

use super::{Package, part_name};
use crate::xml::Element;

const CONTENT_TYPE: &str = "application/vnd.openxmlformats-package.relationships+xml";

/// One link.
#[derive(Clone, Debug)]
pub struct Relationship {
    /// What the source's markup calls it.
    pub id: String,
    /// The full type.
    pub type_uri: String,
    /// A part's name, or an address if `external`.
    pub target: String,
    /// Whether the target lies outside the package.
    pub external: bool,
}

impl Relationship {
    /// The type's last step, which is the same in both dialects: `slide`, `image`.
    pub fn kind(&self) -> &str {
        part_name::split(&self.type_uri).1
    }

    /// The target, if it is a part.
    pub fn part(&self) -> Option<&str> {
        (!self.external).then_some(&self.target)
    }
}

impl Package {
    /// The relationships of a part, or of the package for the empty name. Targets that exist are named as stored.
    pub fn relationships(&self, source: &str) -> Result<Rc<Vec<Relationship>>> {
        let name = part_name::relationships_of(source);
        let Some(part) = self.parts.get(&part_name::key(&name)) else { return Ok(Rc::default()) };
        if let Some(known) = part.relationships.get() {
            return Ok(known.clone());
        }
        let read = |entry: &Element| {
            let (target, external) = (entry.get("Target")?, entry.get("TargetMode") == Some("External"));
            let target =
                if external { target.to_owned() } else { self.stored_name(part_name::resolve(source, target)) };
            Some(Relationship {
                id: entry.get("Id")?.to_owned(),
                type_uri: entry.get("Type")?.to_owned(),
                target,
                external,
            })
        };
        let list = self.xml_once(&name)?.all("rel:Relationship").filter_map(read).collect();
        Ok(part.relationships.get_or_init(|| Rc::new(list)).clone())
    }

    /// The existing parts that `source` links to by one kind of relationship.
    pub fn all_related(&self, source: &str, kind: &str) -> Result<Vec<String>> {
        let relationships = self.relationships(source)?;
        let parts = relationships.iter().filter(|link| link.kind() == kind).filter_map(Relationship::part);
        Ok(parts.filter(|part| self.contains(part)).map(str::to_owned).collect())
    }

    /// The first of [`Self::all_related`].
    pub fn related(&self, source: &str, kind: &str) -> Result<Option<String>> {
        Ok(self.all_related(source, kind)?.into_iter().next())
    }

    /// The existing part that a relationship id names.
    pub fn target(&self, source: &str, id: &str) -> Result<Option<String>> {
        let relationships = self.relationships(source)?;
        let part = relationships.iter().find(|link| link.id == id).and_then(Relationship::part);
        Ok(part.filter(|part| self.contains(part)).map(str::to_owned))
    }

    /// Links `source` to a part by a standard kind of relationship, and returns the link's id.
    pub fn relate(&mut self, source: &str, kind: &str, part: &str) -> Result<String> {
        self.link(source, self.dialect.relationship_type(kind), part, false)
    }

    /// Links `source` to an address, and returns the link's id.
    pub fn relate_external(&mut self, source: &str, kind: &str, address: &str) -> Result<String> {
        self.link(source, self.dialect.relationship_type(kind), address, true)
    }

    /// Links `source` to a target by a relationship of any type, unless it is so linked, and returns the link's id.
    pub fn link(&mut self, source: &str, type_uri: String, target: &str, external: bool) -> Result<String> {
        let known = self.relationships(source)?;
        if let Some(same) = known.iter().find(|link| link.target == target && link.type_uri == type_uri) {
            return Ok(same.id.clone());
        }
        let mut ids = (known.len() + 1..).map(|number| format!("rId{number}"));
        let id = ids.find(|id| known.iter().all(|link| link.id != *id));
        let id = id.ok_or_else(|| ToolError::internal("No relationship id is free"))?;
        drop(known);
        self.add_relationship(source, Relationship { id: id.clone(), type_uri, target: target.to_owned(), external })?;
        Ok(id)
    }

    /// Adds a relationship under the id that it has.
    pub fn add_relationship(&mut self, source: &str, link: Relationship) -> Result<()> {
        let name = part_name::relationships_of(source);
        if !self.contains(&name) {
            self.add_xml(&name, CONTENT_TYPE, Element::new("rel:Relationships"));
        }
        let entry = Element::new("rel:Relationship").with("Id", &link.id).with("Type", &link.type_uri);
        let entry = if link.external {
            entry.with("Target", &link.target).with("TargetMode", "External")
        } else {
            entry.with("Target", part_name::relative(source, &link.target))
        };
        // Carried over, so that adding many links doesn't read the whole list again each time.
        let mut known = self.relationships(source)?;
        self.xml_mut(&name)?.push(entry);
        Rc::make_mut(&mut known).push(link);
        self.part(&name)?.relationships.get_or_init(|| known);
        Ok(())
    }

    /// Removes the relationships that pass `test` and returns their ids. Parts that only they reached go on saving.
    pub fn unrelate(&mut self, source: &str, test: impl Fn(&Relationship) -> bool) -> Result<HashSet<String>> {
        let relationships = self.relationships(source)?;
        let doomed: Vec<_> = relationships.iter().filter(|link| test(link)).collect();
        let ids: HashSet<_> = doomed.iter().map(|link| link.id.clone()).collect();
        if !ids.is_empty() {
            self.released.extend(doomed.iter().filter_map(|link| link.part()).map(str::to_owned));
            let root = self.xml_mut(&part_name::relationships_of(source))?;
            root.remove_where(|entry| entry.get("Id").is_some_and(|id| ids.contains(id)));
        }
        Ok(ids)
    }

    /// Changes a part, and drops the relationships that its markup named before and no longer does.
    pub fn edit<T>(&mut self, part: &str, change: impl FnOnce(&mut Element) -> Result<T>) -> Result<T> {
        let root = self.xml_mut(part)?;
        let mut unused: HashSet<_> = root.relationship_ids().map(str::to_owned).collect();
        let outcome = change(root)?;
        for id in root.relationship_ids() {
            unused.remove(id);
        }
        self.unrelate(part, |link| unused.contains(&link.id))?;
        Ok(outcome)
    }

    /// Like [`Self::edit`], but a part that comes out the same keeps its stored bytes.
    pub fn rewrite(&mut self, part: &str, change: impl FnOnce(&mut Element) -> Result<()>) -> Result<()> {
        let old = self.xml(part)?;
        let mut new = (*old).clone();
        change(&mut new)?;
        if new == *old {
            return Ok(());
        }
        self.edit(part, |root| {
            *root = new;
            Ok(())
        })
    }

    /// The parts that can be reached from `starts`, themselves included.
    pub fn reachable(&self, starts: Vec<String>) -> Result<HashSet<String>> {
        let (mut found, mut pending) = (HashSet::new(), starts);
        while let Some(part) = pending.pop() {
            if found.insert(part.clone()) {
                pending.extend(self.relationships(&part)?.iter().filter_map(Relationship::part).map(str::to_owned));
            }
        }
        Ok(found)
    }

    /// Removes the parts that edits have cut off. Parts that were stray already are left as found.
    pub fn remove_released(&mut self) -> Result<()> {
        if self.released.is_empty() {
            return Ok(());
        }
        let released = std::mem::take(&mut self.released);
        let (suspects, live) = (self.reachable(released)?, self.reachable(vec![String::new()])?);
        suspects.difference(&live).for_each(|part| self.remove(part));
        Ok(())
    }
}
