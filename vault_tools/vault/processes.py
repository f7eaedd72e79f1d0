"""Ends a program that we started, together with everything that it started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def end_group(process: subprocess.Popen[bytes]) -> None:
    """Kill `process` and its children, and wait for it. It was started in a session of its own."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
