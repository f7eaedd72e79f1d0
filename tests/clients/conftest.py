import os
import shutil
from pathlib import Path

import pytest

from vault_tools.commands.install import setup


@pytest.fixture(autouse=True)
def machine(home, tmp_path, monkeypatch):
    """A PATH with no client and no service manager on it, and no model to download."""
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("git", "sh", "bash"):
        (tools / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", os.pathsep.join([str(home / ".local/bin"), str(tools)]))
    monkeypatch.setenv("SHELL", "/bin/bash")
    monkeypatch.setenv("AGENT_MEMORY_MODEL", "none")
    return tools


@pytest.fixture
def run(cli, monkeypatch):
    """`memory` without the closing demonstration, which takes two more processes and has its own test."""
    monkeypatch.setattr(setup, "demonstrate", lambda session, python: "")
    return lambda *arguments: cli(*arguments, scoped=False)


@pytest.fixture
def put(home):
    def write(name, content):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return home / name

    return write


@pytest.fixture
def snapshot(home):
    """Every file, link and folder in HOME, but for the data that an uninstall keeps."""
    data = (
        ".agents/memory",
        ".agents/logs",
        ".agents/handoffs",
        ".cache",
        ".local/state",
        ".config/agent-memory",
    )

    def state(path):
        if path.is_symlink():
            return os.readlink(path)
        if path.is_file():
            return path.read_bytes(), path.stat().st_mode
        return None

    def take(everything=False):
        found = {path.relative_to(home).as_posix(): state(path) for path in Path(home).rglob("*")}
        skipped = (".agents", ".local", ".config")
        return {n: s for n, s in found.items() if everything or not (n.startswith(data) or n in skipped)}

    return take
