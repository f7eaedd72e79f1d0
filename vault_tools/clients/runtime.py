"""Builds the Python environment in ~/.agents/agent-memory.

Each build goes into a new folder, so a failed one harms nothing.
"""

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

from vault_tools.clients import file_text
from vault_tools.errors import VaultError

DISTRIBUTION = "agent-memory-vault"

_FOLDER_PREFIX = "runtime-"
_CONSTRAINTS_FILE = "constraints.txt"
_WHEEL_METADATA = ("METADATA", "WHEEL", "entry_points.txt")
# How much of a failed program's output an error repeats. The cause is at its end.
_QUOTED_OUTPUT_CHARS = 600
_RETRY_HINT = "Check the network and the disk, and run it again."


def home() -> Path:
    """Return the folder that holds the runtimes."""
    return Path.home() / ".agents" / "agent-memory"


def python_in(folder: Path) -> Path:
    """Return the path of the Python of the runtime in `folder`."""
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def memory_command(python: Path) -> list[str]:
    """Return the command line that runs `memory` in `python`, as the launcher does."""
    return [str(python), "-E", "-P", "-m", "vault_tools"]


def build(source: Path, constraints: Path | None = None) -> Path:
    """Install `source`, a checkout or a wheel, into a new runtime, and return that runtime's Python."""
    home().mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=_FOLDER_PREFIX, dir=home()))
    python = python_in(folder)
    arguments = [str(source)]
    if _find_uv():
        # uv would reuse its build of a checkout whose pyproject.toml has not changed.
        arguments = ["--reinstall-package", DISTRIBUTION, *arguments]
    try:
        _create_environment(folder)
        if constraints:
            shutil.copyfile(constraints, folder / _CONSTRAINTS_FILE)
        _pip_install(python, arguments)
        _run([*memory_command(python), "search", "--help"], hint="This copy is broken.")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return python


def build_from_this_package() -> Path:
    """Build a runtime from the running package's installed files, so their source need not be reachable."""
    with tempfile.TemporaryDirectory() as scratch:
        return build(_write_wheel(Path(scratch)))


def add_extra(python: Path, name: str) -> None:
    """Install the libraries of one of this package's extras."""
    _pip_install(python, list_extra_libraries(name))


def list_extra_libraries(name: str) -> list[str]:
    """Return the requirements that an extra adds on this platform, without their markers."""
    # `python3 install` imports this module with the standard library alone.
    from packaging.requirements import Requirement

    libraries = []
    for requirement in map(Requirement, metadata.requires(DISTRIBUTION) or ()):
        marker = requirement.marker
        if marker and marker.evaluate({"extra": name}) and not marker.evaluate({"extra": ""}):
            libraries.append(f"{requirement.name}{requirement.specifier}")
    return libraries


def runs_from_a_cache() -> bool:
    """Return whether this process runs from a cache that may be emptied, as under `uvx` and `pipx run`."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)


def remove_unused(runtimes: Path, launcher: Path) -> None:
    """Remove each runtime in the folder `runtimes` but the one that `launcher` starts."""
    # On Windows the launcher was once a batch file, which is still in use if an update has failed.
    launchers = (launcher, launcher.with_suffix(".cmd"))
    script = "".join(file_text.read(file) for file in launchers if file.is_file())
    for folder in runtimes.glob(f"{_FOLDER_PREFIX}*"):
        if folder.name not in script:
            shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        runtimes.rmdir()


def _create_environment(folder: Path) -> None:
    uv = _find_uv()
    if uv:
        _run([uv, "venv", "--quiet", "--no-project", "--python", sys.executable, str(folder)])
    else:
        hint = "Install uv, or Python's venv module (`apt install python3-venv`), and run this again."
        _run([sys.executable, "-m", "venv", str(folder)], hint)


def _pip_install(python: Path, arguments: Sequence[str]) -> None:
    """Install into the environment of `python`, compiled, and within its constraints if it has any."""
    folder = python.parent.parent
    uv = _find_uv()
    if uv:
        command = [uv, "pip", "install", "--compile-bytecode", "--python", str(python), "--quiet"]
    else:
        command = [str(python), "-m", "pip", "install", "--quiet"]
    if (folder / _CONSTRAINTS_FILE).exists():
        # By a relative name, since uv splits this option's value at spaces.
        command += ["--constraint", _CONSTRAINTS_FILE]
    _run([*command, *arguments], cwd=folder)


def _write_wheel(folder: Path) -> Path:
    """Put this package's installed files into a wheel in `folder`, and return its path."""
    distribution = metadata.distribution(DISTRIBUTION)
    wheel = folder / f"{DISTRIBUTION.replace('-', '_')}-{distribution.version}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w", strict_timestamps=False) as archive:
        for file in distribution.files or ():
            is_code = file.parts[0] == "vault_tools" and file.suffix != ".pyc"
            if is_code or file.name in _WHEEL_METADATA:
                archive.write(str(file.locate()), str(file))
            elif file.name == "RECORD":
                # A wheel must have one, and the installed one lists files that this wheel lacks.
                archive.writestr(str(file), "")
    return wheel


def _find_uv() -> str | None:
    """Return uv from PATH, or else the one that started this process."""
    return shutil.which("uv") or shutil.which(os.environ.get("UV") or "uv")


def _run(command: list[str], hint: str = _RETRY_HINT, cwd: Path | None = None) -> None:
    """Run a step of the build without the caller's PYTHON* variables, and raise its output if it fails."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    process = subprocess.run(
        command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    if process.returncode:
        output = " ".join((process.stderr or process.stdout).split())
        message = f"The runtime could not be built: {output[-_QUOTED_OUTPUT_CHARS:]}"
        raise VaultError("install_failed", message, f"{hint} What was installed still works.")
