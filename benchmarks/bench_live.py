"""Live mode on the stand-in, whose tick is 32 ms like REAPER's. Times are medians of 31 calls at random moments, and
include the stand-in's own work. Ticks are counted in the stand-in's record of calls, for the worst of 31.
"""

import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import Bench, median_ms

TICK_MS = 32
CALLS = 31
FADER, LISTING, NOTES = "Set a fader", "`list_tracks` on 200 tracks", "Add 1,000 notes"


def at_random_moments(work: Callable[[], object]) -> float:
    moments, times = random.Random(1), []
    for _ in range(CALLS):
        time.sleep((1 + moments.random()) * TICK_MS / 1000)
        times.append(median_ms(work, 1))
    return statistics.median(times)


@contextmanager
def live_calls(bench: Bench, *standin_options: str) -> Iterator[dict[str, Callable[[], object]]]:
    """The calls to measure, on a fresh stand-in with 200 tracks."""
    notes = [{"pitch": 40 + index % 40, "start_beats": index / 4, "length_beats": 0.25} for index in range(1000)]
    command = [str(bench.binary.with_name("reaper-standin")), "--resource-dir", "reaper", *standin_options]
    with subprocess.Popen(command, cwd=bench.folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as standin:
        time.sleep(1)
        try:
            with bench.serve("--backend", "live") as saaga:
                saaga.call("create_tracks", tracks=[{"name": f"Track {index}"} for index in range(200)])
                for track in range(CALLS):
                    saaga.call("create_midi_item", track_index=track, position=0, length=130)
                empty_items = iter(range(CALLS))
                yield {
                    FADER: lambda: saaga.call("set_track_volume", track_index=7, volume_db=random.random()),
                    LISTING: lambda: saaga.call("list_tracks", limit=200),
                    NOTES: lambda: saaga.call("add_midi_notes", item=str(next(empty_items)), notes=notes),
                }
        finally:
            standin.communicate(b"quit\n")


def ticks_spanned(record: Path, work: Callable[[], object]) -> int:
    # The stand-in writes its record at the end of a tick.
    time.sleep(2 * TICK_MS / 1000)
    with record.open() as lines:
        lines.seek(0, os.SEEK_END)
        work()
        time.sleep(2 * TICK_MS / 1000)
        ticks = [int(line.split()[0]) for line in lines if "os.rename" in line]
    return ticks[-1] - ticks[0] + 1


def run(bench: Bench) -> None:
    (bench.folder / "reaper").mkdir()
    (bench.folder / "reaper/reaper.ini").touch()
    bench.execute(bench.binary, "bridge", "install")
    with live_calls(bench) as calls:
        bench.compare(FADER, at_random_moments(calls[FADER]), "one tick", TICK_MS, at_least=1)
        bench.compare(LISTING, at_random_moments(calls[LISTING]), "one tick", TICK_MS)
        bench.compare(NOTES, at_random_moments(calls[NOTES]), "two ticks", 2 * TICK_MS, at_least=1)
    with live_calls(bench, "--record-calls", "calls.txt") as calls:
        for job, work in calls.items():
            most = max(ticks_spanned(bench.folder / "calls.txt", work) for _ in range(CALLS))
            bench.compare(job, most, "the tick that picks it up", 1, unit="tick", at_least=1)
