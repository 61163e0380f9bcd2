//! Reads media files, a block at a time.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use crate::media_file::MediaFile;
use crate::{AudioError, Result, pcm};

/// The extensions, in lower case, of the files that [`Decoder`] reads.
pub const AUDIO_EXTENSIONS: &[&str] = &["wav", "aif", "aiff", "flac", "mp3", "ogg", "m4a", "aac"];

const MAX_CHANNELS: usize = 64;
const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 1_000..=768_000;
/// A lossy decoder needs earlier packets to settle after a jump; an MP3's bit reservoir reaches back furthest.
const SETTLING_FRAMES: u64 = 16_384;
/// A jump forward of fewer frames is cheaper to decode than to seek over.
const SHORT_JUMP_FRAMES: u64 = 32_768;

/// The shape of a media file's audio.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AudioInfo {
    /// Frames a second.
    pub sample_rate: u32,
    /// Channels in a frame.
    pub channels: usize,
    /// Length in frames.
    pub frames: u64,
}

impl AudioInfo {
    /// Length in seconds.
    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.sample_rate)
    }
}

/// A file's length, rate and channels. It reads the header alone, unless that gives no sure length.
pub fn probe(path: &Path) -> Result<AudioInfo> {
    Decoder::open(path).map(|decoder| decoder.info)
}

/// A media file open for reading. It holds one packet at a time, whatever the file's length.
pub struct Decoder {
    path: PathBuf,
    info: AudioInfo,
    stream: Stream,
    /// The packet decoded last, and the frame at which it starts.
    block: Vec<Vec<f32>>,
    block_start: u64,
    /// After a seek, the next packet's timestamp says where we are.
    position_is_known: bool,
    /// Where the audio was found to end, which in a file cut short is before `info.frames`.
    end: u64,
}

impl Decoder {
    /// Opens a WAV, AIFF, FLAC, MP3, Ogg Vorbis or AAC file, whatever its extension.
    pub fn open(path: &Path) -> Result<Self> {
        let mut stream = Stream::open(path)?;
        let frames = match stream.stated_frames {
            Some(frames) => frames,
            None => {
                let frames = stream.count_frames().map_err(|error| AudioError::unreadable(path, error))?;
                stream = Stream::open(path)?;
                frames
            }
        };
        let info = AudioInfo { sample_rate: stream.sample_rate, channels: stream.channels, frames };
        let block = vec![Vec::new(); info.channels];
        Ok(Self { path: path.to_owned(), info, stream, block, block_start: 0, position_is_known: true, end: frames })
    }

    /// The file's length, rate and channels.
    pub fn info(&self) -> AudioInfo {
        self.info
    }

