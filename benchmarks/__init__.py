"""saaga's benchmarks. Each `bench_*.py` has a `run(bench)`; `python -m benchmarks` runs them all."""
