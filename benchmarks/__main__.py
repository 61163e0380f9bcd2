"""Runs the benchmarks beside their peers and prints Markdown tables. Exits with 1 if a target is missed."""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import REPOSITORY, Bench


def main() -> int:
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"which to run; by default all: {', '.join(known)}")
    parser.add_argument("--binary", type=Path, default=REPOSITORY / "target/release/saaga", help="the saaga to measure")
    parser.add_argument("--only", default="", help="of the endurance jobs, run those with this text in their title")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no benchmark named {', '.join(unknown)}; there are {', '.join(known)}")
    if not options.binary.is_file():
        parser.error(f"{options.binary} is missing: run `cargo build --release -p saaga`")

    missed = []
    for name in options.names or known:
        module = importlib.import_module(f"benchmarks.bench_{name}")
        print(f"\n### {name}\n\n{(module.__doc__ or '').strip()}\n")
        print("| Job | saaga | Beside | Its figure | Ratio | Target |\n|---|---|---|---|---|---|")
        with tempfile.TemporaryDirectory(prefix="saaga-bench-") as folder:
            bench = Bench(options.binary.resolve(), Path(folder).resolve(), options.only)
            module.run(bench)
        missed += bench.missed
    if missed:
        print(f"Missed: {'; '.join(missed)}", file=sys.stderr)
    return int(bool(missed))


sys.exit(main())
