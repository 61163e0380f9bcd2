//! Standard MIDI files.

use midly::live::LiveEvent;
use midly::num::{u15, u28};
use midly::{Arena, Format, Header, MetaMessage, Smf, Timing, TrackEvent, TrackEventKind};

use super::{DEFAULT_TICKS_PER_QUARTER, Event, body, merge, source_length};

/// The most events in a file that is read. A symphony has a twentieth of them.
const MAX_EVENTS: usize = 2_000_000;
const TRACK_NAME: u8 = 0x03;
const TEMPO: u8 = 0x51;
const TIME_SIGNATURE: u8 = 0x58;

/// Why a MIDI file can't be read or written. Each message continues "The file …".
#[derive(Debug, thiserror::Error)]
pub enum MidiFileError {
    /// It is damaged, or of another kind.
    #[error("is no standard MIDI file, or is damaged ({0})")]
    Malformed(String),
    /// It has no beats.
    #[error("counts in timecode frames, not beats: export it again with a resolution in ticks per quarter note")]
    Timecode,
    /// The format can't say it.
    #[error("can't hold these events: it has room for 65,535 tracks and for gaps of 279,000 beats")]
    TooLarge,
    /// It would take too much memory.
    #[error("takes the import past the limit of {MAX_EVENTS} MIDI events. Import fewer files, or split this one")]
    TooManyEvents,
}

/// The tracks of a `.mid` file, at [`DEFAULT_TICKS_PER_QUARTER`]. Each ends with [`Event::end_of_source`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MidiFile {
    /// Each track's events in order.
    pub tracks: Vec<Vec<Event>>,
}

impl Event {
    /// A meta event that names a track.
    pub fn track_name(name: &str) -> Self {
        Self::meta(0, TRACK_NAME, name.as_bytes())
    }

    /// A meta event that sets the tempo.
    pub fn tempo(tick: i64, bpm: f64) -> Self {
        let [_, microseconds @ ..] = ((60e6 / bpm).round() as u32).clamp(1, 0xFF_FFFF).to_be_bytes();
        Self::meta(tick, TEMPO, &microseconds)
    }

    /// A meta event that sets the time signature. The denominator is a power of two.
    pub fn time_signature(tick: i64, numerator: u8, denominator: u32) -> Self {
        Self::meta(tick, TIME_SIGNATURE, &[numerator, denominator.max(1).ilog2() as u8, 24, 8])
    }

    /// A meta event of any type.
    pub fn meta(tick: i64, kind: u8, data: &[u8]) -> Self {
        Self::new(tick, [&[0xFF, kind], data].concat())
    }

    /// The name, if this is [`Event::track_name`].
    pub fn as_track_name(&self) -> Option<String> {
        self.message.strip_prefix(&[0xFF, TRACK_NAME]).map(|name| String::from_utf8_lossy(name).into_owned())
    }

    /// Quarter notes a minute, if this is [`Event::tempo`].
    pub fn as_tempo(&self) -> Option<f64> {
        let [0xFF, TEMPO, high, middle, low] = self.message[..] else { return None };
        Some(60e6 / f64::from(u32::from_be_bytes([0, high, middle, low]).max(1)))
    }
}

impl MidiFile {
    /// Reads a file. Of its meta events, text and tempo are kept.
    pub fn parse(bytes: &[u8]) -> Result<Self, MidiFileError> {
        Self::parse_after(0, bytes)
    }

