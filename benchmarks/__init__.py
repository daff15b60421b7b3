"""Each module here with a `run()` is a benchmark: `python -m benchmarks [NAME...]`."""
