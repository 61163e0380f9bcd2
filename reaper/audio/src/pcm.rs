//! A short cut for the commonest media, stereo WAV of 16 or 24 bits. symphonia's decoder takes a third of a mix's time.

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S24LE};

const FULL_SCALE: f32 = -(i32::MIN as f32);

/// Turns a packet of whole frames into two planes.
pub(crate) type Unpack = fn(&[u8], &mut [Vec<f32>; 2]);

/// `None` if the packets need a real decoder.
pub(crate) fn stereo_unpacker(parameters: &AudioCodecParameters) -> Option<Unpack> {
    let fills_its_bits = parameters.bits_per_coded_sample.is_none_or(|bits| Some(bits) == parameters.bits_per_sample);
    match parameters.codec {
        CODEC_ID_PCM_S16LE if fills_its_bits => Some(unpack::<4>),
        CODEC_ID_PCM_S24LE if fills_its_bits => Some(unpack::<6>),
        _ => None,
    }
}

/// Reads a whole word from each end of a frame, and drops the other side's bytes: unlike joining bytes, that vectorises.
fn unpack<const FRAME_BYTES: usize>(packet: &[u8], [left, right]: &mut [Vec<f32>; 2]) {
    let (frames, spare_bits) = (packet.as_chunks::<FRAME_BYTES>().0, 32 - 4 * FRAME_BYTES);
    let word = |bytes: Option<&[u8; 4]>| bytes.copied().map_or(0, i32::from_le_bytes);
    left.extend(frames.iter().map(|frame| (word(frame.first_chunk()) << spare_bits) as f32 / FULL_SCALE));
    right.extend(frames.iter().map(|frame| (word(frame.last_chunk()) & (-1 << spare_bits)) as f32 / FULL_SCALE));
}
