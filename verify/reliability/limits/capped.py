"""Runs the real command in a temporary HOME, where the system ends it if it takes too much."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from verify.harness.homes import environment_for

SLUG = "shop"
VAULT = ".agents/memory"
# How much of the output of a failed command is printed.
SHOWN_CHARS = 400

_BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024


class Caps(NamedTuple):
    """The most memory and processor time that a command may take."""

    megabytes: int
    cpu_seconds: int

    def apply(self) -> None:
        """Set the caps on this process."""
        resource.setrlimit(resource.RLIMIT_CPU, (self.cpu_seconds, self.cpu_seconds))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # macOS refuses to set this one.
        if sys.platform == "linux":
            most_bytes = self.megabytes * 10**6
            resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))


class Ran(NamedTuple):
    """How a command ended, and its cost with that of its children. A negative `code` is a signal."""

    code: int
    output: str
    cpu_seconds: float
    peak_megabytes: float


def run(
    home: Path, arguments: Sequence[str], caps: Caps, stdin: str = os.devnull, model: str = "none"
) -> Ran:
    """Run a command with `home` as its current folder, and the folder `shop` there as its project."""
    (home / SLUG).mkdir(exist_ok=True)
    environment = environment_for(home, model)
    # Each thread of a numeric library reserves memory, and there is one for each core.
    environment["OPENBLAS_NUM_THREADS"] = "1"
    scope = ["--pwd", str(home / SLUG), "--slug", SLUG, "--json"]
    with open(home / stdin, "rb") as given, tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "vault_tools", *arguments, *scope],
            cwd=home,
            env=environment,
            stdin=given,
            stdout=output,
            preexec_fn=caps.apply,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Ran(
            code=process.returncode,
            output=output.read().decode(),
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            peak_megabytes=usage.ru_maxrss * _BYTES_IN_MAXRSS / 1e6,
        )


def write(home: Path, path: str, text: str) -> None:
    """Write a file below `home`, and create its folders."""
    (home / path).parent.mkdir(parents=True, exist_ok=True)
    (home / path).write_bytes(text.encode())
