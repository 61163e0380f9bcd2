"""24 stereo tracks of 3 minutes (24-bit, 44.1 kHz), each with gain, pan and four EQ bands, to a 24-bit WAV. ffmpeg runs
the same graph with `-max_size 393216` on each input and `r=f32` on each filter. saaga's time includes measuring and
syncing the file. Medians of 3.
"""

import shutil

from benchmarks.harness import Bench, median_ms

TRACKS = 24
BANDS = [("lowshelf", 100, 2), ("equalizer", 300, -3), ("equalizer", 1000, 2), ("highshelf", 5000, -2)]


def run(bench: Bench) -> None:
    (bench.folder / "stems").mkdir()
    stems = [bench.folder / f"stems/{index}.wav" for index in range(TRACKS)]
    noise = ["-f", "lavfi", "-i", "anoisesrc=d=180:r=44100:a=0.1:c=pink", "-ac", "2", "-c:a", "pcm_s24le"]
    bench.execute("ffmpeg", "-v", "error", *noise, stems[0])
    for stem in stems[1:]:
        shutil.copy(stems[0], stem)

    with bench.serve() as saaga:
        saaga.call("import_media", path="stems")
        gains = {f"Band {number} gain": gain for number, (_, _, gain) in enumerate(BANDS, 1)}
        for track in map(str, range(TRACKS)):
            saaga.call("update_tracks", updates=[{"track": track, "volume_db": -12, "pan": 0.25}])
            saaga.call("set_fx_params", track=track, fx="ReaEQ", add=True, params=gains)
        names = iter(range(3))
        ours = median_ms(lambda: saaga.call("render_project", filename=f"mix{next(names)}.wav"), 3)

    filters = ",".join(f"{kind}=f={hertz}:g={gain}:r=f32" for kind, hertz, gain in BANDS)
    chains = "".join(f"[{index}]{filters},pan=stereo|c0=0.188*c0|c1=0.251*c1[t{index}];" for index in range(TRACKS))
    graph = chains + "".join(f"[t{index}]" for index in range(TRACKS)) + f"amix={TRACKS}:normalize=0"
    inputs = [part for stem in stems for part in ("-max_size", "393216", "-i", str(stem))]
    command = ["ffmpeg", "-v", "error", "-y", *inputs, "-filter_complex", graph, "-c:a", "pcm_s24le", "theirs.wav"]
    bench.compare("Render 24 tracks", ours, "ffmpeg", median_ms(lambda: bench.execute(*command), 3), at_least=2)

    with bench.serve() as saaga:
        for stem in stems[:3]:
            saaga.call("import_media", path=str(stem))
        saaga.call("update_items", updates=[{"item": str(item), "repeat": 19} for item in range(3)])
        saaga.call("render_project", filename="hour.wav", bit_depth=16)
        peak = saaga.memory_mib("VmHWM")
    bench.compare("Peak memory for 60 minutes of 3 tracks", peak, "the budget", 100, unit="MiB", at_least=1)
