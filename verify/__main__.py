"""`python3 verify` builds .venv from the lock file and runs the tests, or the long check that is named."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The slowest tests stand together, so a worker that is done takes some from another.
_WHOLE_SUITE = ["-q", "--numprocesses=auto", "--dist=worksteal"]


def main(argv: list[str]) -> int:
    """Run the long check that `argv` names, or else pytest, and return its exit code."""
    checks = find_checks()
    if argv[:1] in (["-h"], ["--help"]):
        print(f"usage: python3 verify [PYTEST ARGUMENTS]\n       python3 verify {'|'.join(checks)} [--help]")
        return 0
    if tuple(sys.version_info) < (3, 11):
        print("Agent Memory needs Python 3.11 or newer. Run this with such a python3.", file=sys.stderr)
        return 1
    try:
        build()
    except subprocess.CalledProcessError:
        print(f"{VENV} could not be built; the cause is above. Mend it and run this again.", file=sys.stderr)
        return 1
    if argv and argv[0] in checks:
        # The caller's folder stays current, so that relative paths in the arguments mean what they typed.
        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        return subprocess.run([PYTHON, "-m", checks[argv[0]], *argv[1:]], env=environment).returncode
    return subprocess.run([PYTHON, "-m", "pytest", *(argv or _WHOLE_SUITE)], cwd=ROOT).returncode


def find_checks() -> dict[str, str]:
    """Return the module of each long check, by the name that is typed."""
    folders = [file.parent for file in ROOT.glob("verify/*/**/__main__.py")]
    modules = {folder.name: ".".join(folder.relative_to(ROOT).parts) for folder in folders}
    return dict(sorted(modules.items()))


def build() -> None:
    """Build .venv, unless the lock file, the project file and the checkout's place are as they were."""
    lock = ROOT / "requirements.lock"
    stamp = VENV / "built-from"
    wanted = hashlib.sha256(
        lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Building {VENV} ...", flush=True)
    if uv := shutil.which("uv"):
        create = [uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, str(VENV)]
        install = [uv, "pip", "install", "--compile-bytecode", "--python", str(PYTHON)]
    else:
        create = [sys.executable, "-m", "venv", str(VENV)]
        install = [str(PYTHON), "-m", "pip", "install"]
    subprocess.run(create, check=True)
    subprocess.run(
        [*install, "--quiet", "--no-deps", "--requirement", str(lock), "--editable", str(ROOT)], check=True
    )
    stamp.write_text(wanted)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