    /// The next few thousand frames, a plane a channel, or `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<&[Vec<f32>]>> {
        Ok(self.advance()?.then_some(&self.block))
    }

    /// Fills `planes`, which are of one length, from frame `start` on. Outside the file is silence, and so are planes
    /// beyond its channels. Reading on from the last call costs no seek.
    pub fn read_at(&mut self, start: i64, planes: &mut [impl AsMut<[f32]>]) -> Result<()> {
        let wanted = planes.iter_mut().map(|plane| plane.as_mut().len()).min().unwrap_or(0);
        planes.iter_mut().for_each(|plane| plane.as_mut().fill(0.0));
        let mut done = start.min(0).unsigned_abs().min(wanted as u64) as usize;
        let mut frame = start.max(0).unsigned_abs();
        if done < wanted && frame < self.end && !self.is_near(frame) {
            self.seek(frame)?;
        }
        while done < wanted && frame < self.end {
            if frame >= self.block_end() {
                if !self.advance()? {
                    break;
                }
                continue;
            }
            let gap = self.block_start.saturating_sub(frame).min((wanted - done) as u64);
            let offset = frame.saturating_sub(self.block_start) as usize;
            done += gap as usize;
            let count = (self.block_frames() - offset).min(wanted - done);
            for (plane, decoded) in planes.iter_mut().zip(&self.block) {
                plane.as_mut()[done..done + count].copy_from_slice(&decoded[offset..offset + count]);
            }
            done += count;
            frame += gap + count as u64;
        }
        Ok(())
    }

    pub(crate) fn known_end(&self) -> u64 {
        self.end
    }

    fn block_frames(&self) -> usize {
        self.block.first().map_or(0, Vec::len)
    }

    fn block_end(&self) -> u64 {
        self.block_start.saturating_add(self.block_frames() as u64)
    }

    fn is_near(&self, frame: u64) -> bool {
        (self.block_start..self.block_end().saturating_add(SHORT_JUMP_FRAMES)).contains(&frame)
    }

    fn seek(&mut self, frame: u64) -> Result<()> {
        let target = frame.saturating_sub(if self.stream.is_lossy { SETTLING_FRAMES } else { 0 });
        self.block.iter_mut().for_each(Vec::clear);
        self.block_start = 0;
        // Starting over reaches any frame, also in a stream that can't seek.
        self.position_is_known = target == 0 || self.stream.seek(target).is_err();
        if self.position_is_known {
            self.stream = Stream::open(&self.path)?;
        }
        Ok(())
    }

    /// Decodes the next packet that holds audio. False at the end.
    fn advance(&mut self) -> Result<bool> {
        loop {
            self.block_start = self.block_end();
            self.block.iter_mut().for_each(Vec::clear);
            let packet = self.stream.next_packet().map_err(|error| AudioError::unreadable(&self.path, error))?;
            let Some(packet) = packet else {
                if self.position_is_known {
                    self.end = self.end.min(self.block_start);
                }
                return Ok(false);
            };
            self.decode(&packet)?;
            if self.block_frames() == 0 {
                continue;
            }
            if !self.position_is_known {
                self.block_start = self.stream.end_frame(&packet).saturating_sub(self.block_frames() as u64);
                self.position_is_known = true;
            }
            return Ok(true);
        }
    }

    fn decode(&mut self, packet: &Packet) -> Result<()> {
        if let (Some(unpack), Ok(stereo)) = (self.stream.unpack, self.block.as_mut_slice().try_into()) {
            unpack(&packet.data, stereo);
            return Ok(());
        }
        let is_lossy = self.stream.is_lossy;
        match self.stream.codec.decode(packet) {
            Ok(audio) if audio.num_planes() == self.info.channels => audio.copy_to_vecs_planar(&mut self.block),
            Ok(_) => return Err(AudioError::unreadable(&self.path, "its channel count changes midway")),
            // A lossy stream that was cut, or entered midway, starts with packets that lean on missing ones.
            Err(Error::DecodeError(_)) if is_lossy => {
                let frames = self.stream.frames_in(packet.dur.get()).min(SETTLING_FRAMES) as usize;
                self.block.iter_mut().for_each(|plane| plane.resize(frames, 0.0));
            }
            Err(error) => return Err(AudioError::unreadable(&self.path, error)),
        }
        // One NaN in a float file would spread through every filter after it.
        for plane in &mut self.block {
            plane.iter_mut().for_each(|sample| *sample = if sample.is_finite() { *sample } else { 0.0 });
        }
        Ok(())
    }
}

/// The length that a container states for its longest track, video included.
pub fn container_seconds(path: &Path) -> Result<f64> {
    let container = open_container(path)?;
    let lengths = container.tracks().iter().filter_map(|track| track.time_base?.calc_duration(track.duration?));
    let longest = lengths.map(|length| length.as_secs_f64()).reduce(f64::max);
    longest.ok_or_else(|| AudioError::unreadable(path, "it states no length"))
}

/// Whether a file is sure to hold pictures alone.
pub fn is_silent_video(path: &Path) -> bool {
    let is_video = |track: &Track| track.track_type() == Some(TrackType::Video);
    open_container(path).is_ok_and(|file| !file.tracks().is_empty() && file.tracks().iter().all(is_video))
}

