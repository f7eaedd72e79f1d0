"""Runs the benchmark."""

import sys

from verify.bench import main

sys.exit(main(sys.argv[1:]))
