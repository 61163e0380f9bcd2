//! `saaga config`: each entry starts a server that fits its host.

use std::path::Path;

use saaga_tests::{Client, Sandbox, binary, names};
use serde_json::{Value, json};

/// The `command` and `args` of the printed entry.
fn entry(sandbox: &Sandbox, host: &str, options: &[&str]) -> Value {
    let printed = sandbox.cli(&[&["config", host], options].concat()).succeeded();
    match host {
        "codex" => {
            let mut lines = printed.stdout.lines();
            assert_eq!(lines.next(), Some("[mcp_servers.saaga]"));
            let pairs = lines.map(|line| line.split_once(" = ").unwrap());
            pairs.map(|(key, value)| (key, serde_json::from_str::<Value>(value).unwrap())).collect()
        }
        "vscode" => printed.json()["servers"]["saaga"].take(),
        _ => printed.json()["mcpServers"]["saaga"].take(),
    }
}

/// Starts the entry from another folder, as a host would.
fn start(entry: &Value, elsewhere: &Sandbox) -> Client {
    let mut command = elsewhere.program(entry["command"].as_str().unwrap());
    command.args(entry["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap()));
    Client::start(command).initialized()
}

#[test]
fn each_entry_starts_a_server_within_the_hosts_cap() {
    let sandbox = Sandbox::new();
    let all = sandbox.catalogue(&[]).len();
    let caps = [
        ("claude-desktop", 256),
        ("claude-code", all),
        ("cursor", all),
        ("vscode", 128),
        ("codex", 128),
        ("windsurf", 100),
    ];
    for (host, cap) in caps {
        let entry = entry(&sandbox, host, &[]);
        let command = Path::new(entry["command"].as_str().unwrap());
        assert!(command.is_absolute() && command.canonicalize().unwrap() == binary("saaga").canonicalize().unwrap());
        let listed = start(&entry, &Sandbox::new()).tools().len();
        assert!(if all <= cap { listed == all } else { (30..=cap).contains(&listed) }, "{host} gets {listed}");
    }
}

#[test]
fn the_options_given_are_kept_with_full_paths() {
    let sandbox = Sandbox::new();
    sandbox.write("Mes chansons/.keep", "");
    let options = ["--workspace", "Mes chansons", "--backend", "embedded", "--read-only", "--tools", "get_track_count"];
    for host in ["cursor", "codex"] {
        let entry = entry(&sandbox, host, &options);
        assert!(entry["args"].as_array().unwrap().contains(&json!(sandbox.path("Mes chansons"))), "{entry}");
        assert_eq!(names(&start(&entry, &Sandbox::new()).tools()), ["get_track_count"]);
    }
}
