"""The measurements behind docs/benchmarks.md. Run them with `python -m benchmarks`."""
