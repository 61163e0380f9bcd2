"""One server through 100,000 calls (edits, reads and refusals in turn), and the same jobs on ten times the work. A ratio
of 1 or more means that the cost grew no faster than the work. Jobs are medians of 5, each in a fresh server.
"""

import json
import sqlite3
import statistics
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.growth import JOBS, Case
from benchmarks.harness import Bench, figure, median_ms

CALLS = 100_000
GROWTH_RUNS = 3
MOST_GROWTH = 15
ITEM = (
    "<ITEM\nPOSITION {position}\nLENGTH 2\nNAME part\n<SOURCE MIDI\nHASDATA 1 960 QN\n"
    + "E 0 90 3c 60\nE 240 80 3c 00\n" * 16
    + ">\n>\n"
)


def long_session(bench: Bench) -> None:
    with bench.serve("--data-dir", "session") as saaga:
        saaga.call("insert_track", index=0)
        memories = []
        for turn in range(CALLS // 4):
            saaga.call("set_track_volume", track_index=0, volume_db=-(turn % 60))
            saaga.call("get_track_volume", track_index=0)
            saaga.call("set_track_name", track_index=0, name=f"take {turn}")
            saaga.request("tools/call", {"name": "get_track_name", "arguments": {"track_index": 9}})
            if (turn + 1) * 4 % 10_000 == 0:
                memories.append(saaga.memory_mib())
    with closing(sqlite3.connect(bench.folder / "session/logs.db")) as log:
        rows, failed = log.execute("select count(*), sum(status = 'error') from tool_logs").fetchone()
        (integrity,) = log.execute("pragma integrity_check").fetchone()
    if (rows, failed, integrity) != (CALLS + 1, CALLS // 4, "ok"):
        raise RuntimeError(f"The log has {rows} rows, {failed} of them errors; its integrity is {integrity}")
    bench.compare("Memory after 100,000 calls", memories[-1], "after 10,000", memories[0], unit="MiB", at_least=0.9)


def project_job(bench: Bench, tracks: int) -> Callable[[], object]:
    items = "".join(ITEM.format(position=2 * index) for index in range(10))
    body = "".join(f"<TRACK\nNAME track{index}\n{items}>\n" for index in range(tracks))
    (bench.folder / f"{tracks}.rpp").write_text(f'<REAPER_PROJECT 0.1 "7.0" 0\nTEMPO 120 4 4\n{body}>\n')
    steps = {
        "open_project": {"filename": f"{tracks}.rpp"},
        "list_tracks": {},
        "get_project_overview": {},
        "audit_project": {},
        "insert_track": {"index": 0},
        "cut_time_ranges": {"ranges": [{"start": 1, "end": 3}]},
        "save_project": {"filename": f"{tracks}-edited.rpp"},
    }
    return job(bench, f"project-{tracks}", steps)


def deck_job(bench: Bench, slides: int) -> Callable[[], object]:
    deck = {"pptx_path": f"{slides}.pptx"}
    content = [{"title": f"Slide {n}", "bullets": ["Acme sells more"] * 5, "notes": "Acme"} for n in range(slides)]
    with bench.serve() as saaga:
        saaga.call("create_presentation", output_path=deck["pptx_path"], slides=content)
    rename = {"target": "everywhere", "pattern": "Acme", "replacement": "Zenith", "in_place": False}
    steps = {
        "read_slide_content": deck,
        "replace_text": deck | rename,
        "duplicate_slide": deck | {"slide_number": 1},
        "check_presentation": deck,
    }
    return job(bench, f"deck-{slides}", steps)


def job(bench: Bench, name: str, steps: dict) -> Callable[[], object]:
    file = bench.folder / f"{name}.json"
    file.write_text(json.dumps([{"tool": tool, "arguments": arguments} for tool, arguments in steps.items()]))

    def run_afresh() -> None:
        for output in bench.folder.glob("*-edited.rpp"):
            output.unlink()
        bench.execute(bench.binary, "run", file)

    return run_afresh


def cpu_ms(bench: Bench, case: Case) -> float:
    """The processor time that a fresh server takes for the case's call."""
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        fresh = Bench(bench.binary, Path(folder))
        with fresh.serve("--project", str(case.write(fresh.folder))) as saaga:
            for tool, arguments in [("get_track_count", {}), *case.before]:
                saaga.call(tool, **arguments)
            start = saaga.cpu_ms()
            saaga.call(case.tool, **case.arguments)
            return saaga.cpu_ms() - start


def growth(bench: Bench) -> None:
    print("\n| Job | Size | Time | At ten times the size | Times as long | At most |\n|---|---|---|---|---|---|")
    for growing in JOBS:
        if not bench.wants(growing.title):
            continue
        cases = [growing.make(growing.size), growing.make(10 * growing.size)]
        turns = [[cpu_ms(bench, case) for case in cases] for _ in range(GROWTH_RUNS)]
        small, large = (statistics.median(times) for times in zip(*turns, strict=True))
        target = str(MOST_GROWTH)
        if large > MOST_GROWTH * small:
            bench.missed.append(growing.title)
            target += ", **missed**"
        times = f"{figure(small)} ms | {figure(large)} ms | {figure(large / small)}"
        print(f"| {growing.title} | {growing.size:,} | {times} | {target} |", flush=True)


def run(bench: Bench) -> None:
    if bench.wants("Memory after 100,000 calls"):
        long_session(bench)
    for title, make, usual in [
        ("Open, list, audit, cut and save {} tracks", partial(project_job, bench), 60),
        ("Read, replace, duplicate and check {} slides", partial(deck_job, bench), 40),
    ]:
        if bench.wants(title):
            small, large = median_ms(make(usual)), median_ms(make(usual * 10))
            bench.compare(title.format(usual * 10), large, f"ten times {usual}", small * 10, at_least=0.7)
    growth(bench)
