"""Runs the installed `memory` on a pseudo-terminal, types at it, and reads what it draws."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

_CONTROL_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_PATIENCE_SECONDS = 120
_CHUNK_BYTES = 64 * 1024


class Terminal:
    """One run of the command in 80 x 24. Leaving its `with` block ends the command."""

    def __init__(self, *arguments: str, **environment: str) -> None:
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, 80))
        self.process = subprocess.Popen(
            [Path(sys.executable).with_name("memory"), *arguments],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env={**os.environ, "TERM": "xterm-256color", **environment},
        )
        os.close(theirs)
        # What was drawn since the last key.
        self.output = b""

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._ours)

    @property
    def text(self) -> str:
        """The output without its control sequences."""
        return _CONTROL_SEQUENCE.sub("", self.output.decode(errors="replace"))

    def type(self, keys: str) -> None:
        """Press keys."""
        self.output = b""
        os.write(self._ours, keys.encode())

    def wait_for(self, text: str) -> None:
        """Return once this text has been drawn."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while text not in self.text:
            if not self._read(deadline):
                raise TimeoutError(f"{text!r} is not in: {self.text}")

    def wait_for_exit(self) -> int:
        """Return the command's exit code."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._read(deadline):
            pass
        return self.process.wait(_PATIENCE_SECONDS)

    def _read(self, deadline: float) -> bytes:
        """Return the next output, or nothing at its end or at the deadline."""
        chunk = b""
        if select.select([self._ours], [], [], max(0, deadline - time.monotonic()))[0]:
            # Linux reports the end as an error.
            with suppress(OSError):
                chunk = os.read(self._ours, _CHUNK_BYTES)
        self.output += chunk
        return chunk
