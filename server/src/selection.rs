//! Which tools the options select.

use saaga_core::{Filter, ToolSpec};

use crate::compact;
use crate::options::Options;

/// The name of the one toolset that is a selection, not a crate.
pub(crate) const ESSENTIALS: &str = "essentials";

/// Enough for every job in `examples/`, and few enough for any host.
const ESSENTIAL_TOOLS: &str = include_str!("essentials.txt");

/// The linked tools, less those of `--compact` when it is off.
pub(crate) fn specs(options: &Options) -> Vec<&'static ToolSpec> {
    saaga_core::linked_tools().filter(|spec| options.compact || !compact::TOOLS.contains(&spec.name)).collect()
}

pub(crate) fn filter(options: &Options) -> Filter {
    let (mut toolsets, mut tools) = (names(&options.toolsets), names(&options.tools));
    if toolsets.iter().any(|name| name == ESSENTIALS) {
        toolsets.retain(|name| name != ESSENTIALS);
        let linked = specs(options);
        let is_linked = |name: &&str| linked.iter().any(|spec| spec.name == *name);
        tools.extend(ESSENTIAL_TOOLS.split_whitespace().filter(is_linked).map(str::to_owned));
    }
    let always = if options.compact { compact::TOOLS.map(Into::into).into() } else { Vec::new() };
    Filter { toolsets, tools, read_only: options.read_only, always }
}

/// A list as typed: `Tracks, fx,` names two.
fn names(typed: &[String]) -> Vec<String> {
    typed.iter().map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()).collect()
}
