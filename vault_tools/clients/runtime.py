"""The Python environment in ~/.agents/agent-memory. Each build is new, so a failed one harms nothing."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from vault_tools.errors import VaultError

DISTRIBUTION = "agent-memory-vault"
_PREFIX = "runtime-"
_CONSTRAINTS = "constraints.txt"


def home() -> Path:
    return Path.home() / ".agents" / "agent-memory"


def python_of(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def build(source: Path, constraints: Path | None = None) -> Path:
    """A compiled copy of `source`, a checkout or a wheel, with its libraries. Returns its Python."""
    home().mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=home()))
    python, uv = python_of(folder), _uv()
    try:
        if uv:
            _run([uv, "venv", "--quiet", "--no-project", "--python", sys.executable, str(folder)])
        else:
            hint = "Install uv, or Python's venv module (`apt install python3-venv`), and run this again."
            _run([sys.executable, "-m", "venv", str(folder)], hint)
        if constraints:
            shutil.copyfile(constraints, folder / _CONSTRAINTS)
        # uv would reuse its build of a checkout whose pyproject.toml has not changed.
        add(python, [*(["--reinstall-package", DISTRIBUTION] if uv else []), str(source)])
        _run([str(python), "-E", "-P", "-m", "vault_tools", "search", "--help"], "This copy is broken.")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return python


def add(python: Path, requirements: Sequence[str]) -> None:
    folder, uv = python.parents[1], _uv()
    command = [uv, "pip", "install", "--compile-bytecode", "--python", str(python)] if uv else []
    # By a relative name, since uv splits this option's value at spaces.
    pins = ["--constraint", _CONSTRAINTS] * (folder / _CONSTRAINTS).exists()
    _run([*(command or [str(python), "-m", "pip", "install"]), "--quiet", *pins, *requirements], cwd=folder)


def extra(name: str) -> list[str]:
    """The libraries of one of this package's extras."""
    listed = (line.partition(";") for line in metadata.requires(DISTRIBUTION) or ())
    return [library for library, _, marker in listed if f"extra == '{name}'" in marker.replace('"', "'")]


def is_borrowed() -> bool:
    """Whether this process runs from a cache that may be emptied, as under `uvx` and `pipx run`."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)


def build_from_this_package() -> Path:
    """The installed files are packed into a wheel again, so their source need not be reachable."""
    distribution = metadata.distribution(DISTRIBUTION)
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Path(scratch, f"{DISTRIBUTION.replace('-', '_')}-{distribution.version}-py3-none-any.whl")
        with zipfile.ZipFile(wheel, "w", strict_timestamps=False) as archive:
            for file in distribution.files or ():
                is_code = file.parts[0] == "vault_tools" and file.suffix != ".pyc"
                if is_code or file.name in ("METADATA", "WHEEL", "entry_points.txt"):
                    archive.write(str(file.locate()), str(file))
                elif file.name == "RECORD":
                    archive.writestr(str(file), "")
        return build(wheel)


def remove_unused(runtimes: Path, launcher: Path) -> None:
    """Remove each of the runtimes in that folder but the one that the launcher starts."""
    text = launcher.read_text(encoding="utf-8", errors="replace") if launcher.is_file() else ""
    for folder in runtimes.glob(f"{_PREFIX}*"):
        if folder.name not in text:
            shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        runtimes.rmdir()


def _uv() -> str | None:
    return shutil.which("uv") or shutil.which(os.environ.get("UV") or "uv")


def _run(
    command: list[str],
    hint: str = "Check the network and the disk, and run it again.",
    cwd: Path | None = None,
) -> None:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    ran = subprocess.run(
        command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    if ran.returncode:
        said = " ".join((ran.stderr or ran.stdout).split())[-600:]
        raise VaultError(
            "install_failed",
            f"The runtime could not be built: {said}",
            f"{hint} What was installed still works.",
        )
