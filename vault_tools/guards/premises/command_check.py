"""Run an approved `cmd:` check, within limits of time and output."""

import re
import subprocess
import threading
from collections import deque
from pathlib import Path

from vault_tools.guards.premises.evaluation import CheckResult
from vault_tools.vault import processes
from vault_tools.vault.secrets.detection import mask_secrets

_DETAIL_CHARS = 400
# What a shell returns when it could not start the program, which says nothing about the premise.
_NOT_STARTED = (126, 127, 9009)


def run(command: str, root: Path, seconds: float) -> CheckResult:
    """Exit code 0 means that the premise holds. Nothing the command started is left running."""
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
    tail: deque[bytes] = deque(maxlen=64)
    reader = threading.Thread(target=_drain, args=(process, tail), daemon=True)
    reader.start()
    try:
        code = process.wait(seconds)
    except subprocess.TimeoutExpired:
        return CheckResult("unchecked", f"stopped after {seconds:g} seconds")
    finally:
        processes.end_group(process)
        # A process that left the group can hold the pipe open for ever.
        reader.join(1)
    if code == 0:
        return CheckResult("holds", "exit code 0")
    detail = f"exit code {code}: {_last_words(b''.join(tail.copy()))}".removesuffix(": ")
    return CheckResult("unchecked" if code in _NOT_STARTED else "fails", detail)


def _drain(process: subprocess.Popen[bytes], tail: deque[bytes]) -> None:
    assert process.stdout is not None
    with process.stdout as output:
        while chunk := output.read(4096):
            tail.append(chunk)


def _last_words(output: bytes) -> str:
    text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x1f\x7f-\x9f]", " ", output.decode(errors="replace"))
    # Masked before it is cut, since half a key is no longer recognised.
    return " ".join(mask_secrets(text).split())[-_DETAIL_CHARS:]
