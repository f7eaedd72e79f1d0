"""Runs the real command in a temporary HOME, where the system ends it if it takes too much."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

SLUG = "shop"
VAULT = ".agents/memory"

_NOT_INHERITED = ("XDG_", "GIT_", "AGENT_MEMORY_", "CLAUDE", "CODEX_", "GROK_")


class Caps(NamedTuple):
    megabytes: int
    cpu_seconds: int

    def apply(self) -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (self.cpu_seconds, self.cpu_seconds))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # macOS refuses to set this one.
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (self.megabytes * 10**6,) * 2)


class Ran(NamedTuple):
    """A negative `code` is the signal that ended it. The figures include any program that it started."""

    code: int
    output: str
    cpu_seconds: float
    peak_megabytes: float


def run(
    home: Path, arguments: Sequence[str], caps: Caps, stdin: str = os.devnull, model: str = "none"
) -> Ran:
    """`home` is also the current folder, and its folder `shop` is the project."""
    (home / SLUG).mkdir(exist_ok=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    # Each thread of a numeric library reserves memory, and there is one for each core.
    environment |= {"HOME": str(home), "AGENT_MEMORY_MODEL": model, "OPENBLAS_NUM_THREADS": "1"}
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
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        return Ran(process.returncode, output.read().decode(), usage.ru_utime + usage.ru_stime, peak)


def write(home: Path, path: str, text: str) -> None:
    (home / path).parent.mkdir(parents=True, exist_ok=True)
    (home / path).write_bytes(text.encode())
