"""A project of 1,000 tracks and 10,000 items, beside the `rpp` package in a running Python. saaga's time includes its
start and a synced write. Opening and saving is a median of 3; an edit is the median of 500.
"""

import json

import rpp

from benchmarks.harness import Bench, median_ms

ITEM = (
    "<ITEM\nPOSITION {position}\nSNAPOFFS 0\nLENGTH 2\nLOOP 1\nFADEIN 1 0.01 0 1 0 0 0\nFADEOUT 1 0.01 0 1 0 0 0\n"
    'MUTE 0 0\nSEL 0\nNAME "take {position}"\nVOLPAN 1 0 1 -1\nSOFFS 0\nPLAYRATE 1 1 0 -1 0 0.0025\nCHANMODE 0\n'
    '<SOURCE WAVE\nFILE "audio/take.wav"\n>\n>\n'
)


def project(tracks: int) -> str:
    items = "".join(ITEM.format(position=2 * index) for index in range(10))
    body = "".join(f'<TRACK\nNAME "track {index}"\nVOLPAN 1 0 -1 -1 1\n{items}>\n' for index in range(tracks))
    return f'<REAPER_PROJECT 0.1 "7.0" 0\nTEMPO 120 4 4\n{body}>\n'


def edit_ms(bench: Bench, name: str) -> float:
    levels = iter(range(500))
    with bench.serve("--project", name) as saaga:
        return median_ms(lambda: saaga.call("set_track_volume", track_index=5, volume_db=-next(levels) / 10), 500)


def run(bench: Bench) -> None:
    large, copy = bench.folder / "large.rpp", bench.folder / "copy.rpp"
    large.write_text(project(1000))
    (bench.folder / "small.rpp").write_text(project(10))

    def ours() -> None:
        copy.unlink(missing_ok=True)
        bench.execute(bench.binary, "--project", large, "call", "save_project", json.dumps({"filename": str(copy)}))

    theirs = median_ms(lambda: copy.write_text(rpp.dumps(rpp.loads(large.read_text()))), 3)
    bench.compare("Open and save", median_ms(ours, 3), "`rpp`", theirs, at_least=10)
    bench.compare("One edit", edit_ms(bench, "large.rpp"), "in 10 tracks", edit_ms(bench, "small.rpp"), at_least=0.5)
