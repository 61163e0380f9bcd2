//! Input past a stated limit is refused with that limit, by a server whose memory is capped. Input just within it
//! does not end that server.

mod decks;
mod gathering;
mod messages;
mod projects;
mod within;

use std::fs::File;
use std::io::Write;

use saaga_tests::{Client, Sandbox};
use serde_json::Value;

use crate::crowds::small_server;

const PROJECT_START: &str = "<REAPER_PROJECT 0.1 \"7.0\" 0\n";

fn many(count: usize, entry: Value) -> Value {
    vec![entry; count].into()
}

/// A file that starts with these bytes, and takes next to no room on the disk.
fn sparse(sandbox: &Sandbox, name: &str, start: &[u8], length: u64) {
    let mut file = File::create(sandbox.path(name)).unwrap();
    file.write_all(start).unwrap();
    file.set_len(length).unwrap();
}

/// Silence in mono, at 8 kHz and 16 bits.
fn silent_wav(sandbox: &Sandbox, name: &str, seconds: u32) {
    let bytes = seconds * 16_000;
    let format = [16, 0x0001_0001, 8000, 16_000, 0x0010_0002].map(u32::to_le_bytes).concat();
    let head = [b"RIFF", &(bytes + 36).to_le_bytes()[..], b"WAVEfmt ", &format, b"data", &bytes.to_le_bytes()].concat();
    sparse(sandbox, name, &head, u64::from(bytes) + 44);
}

/// A MIDI file of one note after another, at three bytes an event.
fn midi_file(events: usize) -> Vec<u8> {
    let track = [b"\0\x90\x3c\x60", &b"\x01\x3c\0\x01\x3c\x60".repeat(events / 2 - 1)[..], b"\0\xff\x2f\0"].concat();
    [&b"MThd\0\0\0\x06\0\0\0\x01\x03\xc0MTrk"[..], &(track.len() as u32).to_be_bytes(), &track].concat()
}

/// A project with one item, which loops to about this many events.
fn looped_project(events: usize) -> String {
    let source = "<SOURCE MIDI\nHASDATA 1 960 QN\nE 0 90 3c 60\nE 12 80 3c 00\nE 12 b0 7b 00\n>";
    format!("{PROJECT_START}<TRACK\n<ITEM\nPOSITION 0\nLENGTH {}\nLOOP 1\n{source}\n>\n>\n>\n", events / 160)
}

/// A capped server. When it is dropped, the test fails with every call that was not refused as it should be.
struct Trial {
    saaga: Client,
    faults: Vec<String>,
}

impl Trial {
    fn new(sandbox: &Sandbox, options: &[&str]) -> Self {
        Self { saaga: small_server(sandbox, options), faults: Vec::new() }
    }

    fn refuses(&mut self, tool: &str, arguments: Value, limit: &str) {
        let reply = self.saaga.call(tool, arguments);
        if !(reply.is_error() && reply.json()["ExceptionType"] == "Limit" && reply.text().contains(limit)) {
            self.faults.push(format!("{tool}, {limit}: {:.300}", reply.text()));
        }
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        assert!(self.faults.is_empty() || std::thread::panicking(), "{}", self.faults.join("\n"));
    }
}
