"""Checks that the lock has wheels for each platform, and runs the tests on the oldest libraries allowed."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from vault_tools.clients import runtime
from verify.harness.checkouts import ROOT
from verify.harness.reports import report

_PLATFORMS = (
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)
# The locked onnxruntime asks for it on Apple silicon.
_OLDEST_MACOS = "14.0"
_EXTRAS = ("onnx", "documents")
_TEST_TOOLS = ("pytest", "pytest-xdist", "hypothesis")


def main() -> int:
    """Run the checks, and return 1 if any fails."""
    parser = argparse.ArgumentParser("python3 verify dependencies", description=__doc__)
    parser.add_argument("tests", nargs="*", help="test files or folders (default: all)")
    parser.add_argument("--venv", type=Path, metavar="FOLDER", help="keep the environment here between runs")
    options = parser.parse_args()
    if not shutil.which("uv"):
        parser.error("This check needs uv on PATH.")
    with tempfile.TemporaryDirectory(prefix="memory-dependencies-") as scratch:
        outcomes = [_has_wheels(platform, scratch) for platform in _PLATFORMS]
        python = _install_oldest((options.venv or Path(scratch, "venv")).resolve())
        outcomes.append(_has_each_lower_bound(python))
        tests = subprocess.run([python, "-m", "pytest", "-q", *options.tests], cwd=ROOT)
        outcomes.append(report("the tests pass on the oldest libraries", tests.returncode == 0))
    return 0 if all(outcomes) else 1


def _has_wheels(platform: str, empty_folder: str) -> bool:
    """Return whether the lock installs on `platform` with nothing to compile."""
    command = ["uv", "pip", "install", "--quiet", "--dry-run", "--no-deps", "--only-binary", ":all:"]
    command += ["--python", sys.executable, "--python-platform", platform, "--target", empty_folder]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": _OLDEST_MACOS}
    process = subprocess.run([*command, "--requirement", "requirements.lock"], cwd=ROOT, env=environment)
    return report(f"every locked library has a wheel for {platform}", process.returncode == 0)


def _install_oldest(folder: Path) -> Path:
    """Build an environment with the oldest declared libraries that fit together, and return its Python."""
    subprocess.run(["uv", "venv", "--quiet", "--clear", "--python", sys.executable, folder], check=True)
    python = runtime.python_in(folder)
    install = ["uv", "pip", "install", "--quiet", "--python", str(python)]
    package = f".[{','.join(_EXTRAS)}]"
    subprocess.run([*install, "--resolution", "lowest-direct", "--editable", package], cwd=ROOT, check=True)
    subprocess.run([*install, *_TEST_TOOLS], check=True)
    # The tests keep their model beside the Python that runs them.
    models = Path(sys.prefix, "test-models")
    if models.is_dir():
        (folder / models.name).symlink_to(models)
    return python


def _has_each_lower_bound(python: Path) -> bool:
    """Return whether each library is installed at its lower bound. Any other bound would go untried."""
    listing = subprocess.check_output(["uv", "pip", "list", "--quiet", "--format=json", "--python", python])
    installed = {canonicalize_name(row["name"]): Version(row["version"]) for row in json.loads(listing)}
    untried = []
    for requirement in _declared_requirements():
        version = installed[canonicalize_name(requirement.name)]
        bounds = [Version(rule.version) for rule in requirement.specifier if rule.operator in (">=", "==")]
        if version not in bounds:
            untried.append(requirement)
            print(f"     {requirement}: the oldest that installs is {version}")
    return report("each library is installed at its lower bound", not untried)


def _declared_requirements() -> list[Requirement]:
    """Return the libraries that pyproject.toml asks for on this platform."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = list(project["dependencies"])
    for extra in _EXTRAS:
        lines += project["optional-dependencies"][extra]
    requirements = [Requirement(line) for line in lines]
    return [item for item in requirements if item.marker is None or item.marker.evaluate()]


if __name__ == "__main__":
    sys.exit(main())
