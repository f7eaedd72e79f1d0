"""The benchmark: recall, speed and size, beside other local search tools. See docs/benchmarks.md."""

from verify.bench.command import main

__all__ = ["main"]
