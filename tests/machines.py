"""Fixtures for several machines that share a remote, which the tests of sync and of erasure both use."""

import pytest

from vault_tools import Memory
from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import AT_A_TERMINAL, Caller, Scope


@pytest.fixture
def remote(tmp_path, git):
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def machine(tmp_path, remote, git, monkeypatch):
    """Makes a machine with a HOME of its own. Its methods are `Memory`'s, for the project `shop`."""

    class Machine:
        def __init__(self, name, connected=True):
            self.home = tmp_path / name
            self.vault = self.home / ".agents" / "memory"
            (self.home / "shop").mkdir(parents=True)
            if connected:
                self.sync(remote=remote)

        def __getattr__(self, name):
            monkeypatch.setenv("HOME", str(self.home))
            return getattr(Memory(pwd=self.home / "shop", slug="shop"), name)

        def sync_at_terminal(self):
            monkeypatch.setenv("HOME", str(self.home))
            return dispatch("sync", {}, Scope(), Caller("cli", "manual", confirmed=AT_A_TERMINAL))

        def git(self, *arguments, **options):
            return git(self.vault, *arguments, **options)

        def write(self, path, text):
            (self.vault / path).parent.mkdir(parents=True, exist_ok=True)
            (self.vault / path).write_text(text, encoding="utf-8")

        def text(self):
            return "\n".join(file.read_text(encoding="utf-8") for file in sorted(self.vault.rglob("*.md")))

        def erase(self, request):
            return self.forget(request, all=True, yes=True, plan=self.forget(request, all=True).plan)

    return Machine
