//! Projects written as text, on files that the test makes.

use reaper_audio::collect;
use reaper_audio::mix::{Plan, Project, Span, Subject};
use reaper_audio::testing::write_wav;
use reaper_plugins::{Kind, Stock};
use reaper_rpp::Document;
use saaga_core::ToolError;

pub(crate) const RATE: u32 = 8_000;

pub(crate) struct Studio(tempfile::TempDir);

impl Studio {
    /// It has `one.wav`: 4 s of mono at a constant 1.
    pub(crate) fn new() -> Self {
        let studio = Self(tempfile::tempdir().unwrap());
        studio.file("one.wav", RATE, &[vec![1.0; 4 * RATE as usize]]);
        studio
    }

    pub(crate) fn file(&self, name: &str, rate: u32, planes: &[Vec<f32>]) {
        write_wav(&self.0.path().join(name), rate, planes).unwrap();
    }

    /// `|` stands between lines.
    pub(crate) fn plan(&self, body: &str, subject: Subject<'static>, start: f64, end: f64) -> Plan {
        let document = Document::parse(format!("<REAPER_PROJECT|{body}|>|").replace('|', "\n").into_bytes()).unwrap();
        let locate = |stored: &str| {
            Some(self.0.path().join(stored))
                .filter(|path| path.exists())
                .ok_or_else(|| ToolError::not_found(format!("No {stored}")))
        };
        Plan::new(
            &Project::new(document.root(), &locate),
            &subject,
            Span { start, end, sample_rate: RATE, channels: 2 },
        )
        .unwrap()
    }

    /// The first two seconds of the master.
    #[track_caller]
    pub(crate) fn mix(&self, body: &str) -> Vec<Vec<f32>> {
        collect(&mut self.plan(body, Subject::Master, 0.0, 2.0).whole("").unwrap().start()).unwrap()
    }

    /// The left and right samples at a time.
    #[track_caller]
    pub(crate) fn expect(&self, body: &str, samples: &[(f64, [f32; 2])]) {
        let mix = self.mix(body);
        for (time, expected) in samples {
            let actual = [0, 1].map(|side| mix[side][(time * f64::from(RATE)).round() as usize]);
            assert!(
                (0..2).all(|side| (actual[side] - expected[side]).abs() < 2e-3),
                "{actual:?} at {time} is not {expected:?}: {body}"
            );
        }
    }

    pub(crate) fn missing(&self, body: &str) -> Vec<String> {
        self.plan(body, Subject::Master, 0.0, 2.0).missing().iter().map(ToString::to_string).collect()
    }
}

/// An item of 2 s at the start, unless `lines` say otherwise.
pub(crate) fn item(file: &str, lines: &str) -> String {
    format!("<ITEM|{lines}|POSITION 0|LENGTH 2|LOOP 0|NAME take|<SOURCE WAVE|FILE {file}|>|>")
}

pub(crate) fn track(lines: &str) -> String {
    format!("<TRACK|{lines}|>")
}

/// A track that plays `one.wav`.
pub(crate) fn playing(lines: &str) -> String {
    track(&format!("{lines}|{}", item("one.wav", "")))
}

/// One slot, with parameters in their own units.
pub(crate) fn effect(kind: Kind, values: &[(&str, f64)]) -> String {
    let mut stock = Stock::new(kind);
    for (name, value) in values {
        assert!(stock.set_natural(stock.index_of(name).unwrap(), *value));
    }
    format!("BYPASS 0 0 0|{}", String::from_utf8(stock.to_block().to_chunk()).unwrap().trim())
}
