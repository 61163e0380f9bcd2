//! The stand-in is as strict as it claims.

#![expect(clippy::disallowed_methods, reason = "a test makes its own files")]
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

/// Runs a start-up script until it calls `finish()`. Gives the exit code and standard error.
fn run(script: &str) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("Scripts")).unwrap();
    let script = format!("local dir = reaper.GetResourcePath() local function finish() os.exit(0) end\n{script}");
    fs::write(folder.path().join("Scripts/__startup.lua"), script).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_reaper-standin"));
    let mut child =
        command.arg("--resource-dir").arg(folder.path()).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_secs(20));
        input.write_all(b"time-is-up\n")
    });
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn passes(script: &str) {
    assert_eq!(run(script), (Some(0), String::new()));
}

#[test]
fn wrong_types_and_dead_pointers_raise() {
    passes(
        "reaper.InsertTrackAtIndex(0, false)
        local track = reaper.GetTrack(0, 0)
        assert(reaper.TrackFX_GetCount(track) == 0)
        assert(not pcall(reaper.TrackFX_GetCount, nil) and not pcall(reaper.TrackFX_GetCount, 0))
        assert(not pcall(reaper.GetTrack, 0, 0.5) and not pcall(reaper.InsertTrackAtIndex, 0, 1))
        assert(not pcall(reaper.CountTakes, track))
        reaper.DeleteTrack(track)
        assert(not pcall(reaper.TrackFX_GetCount, track) and not reaper.ValidatePtr2(0, track, 'MediaTrack*'))
        finish()",
    );
}

#[test]
fn listings_are_cached_and_a_rename_fails_onto_a_file() {
    passes(
        "assert(reaper.EnumerateFiles(dir, 0) == nil)
        io.open(dir .. '/a', 'wb'):close() io.open(dir .. '/b', 'wb'):close()
        assert(reaper.EnumerateFiles(dir, 0) == nil)
        reaper.EnumerateFiles(dir, -1)
        assert(reaper.EnumerateFiles(dir, 1))
        assert(not os.rename(dir .. '/a', dir .. '/b') and os.rename(dir .. '/a', dir .. '/c'))
        finish()",
    );
}

#[test]
fn a_block_that_spans_ticks_is_dropped_and_undo_replaces_pointers() {
    passes(
        "local function second()
          reaper.Undo_EndBlock2(0, 'spans', -1)
          assert(reaper.Undo_CanUndo2(0) == nil)
          local track = reaper.GetTrack(0, 0)
          reaper.Undo_BeginBlock2(0) reaper.InsertTrackAtIndex(1, false) reaper.Undo_EndBlock2(0, 'whole', -1)
          assert(reaper.Undo_CanUndo2(0) == 'whole' and reaper.Undo_DoUndo2(0) == 1)
          assert(reaper.GetTrack(0, 0) ~= track and not pcall(reaper.GetTrackGUID, track))
          finish()
        end
        reaper.defer(function() reaper.Undo_BeginBlock2(0) reaper.InsertTrackAtIndex(0, false) reaper.defer(second) end)",
    );
}

#[test]
fn what_would_open_a_dialog_ends_the_run() {
    let (code, message) = run("reaper.MarkProjectDirty(0) pcall(reaper.Main_OnCommand, 40860, 0) finish()");
    assert!(code == Some(3) && message.contains("dialog"), "{message}");
    let (code, message) = run("reaper.defer(function() error('slip') end)");
    assert!(code == Some(1) && message.contains("slip"), "{message}");
}
