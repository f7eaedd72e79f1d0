"""The program that starts the runtime. Its path never changes, so hooks stay trusted through updates."""

import os
import platform
import re
import shlex
from importlib import metadata
from pathlib import Path

from vault_tools.clients import file_text
from vault_tools.clients.runtime import DISTRIBUTION

_WINDOWS_NAME = "memory.exe"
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

_SIGNATURE = "Starts Agent Memory. Written by `memory install`."
_SIGNATURE_WITHIN_CHARS = 200
# The program that pip or uv makes for Windows ends with the path of its Python and a script with this line.
_WINDOWS_SIGNATURE = "from vault_tools.frontends.cli import main"
_WINDOWS_MAGIC = "MZ"
_PYTHON_LINE = re.compile(r'(?m)^python=(?P<posix>.+)|#!"?(?P<windows>[^"\n\0]+python[\w.]*\.exe)')


def is_windows() -> bool:
    """Return whether to install for Windows."""
    return platform.system() == "Windows"


def path() -> Path:
    """Return the path of the launcher that hooks and servers call."""
    return Path.home() / ".agents" / "scripts" / _file_name()


def bin_path() -> Path:
    """Return the path of its copy in the folder that is usually on PATH."""
    return Path.home() / ".local" / "bin" / _file_name()


def shell_word() -> str:
    """Return the launcher's path, quoted for a shell command."""
    return shlex.quote(path().as_posix())


def powershell_word() -> str:
    """Return the launcher's path, quoted for PowerShell, which also takes curly quotes for quotes."""
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", str(path())) + "'"


def script(python: Path) -> str:
    """Return the content of a launcher that starts `python`, as `file_text` reads it.

    On Windows it is the package's own memory.exe: a batch file would garble accents and cut at a newline.
    """
    if is_windows():
        return _read_windows_program(python)
    return _POSIX.format(python=shlex.quote(str(python)), missing=_MISSING)


def is_script(text: str) -> bool:
    """Return whether `text` is a launcher of ours, whichever Python it starts."""
    if text.startswith(_WINDOWS_MAGIC):
        return _WINDOWS_SIGNATURE in text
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


def _file_name() -> str:
    return _WINDOWS_NAME if is_windows() else "memory"


def _read_windows_program(python: Path) -> str:
    if not python.exists():
        # The plan is shown before the runtime is built.
        return f"The {_WINDOWS_NAME} of {python.parent}\n"
    program = python.with_name(_WINDOWS_NAME)
    if not program.exists():
        # Outside a virtual environment, only the package's record says where pip has put it.
        files = metadata.files(DISTRIBUTION) or ()
        program = next((Path(file.locate()) for file in files if file.name == _WINDOWS_NAME), program)
    return file_text.read(program)
