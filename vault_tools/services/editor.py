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

_HINT = "Set EDITOR to an editor that waits until you close the file, such as `nano` or `code --wait`."


def edit_in_editor(data: bytes, name: str) -> bytes:
    """Open `data` in the person's editor as a file called `name`, and return what they saved."""
    command = _choose_editor()
    with (
        _interrupt_on_termination(),
        tempfile.TemporaryDirectory(prefix="memory-", dir=_find_folder_in_memory()) as folder,
    ):
        file = Path(folder, name)
        file.write_bytes(data)
        _run_editor(command, file)
        return file.read_bytes()


def _choose_editor() -> str:
    if command := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        return command
    if not (sys.stdin and sys.stdin.isatty()):
        raise VaultError(
            "unavailable",
            "There is no terminal to open an editor in.",
            "Set EDITOR, or pass the text to `memory set` or `memory save`.",
        )
    return "notepad" if os.name == "nt" else "vi"


def _find_folder_in_memory() -> str | None:
    """Return a folder that is kept in memory, if any, so that unsealed text never reaches the disk."""
    for folder in (os.environ.get("XDG_RUNTIME_DIR"), "/dev/shm"):
        if folder and os.access(folder, os.W_OK):
            return folder
    return None


def _run_editor(command: str, file: Path) -> None:
    try:
        words = shlex.split(command, posix=os.name != "nt")
        code = subprocess.run([*words, str(file)]).returncode
    except (OSError, ValueError) as error:
        raise VaultError("unavailable", f"The editor `{command}` did not start: {error}.", _HINT) from None
    if code:
        raise VaultError("unavailable", f"The editor ended with code {code}, so nothing was changed.", _HINT)


@contextmanager
def _interrupt_on_termination() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP like Ctrl-C, so that closing the terminal still removes the file."""
    earlier_handlers = {}
    # Only the main thread may set a handler, and Windows has no SIGHUP.
    if threading.current_thread() is threading.main_thread():
        for name in ("SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                number = getattr(signal, name)
                earlier_handlers[number] = signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)
