"""Installs the first release, and runs either version's commands in a HOME of its own."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

from verify.benchmarks.bench import vaults
from verify.benchmarks.bench.datasets import Item
from verify.harness import checkouts, timing
from verify.harness.timing import Spent


class Home:
    """A HOME with one bound project, whose lessons are committed and indexed by the version at `python`."""

    def __init__(self, folder: Path, python: Path, model: Path, lessons: list[Item]) -> None:
        self.folder = folder
        self._python = python
        self._project = folder / vaults.SLUG
        self._project.mkdir(parents=True)
        self._environment = {"HOME": str(folder), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self._environment["AGENT_MEMORY_MODEL"] = str(model)
        vaults.write(folder / ".agents" / "memory", lessons)
        self.memory("project", "bind")
        self.memory("commit")
        self.memory("search", "builds the index")

    def memory(self, *arguments: str) -> Spent:
        """Run a command in the project."""
        return self.python("-m", "vault_tools", *arguments, f"--pwd={self._project}", f"--slug={vaults.SLUG}")

    def hook(self, event: str, prompt: str = "") -> Spent:
        """Run a hook in a new conversation."""
        payload = {"cwd": str(self._project), "session_id": str(uuid.uuid4()), "prompt": prompt}
        return self.python("-m", "vault_tools", "hook", event, text=json.dumps(payload))

    def python(self, *arguments: str, text: str = "") -> Spent:
        """Run this version's Python with `text` as its input, and return the time that it took."""
        command = [str(self._python), "-P", *arguments]

        def run() -> None:
            done = subprocess.run(command, env=self._environment, input=text, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"`{' '.join(command)}` failed: {done.stderr}")

        return timing.measure(run)


def install_first_release(folder: Path) -> Path:
    """Install the first release from this repository's history, as it was locked. Return its Python."""
    checkouts.check_out_first_release(folder)
    # Its own `verify` builds its environment.
    build = "import runpy; runpy.run_path('verify/__main__.py')['build']()"
    subprocess.run([sys.executable, "-c", build], cwd=folder, check=True)
    return folder / ".venv" / "bin" / "python"


def compile_package(python: Path) -> None:
    """Compile a version's modules, as an install does."""
    program = "import compileall, vault_tools; compileall.compile_dir(vault_tools.__path__[0], quiet=1)"
    subprocess.run([python, "-P", "-c", program], check=True)
