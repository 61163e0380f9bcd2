//! A signal kept on disk, to be read several times.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::measure::Meter;
use crate::signal::{BLOCK_FRAMES, frames_in, silence};
use crate::{AudioError, AudioInfo, Measurement, Progress, Result, Signal, for_each_block};

const SAMPLE_BYTES: usize = size_of::<f32>();

/// Interleaved floats in a file without a name, which the system removes however the process ends.
pub(super) struct Spool {
    file: BufReader<File>,
    folder: PathBuf,
    info: AudioInfo,
    frames_left: u64,
    bytes: Vec<u8>,
    block: Vec<Vec<f32>>,
}

impl Spool {
    /// Keeps and measures `signal`. `folder` is the render's own, as the temporary folder may be held in memory.
    pub(super) fn record(signal: &mut dyn Signal, folder: &Path, progress: Progress) -> Result<(Self, Measurement)> {
        let failed = |error| AudioError::unwritable(folder, error);
        let mut file = BufWriter::new(tempfile::tempfile_in(folder).map_err(failed)?);
        let mut meter = Meter::new(signal.info())?;
        let mut bytes = Vec::new();
        for_each_block(signal, progress, |block| {
            bytes.clear();
            for frame in 0..frames_in(block) {
                block.iter().for_each(|plane| bytes.extend(plane[frame].to_ne_bytes()));
            }
            file.write_all(&bytes).map_err(failed)?;
            meter.add(block)
        })?;
        let file = BufReader::new(file.into_inner().map_err(|error| failed(error.into_error()))?);
        let measurement = meter.finish()?;
        let (info, folder) = (measurement.info, folder.to_owned());
        Ok((Self { file, folder, info, frames_left: 0, bytes, block: vec![Vec::new(); info.channels] }, measurement))
    }

    /// Goes to the start, for another reading.
    pub(super) fn rewound(&mut self) -> Result<&mut Self> {
        self.file.rewind().map_err(|error| AudioError::unreadable(&self.folder, error))?;
        self.frames_left = self.info.frames;
        Ok(self)
    }
}

impl Signal for Spool {
    fn info(&self) -> AudioInfo {
        self.info
    }

    fn next_block(&mut self) -> Result<Option<&[Vec<f32>]>> {
        let frames = self.frames_left.min(BLOCK_FRAMES as u64) as usize;
        self.frames_left -= frames as u64;
        self.bytes.resize(frames * self.info.channels * SAMPLE_BYTES, 0);
        self.file.read_exact(&mut self.bytes).map_err(|error| AudioError::unreadable(&self.folder, error))?;
        silence(&mut self.block, frames);
        let (samples, _) = self.bytes.as_chunks::<SAMPLE_BYTES>();
        for (channel, plane) in self.block.iter_mut().enumerate() {
            for (sample, frame) in plane.iter_mut().zip(samples.chunks_exact(self.info.channels)) {
                *sample = f32::from_ne_bytes(frame[channel]);
            }
        }
        Ok((frames > 0).then_some(&self.block))
    }
}
