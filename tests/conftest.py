import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import pygit2
import pytest
from filelock import FileLock

from vault_tools import Memory
from vault_tools.frontends.cli.entry_point import main

pytest_plugins = ["tests.learning_fixtures"]

MODEL_CACHE = (Path(__file__).parents[1] / ".venv" / "test-models").resolve()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test runs in an empty HOME, on keywords alone unless it asks for the model."""
    folder = tmp_path_factory.mktemp("home")
    ours = ("XDG_", "GIT_", "AGENT_MEMORY_", "PYTHONDONTWRITEBYTECODE")
    clients = ("CLAUDE", "CODEX_", "GROK_", "COPILOT_", "GEMINI_", "OPENCODE_")
    for name in [name for name in os.environ if name.startswith(ours + clients)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder / "AppData"))
    # libgit2 reads HOME once, when it is loaded.
    pygit2.settings.search_path[pygit2.enums.ConfigLevel.GLOBAL] = str(folder)
    pygit2.settings.search_path[pygit2.enums.ConfigLevel.XDG] = str(folder / ".config" / "git")
    return folder


@pytest.fixture(scope="session")
def model():
    """The folder of the real default model, fetched once for each checkout."""
    from vault_tools.models.store import ModelStore

    MODEL_CACHE.mkdir(parents=True, exist_ok=True)
    store = ModelStore(MODEL_CACHE)
    with FileLock(MODEL_CACHE / "tests.lock"):
        if store.embedder(None) is None:
            store.fetch(None, lambda label, done, total: None)
    return Path(store.describe(None).folder)


@pytest.fixture
def vault(home):
    """Where the default vault is, or will be after the first write."""
    return home / ".agents" / "memory"


@pytest.fixture
def git():
    """Runs the real `git` in a folder, as a person with an identity would."""

    def run(folder, *arguments, check=True):
        identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"]
        command = ["git", "-C", str(folder), *identity, "-c", "core.quotePath=false", *arguments]
        return subprocess.run(command, check=check, capture_output=True, encoding="utf-8").stdout.rstrip("\n")

    return run


@pytest.fixture
def shop(home, git):
    """A project's repository with one commit."""
    folder = home / "shop"
    folder.mkdir()
    (folder / "package.json").write_text('{"packageManager": "pnpm@9"}\n')
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    return folder


@pytest.fixture
def memory(shop):
    return Memory(pwd=shop, slug="shop")


@pytest.fixture
def lesson():
    return {
        "title": "Install with pnpm",
        "premise": "The repository pins pnpm in package.json.",
        "guidance": "Run `pnpm install`, never `npm install`.",
        "why": "npm wrote a second lock file and CI failed.",
    }


@pytest.fixture
def by_hand(vault):
    """Writes a file into the vault as an editor would."""

    def write(path, content):
        (vault / path).parent.mkdir(parents=True, exist_ok=True)
        (vault / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(shop, capsys):
    """Runs the command line in this process, for the project `shop` unless `scoped` is false."""

    def run(*arguments, scoped=True):
        scope = ["--pwd", str(shop), "--slug", "shop"] if scoped else []
        end = arguments.index("--") if "--" in arguments else len(arguments)
        code = main([*map(str, arguments[:end]), *scope, *arguments[end:]])
        return Ran(code, *capsys.readouterr())

    return run
