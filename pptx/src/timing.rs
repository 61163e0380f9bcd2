//! Deleting shapes, with the animations and connections that name them.

use std::collections::HashSet;

use saaga_core::Result;

use crate::shape::id_of;
use crate::xml::Element;
use crate::{Deck, Slide};

const NODE_LISTS: [&str; 3] = ["p:tnLst", "p:childTnLst", "p:subTnLst"];

fn names_one(element: &Element, ids: &HashSet<u32>) -> bool {
    element.descendants().any(|own| own.number("spid").is_some_and(|id| ids.contains(&id)))
}

/// Takes the effects on these shapes out of a time node, and says whether anything is left of it.
fn survives(node: &mut Element, ids: &HashSet<u32>) -> bool {
    if !names_one(node, ids) {
        return true;
    }
    let Some(timing) = node.child_mut("p:cTn").filter(|timing| timing.get("presetClass").is_none()) else {
        return false;
    };
    timing.children_mut().filter(|own| NODE_LISTS.contains(&own.name.as_str())).for_each(|list| prune_list(list, ids));
    timing.remove_where(|own| NODE_LISTS.contains(&own.name.as_str()) && own.children().next().is_none());
    // What still names a shape is set off by it.
    timing.child("p:childTnLst").is_some() && !names_one(node, ids)
}

fn prune_list(list: &mut Element, ids: &HashSet<u32>) {
    let nodes = list.take_where(|_| true);
    nodes.into_iter().filter_map(|mut node| survives(&mut node, ids).then_some(node)).for_each(|node| list.push(node));
}

impl Deck {
    /// Deletes shapes and what lies in them. A group that is left empty goes too.
    pub fn delete_shapes(&mut self, slide: &Slide, ids: &[u32]) -> Result<()> {
        let all_ids = |root: &Element| root.descendants().filter_map(id_of).collect::<HashSet<_>>();
        let is_hollow = |own: &Element| match own.name.as_str() {
            "p:grpSp" | "mc:AlternateContent" => {
                !own.descendants().any(|inner| inner.local_name() == "cNvPr" && inner.number("id") != id_of(own))
            }
            _ => false,
        };
        let doomed: HashSet<_> = ids.iter().copied().collect();
        self.package.edit(&slide.part, |root| {
            let before = all_ids(root);
            if let Some(tree) = root.at_mut(&crate::shape::TREE).filter(|_| !doomed.is_empty()) {
                let holds_doomed = |own: &Element| own.descendants().filter_map(id_of).any(|id| doomed.contains(&id));
                remove(tree, &|own| id_of(own).is_some_and(|id| doomed.contains(&id)), &holds_doomed, &is_hollow);
            }
            let gone: HashSet<_> = before.difference(&all_ids(root)).copied().collect();
            root.prune(&|own| {
                matches!(own.name.as_str(), "a:stCxn" | "a:endCxn")
                    && own.number("id").is_some_and(|id| gone.contains(&id))
            });
            for timing in root.select_mut(&|own| own.is("p:timing") && names_one(own, &gone)) {
                prune_list(timing.ensure("p:tnLst"), &gone);
                timing.all_mut("p:bldLst").for_each(|builds| builds.remove_where(|build| names_one(build, &gone)));
                let is_over = timing.find("p:cTn").is_none();
                timing.remove_where(|own| is_over || own.children().next().is_none());
            }
            root.prune(&|own| own.is("p:timing") && own.children().next().is_none());
            Ok(())
        })
    }
}

type Test<'a> = &'a dyn Fn(&Element) -> bool;

fn remove(parent: &mut Element, is_doomed: Test<'_>, holds_doomed: Test<'_>, is_hollow: Test<'_>) {
    parent.nodes.retain_mut(|node| match node {
        crate::xml::Node::Element(own) if is_doomed(own) => false,
        crate::xml::Node::Element(own) if holds_doomed(own) => {
            remove(own, is_doomed, holds_doomed, is_hollow);
            !is_hollow(own)
        }
        _ => true,
    });
}
