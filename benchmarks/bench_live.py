"""Live mode on the stand-in, whose tick is 32 ms like REAPER's. A call that is answered in the tick that picks it up
takes half a tick on average, and at most one and its own work. Each figure is a median of 31 calls at random moments.
"""

import random
import statistics
import subprocess
import time
from collections.abc import Callable

from benchmarks.harness import Bench, median_ms

TICK_MS = 32
CALLS = 31


def at_random_moments(work: Callable[[], object]) -> float:
    moments, times = random.Random(1), []
    for _ in range(CALLS):
        time.sleep((1 + moments.random()) * TICK_MS / 1000)
        times.append(median_ms(work, 1))
    return statistics.median(times)


def run(bench: Bench) -> None:
    (bench.folder / "reaper").mkdir()
    (bench.folder / "reaper/reaper.ini").touch()
    bench.execute(bench.binary, "bridge", "install")
    command = [bench.binary.with_name("reaper-standin"), "--resource-dir", bench.folder / "reaper"]
    with subprocess.Popen([str(part) for part in command], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as standin:
        time.sleep(1)
        try:
            measure(bench)
        finally:
            standin.kill()


def measure(bench: Bench) -> None:
    notes = [{"pitch": 40 + index % 40, "start_beats": index / 4, "length_beats": 0.25} for index in range(1000)]
    with bench.serve("--backend", "live") as saaga:
        saaga.call("create_tracks", tracks=[{"name": f"Track {index}"} for index in range(200)])
        for track in range(CALLS):
            saaga.call("create_midi_item", track_index=track, position=0, length=130)
        empty_items = iter(range(CALLS))

        def add_notes() -> None:
            saaga.call("add_midi_notes", item=str(next(empty_items)), notes=notes)

        fader = at_random_moments(lambda: saaga.call("set_track_volume", track_index=7, volume_db=random.random()))
        bench.compare("Set a fader", fader, "one tick", TICK_MS, at_least=1)
        listing = at_random_moments(lambda: saaga.call("list_tracks"))
        bench.compare("`list_tracks` on 200 tracks", listing, "two ticks", 2 * TICK_MS, at_least=1)
        bench.compare("Add 1,000 notes", at_random_moments(add_notes), "two ticks", 2 * TICK_MS, at_least=1)
