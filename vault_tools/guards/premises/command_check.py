"""Runs an approved `cmd:` check, within limits of time and output."""

import re
import subprocess
import threading
from collections import deque
from pathlib import Path

from vault_tools.guards.premises.evaluation import CheckResult
from vault_tools.vault import processes
from vault_tools.vault.secrets.detection import mask_secrets

_DETAIL_CHARS = 400
# Only the end of the output is kept: this many reads of at most this size.
_KEPT_CHUNKS = 64
_CHUNK_BYTES = 4096
# A process that left the group can hold the pipe open for ever, so the reader is not waited for long.
_READER_SECONDS = 1
_COLOUR_OR_CONTROL = r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x1f\x7f-\x9f]"
# What a shell returns when it could not start the program, which says nothing about the premise.
_NOT_STARTED = (126, 127, 9009)


def run_command_check(command: str, root: Path, seconds: float) -> CheckResult:
    """Run a command in `root`. Exit code 0 means that the premise holds.

    Nothing that the command started is left running.
    """
    try:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return CheckResult("unchecked", f"could not start: {error}")
    tail: deque[bytes] = deque(maxlen=_KEPT_CHUNKS)
    reader = threading.Thread(target=_drain, args=(process, tail), daemon=True)
    reader.start()
    try:
        code = process.wait(seconds)
    except subprocess.TimeoutExpired:
        return CheckResult("unchecked", f"stopped after {seconds:g} seconds")
    finally:
        processes.end_group(process)
        reader.join(_READER_SECONDS)
    if code == 0:
        return CheckResult("holds", "exit code 0")
    detail = f"exit code {code}: {_summarize_output(b''.join(tail.copy()))}".removesuffix(": ")
    if code in _NOT_STARTED:
        return CheckResult("unchecked", detail)
    return CheckResult("fails", detail)


def _drain(process: subprocess.Popen[bytes], tail: deque[bytes]) -> None:
    """Read the output as it comes, so that the command never waits on a full pipe."""
    assert process.stdout is not None
    with process.stdout as output:
        while chunk := output.read(_CHUNK_BYTES):
            tail.append(chunk)


def _summarize_output(output: bytes) -> str:
    """Return the end of the output as one line, with secrets masked."""
    text = re.sub(_COLOUR_OR_CONTROL, " ", output.decode(errors="replace"))
    # Masked before it is cut, since half a key is no longer recognised.
    return " ".join(mask_secrets(text).split())[-_DETAIL_CHARS:]
