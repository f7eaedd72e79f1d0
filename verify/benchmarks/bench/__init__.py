"""The benchmark: recall, speed and size, beside other local search tools. See docs/benchmarks.md."""
