"""Lets a person change a text in their own editor, through a private file that does not outlive the call."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vault_tools.errors import VaultError

_FIX = "Set EDITOR to an editor that waits until you close the file, such as `nano` or `code --wait`."


def edited(data: bytes, name: str) -> bytes:
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not command and not (sys.stdin and sys.stdin.isatty()):
        raise VaultError(
            "unavailable",
            "There is no terminal to open an editor in.",
            "Set EDITOR, or pass the text to `memory set` or `memory save`.",
        )
    command = command or ("notepad" if os.name == "nt" else "vi")
    # Memory-backed where there is such a place, so that opened text never reaches the disk.
    volatile = next(
        (f for f in (os.environ.get("XDG_RUNTIME_DIR"), "/dev/shm") if f and os.access(f, os.W_OK)), None
    )
    with _ending_cleanly(), tempfile.TemporaryDirectory(prefix="memory-", dir=volatile) as folder:
        file = Path(folder, name)
        file.write_bytes(data)
        try:
            code = subprocess.run([*shlex.split(command, posix=os.name != "nt"), str(file)]).returncode
        except (OSError, ValueError) as error:
            raise VaultError("unavailable", f"The editor `{command}` did not start: {error}.", _FIX) from None
        if code:
            raise VaultError(
                "unavailable", f"The editor ended with code {code}, so nothing was changed.", _FIX
            )
        return file.read_bytes()


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    """Closing the terminal must still remove the file."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    earlier = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
