"""Helpers for tests that run `memory` in a process of its own."""

import sys

MEMORY = [sys.executable, "-m", "vault_tools"]
MEMORY_WITH_IMPORT_TIMES = [sys.executable, "-X", "importtime", "-m", "vault_tools"]


def imported_modules(stderr):
    """Return the names of the modules that `-X importtime` listed."""
    return {line.rpartition("|")[2].strip() for line in stderr.decode().splitlines()}
