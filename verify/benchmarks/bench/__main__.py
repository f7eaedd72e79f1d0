"""Runs the benchmark."""

import sys

from verify.benchmarks.bench.command import main

sys.exit(main(sys.argv[1:]))