fn open_container(path: &Path) -> Result<Box<dyn FormatReader>> {
    let failed = |error: &dyn std::fmt::Display| AudioError::unreadable(path, error);
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => return Err(failed(&"it is not a file")),
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(AudioError::Missing(path.to_owned())),
        Err(error) => return Err(failed(&error)),
    }
    let file = MediaFile::open(path).map_err(|error| failed(&error))?;
    let source = MediaSourceStream::new(Box::new(file), Default::default());
    let probed = symphonia::default::get_probe().probe(&Hint::new(), source, Default::default(), Default::default());
    probed.map_err(|error| failed(&error))
}

/// The packets of a file's audio track, and their codec.
struct Stream {
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    unpack: Option<pcm::Unpack>,
    track_id: u32,
    sample_rate: u32,
    channels: usize,
    stated_frames: Option<u64>,
    frames_per_tick: f64,
    /// The timestamp of frame 0.
    first_tick: i64,
    is_lossy: bool,
}

impl Stream {
    fn open(path: &Path) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| AudioError::unreadable(path, error);
        let format = open_container(path)?;
        let track = format.default_track(TrackType::Audio).ok_or_else(|| failed(&"it has no audio track"))?;
        let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
        let parameters = parameters.ok_or_else(|| failed(&"its codec is unknown"))?;
        // Without an encoder's header, the length of an MP3 or a bare AAC stream is a guess from its first packets.
        let is_guess = (parameters.codec == CODEC_ID_MP3 && track.delay.is_none())
            || (parameters.codec == CODEC_ID_AAC && parameters.extra_data.is_none());
        let codec = symphonia::default::get_codecs()
            .make_audio_decoder(parameters, &AudioDecoderOptions::default().gapless(!is_guess))
            .map_err(|error| failed(&error))?;
        let sample_rate = codec.codec_params().sample_rate.filter(|rate| SAMPLE_RATES.contains(rate));
        let sample_rate = sample_rate.ok_or_else(|| failed(&"its sample rate is not from 1 to 768 kHz"))?;
        let channels = codec.codec_params().channels.as_ref().map(|channels| channels.count());
        let channels = channels.filter(|count| (1..=MAX_CHANNELS).contains(count));
        let channels = channels.ok_or_else(|| failed(&"it does not have from 1 to 64 channels"))?;
        let frames_per_tick = track
            .time_base
            .map_or(1.0, |base| f64::from(sample_rate) * f64::from(base.numer.get()) / f64::from(base.denom.get()));
        Ok(Self {
            track_id: track.id,
            stated_frames: track.num_frames.filter(|frames| *frames > 0 && !is_guess),
            first_tick: track.start_ts.get().max(0),
            is_lossy: [CODEC_ID_MP3, CODEC_ID_AAC, CODEC_ID_VORBIS].contains(&parameters.codec),
            unpack: pcm::stereo_unpacker(parameters),
            format,
            codec,
            sample_rate,
            channels,
            frames_per_tick,
        })
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track_id => {}
                // A recording that was cut short plays as far as it goes.
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
                other => return other,
            }
        }
    }

    fn count_frames(&mut self) -> Result<u64, Error> {
        let mut ticks = 0_u64;
        while let Some(packet) = self.next_packet()? {
            ticks = ticks.saturating_add(packet.dur.get());
        }
        Ok(self.frames_in(ticks))
    }

    fn frames_in(&self, ticks: u64) -> u64 {
        (ticks as f64 * self.frames_per_tick).round() as u64
    }

    /// The frame after the last one that `packet` plays.
    fn end_frame(&self, packet: &Packet) -> u64 {
        let end = packet.pts.saturating_add(packet.trim_start).saturating_add(packet.dur);
        self.frames_in(end.get().saturating_sub(self.first_tick).max(0).unsigned_abs())
    }

    fn seek(&mut self, frame: u64) -> Result<(), Error> {
        let ts = Timestamp::new(self.first_tick.saturating_add((frame as f64 / self.frames_per_tick) as i64));
        self.format.seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id: self.track_id })?;
        self.codec.reset();
        Ok(())
    }
}
