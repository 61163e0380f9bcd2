"""The server with every tool listed, beside `twelvetake-reaper-mcp`, a Python server for REAPER. Start-up is the median
of 9 spawns, and includes the handshake and parsing the list. A call is the median of 3,000, in turns with the pings.
"""

import statistics
import time
from collections.abc import Callable

from benchmarks.harness import Bench, Server, median_ms

PEER = "twelvetake-reaper-mcp"


def start_up(spawn: Callable[[], Server]) -> tuple[float, float]:
    """Milliseconds from spawn to the tool list, and the resident MiB after it."""
    times, memories = [], []
    for _ in range(9):
        start = time.perf_counter()
        with spawn() as server:
            server.request("tools/list")
            times.append((time.perf_counter() - start) * 1000)
            memories.append(server.memory_mib())
    return statistics.median(times), statistics.median(memories)


def run(bench: Bench) -> None:
    our_time, our_memory = start_up(bench.serve)
    peer_time, peer_memory = start_up(lambda: bench.serve_peer(PEER))
    bench.compare("Spawn to `tools/list`", our_time, PEER, peer_time, at_least=30)
    bench.compare("Idle memory", our_memory, PEER, peer_memory, unit="MiB", at_least=3)

    with bench.serve() as saaga:
        saaga.call("insert_track", index=0)
        pings, calls = [], []
        for _ in range(30):
            pings.append(median_ms(lambda: saaga.request("ping"), 100))
            calls.append(median_ms(lambda: saaga.call("get_track_volume", track_index=0), 100))
    call, ping = statistics.median(calls), statistics.median(pings)
    bench.compare("A logged `get_track_volume`", call, "a protocol ping", ping, at_least=1 / 3)
