//! The shape of the workspace: who may depend on whom, and that every tool crate is linked.

use std::collections::BTreeSet;
use std::process::Command;

use saaga_tests::{Finished, Sandbox, repository};
use serde_json::Value;

struct Member {
    name: String,
    dependencies: Vec<String>,
}

/// The workspace's packages, with the dependencies that go into the product.
fn members() -> Vec<Member> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(repository(""));
    let metadata = Finished::of(&mut cargo).succeeded().json();
    let name = |entry: &Value| entry["name"].as_str().unwrap().to_owned();
    let member = |package: &Value| {
        let shipped = package["dependencies"].as_array().unwrap().iter().filter(|entry| entry["kind"] != "dev");
        Member { name: name(package), dependencies: shipped.map(name).collect() }
    };
    metadata["packages"].as_array().unwrap().iter().map(member).collect()
}

/// Whether a member may depend on another member.
fn may_use(user: &str, used: &str) -> bool {
    let family = |name: &'_ str| name.split('-').next().unwrap().to_owned();
    match (user, used) {
        (_, "saaga" | "saaga-tests" | "reaper-standin") => false,
        ("saaga" | "saaga-tests", _) => true,
        // The one runs the chain, and the other reads the log for health_check.
        ("reaper-scenarios" | "tools-pptx", "saaga-decorators") => true,
        (_, "saaga-decorators") => false,
        ("reaper-standin", _) => family(used) != "tools",
        // Tools reach a backend only through reaper-api.
        (_, "reaper-engine" | "reaper-live") => false,
        _ => match (family(user).as_str(), family(used).as_str()) {
            (_, "tools") => false,
            ("tools", _) | (_, "saaga") => true,
            (user, used) => user == used,
        },
    }
}

#[test]
fn dependencies_run_one_way() {
    let members = members();
    let is_member = |name: &str| members.iter().any(|member| member.name == name);
    for Member { name, dependencies } in &members {
        for used in dependencies.iter().filter(|used| is_member(used)) {
            assert!(may_use(name, used), "{name} must not depend on {used}");
        }
    }
}

#[test]
fn only_the_server_knows_the_protocol() {
    let users = members().into_iter().filter(|member| member.dependencies.iter().any(|name| name == "rmcp"));
    assert_eq!(users.map(|member| member.name).collect::<Vec<_>>(), ["saaga"]);
}

#[test]
fn every_tool_crate_is_linked() {
    let members = members();
    let crates: BTreeSet<_> = members.iter().filter_map(|member| member.name.strip_prefix("tools-")).collect();
    let tools = Sandbox::new().catalogue(&[]);
    let linked: BTreeSet<_> = tools.iter().map(|tool| tool["toolset"].as_str().unwrap()).collect();
    assert_eq!(crates, linked, "add the crate's line to server/Cargo.toml");
}
