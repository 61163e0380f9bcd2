use std::path::Path;
use std::process::Command;

use hound::{SampleFormat, WavSpec, WavWriter};
use reaper_audio::testing::{noise, read_all, residual_db, sine, write_wav};
use reaper_audio::{AudioError, AudioInfo, Decoder, probe};

fn assert_jumps_match_reading_through(path: &Path) {
    let whole = read_all(path).unwrap();
    let mut decoder = Decoder::open(path).unwrap();
    for start in [100_000, 3, 60_001, 61_000, 20_000, 130_000] {
        let mut planes = vec![vec![9.0; 2_000]; whole.len()];
        decoder.read_at(start as i64, &mut planes).unwrap();
        let expected: Vec<_> = whole.iter().map(|plane| plane[start..start + 2_000].to_vec()).collect();
        let residual = residual_db(&planes, &expected);
        assert!(residual < -60.0, "{path:?} at {start}: {residual} dB");
    }
}

#[test]
fn a_file_reads_back_from_any_frame_with_silence_outside() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("brüit blanc.WAV");
    let planes = [noise(1, 0.5, 144_000), noise(2, 0.5, 144_000)];
    write_wav(&path, 48_000, &planes).unwrap();
    assert_eq!(probe(&path).unwrap(), AudioInfo { sample_rate: 48_000, channels: 2, frames: 144_000 });
    assert_eq!(read_all(&path).unwrap(), planes);
    assert_jumps_match_reading_through(&path);

    let mut decoder = Decoder::open(&path).unwrap();
    let mut edge = [[9.0; 3]];
    decoder.read_at(143_999, &mut edge).unwrap();
    assert_eq!(edge, [[planes[0][143_999], 0.0, 0.0]]);
    decoder.read_at(-2, &mut edge).unwrap();
    assert_eq!(edge, [[0.0, 0.0, planes[0][0]]]);
}

#[test]
fn integer_samples_keep_their_value_and_channel() {
    let folder = tempfile::tempdir().unwrap();
    for bits_per_sample in [8, 16, 24, 32] {
        let (path, scale) = (folder.path().join(format!("{bits_per_sample}.wav")), 1_i64 << (bits_per_sample - 1));
        let spec = WavSpec { channels: 2, sample_rate: 48_000, bits_per_sample, sample_format: SampleFormat::Int };
        let mut writer = WavWriter::create(&path, spec).unwrap();
        for sample in [-scale, 1, scale / 2, 0, -1, scale - 1] {
            writer.write_sample(sample as i32).unwrap();
        }
        writer.finalize().unwrap();
        let step = 1.0 / scale as f32;
        assert_eq!(read_all(&path).unwrap(), [[-1.0, 0.5, -step], [step, 0.0, 1.0 - step]], "{bits_per_sample} bits");
    }
}

#[test]
fn a_missing_file_and_a_text_file_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.wav");
    assert!(matches!(probe(&path), Err(AudioError::Missing(_))));
    std::fs::write(&path, "no audio here").unwrap();
    assert!(matches!(probe(&path), Err(AudioError::Unreadable { .. })));
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_format_that_ffmpeg_writes_decodes_and_seeks() {
    let folder = tempfile::tempdir().unwrap();
    let original = folder.path().join("original.wav");
    let planes = [sine(440.3, 0.5, 3.0, 48_000), sine(1_001.7, 0.25, 3.0, 48_000)];
    write_wav(&original, 48_000, &planes).unwrap();
    for (name, options, is_aligned) in [
        ("a.wav", "-c:a pcm_s24le", true),
        ("a.aiff", "", true),
        ("a.flac", "", true),
        ("a.mp3", "", true),
        ("a.ogg", "-c:a libvorbis", true),
        ("bare.mp3", "-q:a 2 -write_xing 0", false),
        ("a.m4a", "-aac_pns 0", false),
        ("a.aac", "-aac_pns 0", false),
    ] {
        let path = folder.path().join(name);
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-i"]).arg(&original).args(options.split_whitespace()).arg(&path);
        assert!(ffmpeg.status().unwrap().success());
        let decoded = read_all(&path).unwrap();
        assert!(probe(&path).unwrap().frames.abs_diff(decoded[0].len() as u64) < 1_024, "{name}");
        if is_aligned {
            let residual = residual_db(&decoded, &planes);
            assert!(residual < -20.0, "{name}: {residual} dB over {} frames", decoded[0].len());
        }
        assert_jumps_match_reading_through(&path);
    }
}
