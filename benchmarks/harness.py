"""What a benchmark works with: a scratch folder, MCP servers, a stopwatch and the table of results."""

import ctypes
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

REPOSITORY = Path(__file__).resolve().parent.parent


def median_ms(work: Callable[[], object], runs: int = 5) -> float:
    """The median wall time of `work`."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def in_turns_ms(ours: Callable[[], object], theirs: Callable[[], object], runs: int) -> tuple[float, float]:
    """The median wall time of each. Taking turns gives both the same share of a machine whose speed drifts."""
    pairs = [(median_ms(ours, 1), median_ms(theirs, 1)) for _ in range(runs)]
    return statistics.median(pair[0] for pair in pairs), statistics.median(pair[1] for pair in pairs)


class Server:
    """An initialized MCP server on stdio, spoken to without an SDK so that the client costs little."""

    def __init__(self, command: Sequence[str], folder: Path, environment: dict[str, str]) -> None:
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        self._last_id = 0
        client = {"name": "benchmark", "version": "0"}
        self.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._input.close()
        self.process.wait()
        self._output.close()

    def request(self, method: str, params: dict[str, Any] | None = None) -> Any:
        """Sends a request and waits for its result."""
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params or {}})
        while (message := json.loads(self._output.readline())).get("id") != self._last_id:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def call(self, tool: str, /, **arguments: object) -> Any:
        """Calls a tool that must succeed; gives its structured result, or the whole reply if it has none."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise RuntimeError(f"{tool}: {result['content'][0]['text']}")
        return result.get("structuredContent", result)

    def memory_mib(self, kind: str = "VmRSS") -> float:
        """Resident memory now, or its peak for `VmHWM`. Linux only."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{kind}:")[1].split()[0]) / 1024

    def cpu_ms(self) -> float:
        """The processor time that all its threads have used, to the nanosecond. Linux only."""
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock)):
            raise RuntimeError("The server has no processor clock")
        return time.clock_gettime(clock.value) * 1000

    def _send(self, message: dict[str, Any]) -> None:
        self._input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._input.flush()


@dataclass
class Bench:
    """One benchmark's surroundings. `folder` is its home and working folder, and is deleted afterwards."""

    binary: Path
    folder: Path
    only: str = ""
    missed: list[str] = field(default_factory=list)

    @property
    def environment(self) -> dict[str, str]:
        """Keeps a program's files in `folder`. REAPER's resource folder is `folder/reaper`, absent until made."""
        private = {
            "HOME": self.folder,
            "SAAGA_DATA_DIR": self.folder / "data",
            "SAAGA_REAPER_DIR": self.folder / "reaper",
        }
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("SAAGA_")}
        return inherited | {name: str(path) for name, path in private.items()}

    def wants(self, job: str) -> bool:
        """Whether `--only` lets a job run."""
        return self.only.lower() in job.lower()

    def serve(self, *options: str) -> Server:
        """Starts saaga."""
        return self.serve_peer(str(self.binary), *options)

    def serve_peer(self, *command: str) -> Server:
        """Starts any MCP server."""
        return Server(command, self.folder, self.environment)

    def execute(self, *command: str | Path) -> bytes:
        """Runs a program that must succeed, and gives its output."""
        return subprocess.run(command, cwd=self.folder, env=self.environment, check=True, stdout=subprocess.PIPE).stdout

    def compare(
        self, job: str, ours: float, peer: str, theirs: float, *, unit: str = "ms", at_least: float | None = None
    ) -> None:
        """Prints a row for a cost, where less is better. The ratio is `theirs / ours`; `at_least` is its target."""
        ratio = theirs / ours
        target = "" if at_least is None else f"{at_least:.3g}"
        if at_least is not None and ratio < at_least:
            self.missed.append(job)
            target += ", **missed**"
        print(
            f"| {job} | {figure(ours)} {unit} | {peer} | {figure(theirs)} {unit} | {figure(ratio)} | {target} |",
            flush=True,
        )


def figure(value: float) -> str:
    """Three significant digits, and no exponent for large values."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
