"""The small script that starts the runtime. Its path never changes, so hooks stay trusted through updates."""

import os
import re
import shlex
from pathlib import Path

from vault_tools.clients import file_text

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

# Both scripts say this near their top.
_SIGNATURE = "Starts Agent Memory. Written by `memory install`."
_SIGNATURE_WITHIN_CHARS = 200
_PYTHON_LINE = re.compile(r'(?m)^python=(?P<posix>.+)|^if not exist "(?P<windows>.+?)"')


def path() -> Path:
    """Return the path of the launcher that hooks and servers call."""
    return Path.home() / ".agents" / "scripts" / _NAME


def bin_path() -> Path:
    """Return the path of its copy in the folder that is usually on PATH."""
    return Path.home() / ".local" / "bin" / _NAME


def shell_word() -> str:
    """Return the launcher's path, quoted for a shell command."""
    return shlex.quote(path().as_posix())


def script(python: Path) -> str:
    """Return the text of a launcher that starts `python`."""
    if os.name == "nt":
        return _WINDOWS.format(python=python, missing=_MISSING).replace("\n", "\r\n")
    return _POSIX.format(python=shlex.quote(str(python)), missing=_MISSING)


def is_script(text: str) -> bool:
    """Return whether `text` is a launcher of ours, whichever Python it starts."""
    return _SIGNATURE in text[:_SIGNATURE_WITHIN_CHARS]


def installed_python() -> Path | None:
    """Return the Python that the installed launcher starts, or None if there is no launcher of ours."""
    if not path().is_file():
        return None
    text = file_text.read(path())
    line = _PYTHON_LINE.search(text)
    if line is None or not is_script(text):
        return None
    return Path(line["windows"] or shlex.split(line["posix"])[0])


def works() -> bool:
    """Return whether the launcher can be run, and its Python is there."""
    if not os.access(path(), os.X_OK):
        return False
    python = installed_python()
    return python is not None and os.path.exists(python)