    /// Reads one of several files, which share the limit on events with the `earlier_events` of the others.
    pub fn parse_after(earlier_events: usize, bytes: &[u8]) -> Result<Self, MidiFileError> {
        let smf = Smf::parse(bytes).map_err(|error| MidiFileError::Malformed(error.kind().message().into()))?;
        let Timing::Metrical(resolution) = smf.header.timing else { return Err(MidiFileError::Timecode) };
        if resolution == 0 {
            return Err(MidiFileError::Malformed("a resolution of 0 ticks".into()));
        }
        if earlier_events + smf.tracks.iter().map(Vec::len).sum::<usize>() > MAX_EVENTS {
            return Err(MidiFileError::TooManyEvents);
        }
        let scale = DEFAULT_TICKS_PER_QUARTER as f64 / f64::from(resolution.as_int());
        let read_track = |track: &Vec<TrackEvent<'_>>| {
            let (mut elapsed, mut events) = (0.0, Vec::new());
            for event in track {
                elapsed += f64::from(event.delta.as_int());
                events
                    .extend(read_message(event.kind).map(|bytes| Event::new((elapsed * scale).round() as i64, bytes)));
            }
            events.push(Event::end_of_source((elapsed * scale).round() as i64));
            events
        };
        Ok(Self { tracks: smf.tracks.iter().map(read_track).collect() })
    }

    /// The same events on one track.
    #[must_use]
    pub fn merged(self) -> Self {
        let end = self.tracks.iter().map(|track| source_length(track)).max().unwrap_or_default();
        let mut events = Vec::new();
        for mut track in self.tracks {
            track.pop_if(|last| last.is_all_notes_off());
            events.append(&mut track);
        }
        events.push(Event::end_of_source(end));
        Self { tracks: vec![merge(events, [])] }
    }

    /// The file's bytes: format 0 for one track, else format 1.
    pub fn to_bytes(&self) -> Result<Vec<u8>, MidiFileError> {
        let format = if self.tracks.len() == 1 { Format::SingleTrack } else { Format::Parallel };
        let arena = Arena::new();
        let mut smf = Smf::new(Header::new(format, Timing::Metrical(u15::new(DEFAULT_TICKS_PER_QUARTER as u16))));
        for events in &self.tracks {
            let kinds =
                body(events).iter().filter_map(|event| Some((event.tick, write_message(&event.message, &arena)?)));
            let (mut track, mut previous) = (Vec::new(), 0);
            for (tick, kind) in kinds.chain([(source_length(events), TrackEventKind::Meta(MetaMessage::EndOfTrack))]) {
                let delta = u32::try_from(tick - std::mem::replace(&mut previous, tick)).ok().and_then(u28::try_from);
                track.push(TrackEvent { delta: delta.ok_or(MidiFileError::TooLarge)?, kind });
            }
            smf.tracks.push(track);
        }
        let mut bytes = Vec::new();
        smf.write(&mut bytes).map_err(|_| MidiFileError::TooLarge)?;
        Ok(bytes)
    }
}

fn read_message(kind: TrackEventKind<'_>) -> Option<Vec<u8>> {
    let meta = |kind: u8, data: &[u8]| Some(Event::meta(0, kind, data).message);
    match kind {
        TrackEventKind::Midi { channel, message } => {
            let mut bytes = Vec::new();
            LiveEvent::Midi { channel, message }.write(&mut bytes).ok()?;
            bytes.resize(3, 0);
            Some(bytes)
        }
        TrackEventKind::SysEx(data) => Some([&[0xF0], data].concat()),
        TrackEventKind::Meta(MetaMessage::Text(text)) => meta(1, text),
        TrackEventKind::Meta(MetaMessage::Copyright(text)) => meta(2, text),
        TrackEventKind::Meta(MetaMessage::TrackName(text)) => meta(TRACK_NAME, text),
        TrackEventKind::Meta(MetaMessage::InstrumentName(text)) => meta(4, text),
        TrackEventKind::Meta(MetaMessage::Lyric(text)) => meta(5, text),
        TrackEventKind::Meta(MetaMessage::Marker(text)) => meta(6, text),
        TrackEventKind::Meta(MetaMessage::CuePoint(text)) => meta(7, text),
        TrackEventKind::Meta(MetaMessage::Tempo(tempo)) => meta(TEMPO, &tempo.as_int().to_be_bytes()[1..]),
        TrackEventKind::Meta(_) | TrackEventKind::Escape(_) => None,
    }
}

fn write_message<'a>(message: &'a [u8], arena: &'a Arena) -> Option<TrackEventKind<'a>> {
    match message {
        [0xFF, kind, data @ ..] => Some(TrackEventKind::Meta(MetaMessage::Unknown(*kind, data))),
        [0xF0, data @ ..] => Some(TrackEventKind::SysEx(data)),
        _ => Some(LiveEvent::parse(message).ok()?.as_track_event(arena)),
    }
}
