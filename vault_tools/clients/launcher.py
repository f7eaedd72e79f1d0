"""The small script that starts the runtime. Its path never changes, so hooks stay trusted through updates."""

import os
import re
import shlex
from pathlib import Path

_NAME = "memory.cmd" if os.name == "nt" else "memory"
_MISSING = "The runtime of Agent Memory is missing. Install it again; your vault is untouched."

# -E and -P keep a project's PYTHONPATH and its own modules out of a command that clients run unasked.
_POSIX = """\
#!/bin/sh
# Starts Agent Memory. Written by `memory install`.
python={python}
if [ "$1" = hook ]; then
    "$python" -E -P -m vault_tools "$@" 2>/dev/null
    exit 0
fi
[ -x "$python" ] && exec "$python" -E -P -m vault_tools "$@"
echo '{missing}' >&2
exit 1
"""
_WINDOWS = """\
@echo off
rem Starts Agent Memory. Written by `memory install`.
if "%~1"=="hook" ("{python}" -E -P -m vault_tools %* 2>nul & exit /b 0)
if not exist "{python}" (echo {missing} 1>&2 & exit /b 1)
"{python}" -E -P -m vault_tools %*
"""


def path() -> Path:
    return Path.home() / ".agents" / "scripts" / _NAME


def on_path() -> Path:
    return Path.home() / ".local" / "bin" / _NAME


def spelled() -> str:
    """The launcher as a word of a shell command."""
    return shlex.quote(path().as_posix())


def script(python: Path) -> str:
    if os.name == "nt":
        return _WINDOWS.format(python=python, missing=_MISSING).replace("\n", "\r\n")
    return _POSIX.format(python=shlex.quote(str(python)), missing=_MISSING)


def python() -> Path | None:
    """The Python that the installed launcher starts."""
    text = path().read_text(encoding="utf-8", errors="replace") if path().is_file() else ""
    found = re.search(r'(?m)^python=(.+)|^if not exist "(.+?)"', text) if is_script(text.encode()) else None
    return Path(found[2] or shlex.split(found[1])[0]) if found else None


def works() -> bool:
    return os.access(path(), os.X_OK) and os.path.exists(python() or "")


def is_script(data: bytes) -> bool:
    return b"Starts Agent Memory. Written by `memory install`." in data[:200]
