//! What the binary says about itself. The end-to-end tests are in the package `saaga-tests`.

use std::process::{Command, Output};

fn saaga(arguments: &[&str]) -> std::io::Result<Output> {
    Command::new(env!("CARGO_BIN_EXE_saaga")).args(arguments).output()
}

#[test]
fn it_states_its_version() {
    let printed = String::from_utf8(saaga(&["--version"]).unwrap().stdout).unwrap();
    assert_eq!(printed.trim(), concat!("saaga ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn each_shell_gets_completions_for_commands_and_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = String::from_utf8(saaga(&["completions", shell]).unwrap().stdout).unwrap();
        assert!(script.contains("logs") && script.contains("read-only"), "{shell}");
    }
}

#[test]
fn a_mistyped_command_gets_a_suggestion_and_exit_code_2() {
    let output = saaga(&["tols"]).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("'tools'"));
}
