import json

import pytest

from vault_tools import Memory, NotFoundError, VaultError


@pytest.fixture
def job(home, git):
    folder = home / "work" / "api"
    folder.mkdir(parents=True)
    git(folder, "init", "-q")
    git(folder, "commit", "--allow-empty", "-qm", "Start")
    Memory().workspace_add("work", under=home / "work")
    return folder


def test_a_workspace_follows_its_repositories_into_their_worktrees(job, home, git, memory):
    git(job, "worktree", "add", "-q", home / "elsewhere")
    written = Memory(pwd=home / "elsewhere", slug="api").remember("A walrus at work.", global_=True)
    memory.remember("A walrus at home.", global_=True)
    assert written.workspace == "work"
    for reader, where in (
        (Memory(pwd=job, slug="api"), "work"),
        (memory, "home"),
        (Memory(workspace="work"), "work"),
    ):
        assert [hit.text.strip() for hit in reader.search("walrus", all=True).hits] == [
            f"A walrus at {where}."
        ]


def test_a_request_against_the_workspace_is_refused(job, home):
    waiting = Memory(pwd=job, slug="api").propose(text="An idea.")
    with pytest.raises(VaultError, match="belongs to the workspace work"):
        Memory(pwd=job, slug="api", workspace="personal").search("x")
    with pytest.raises(VaultError, match="is in the workspace work"):
        Memory(pwd=home, slug="api").remember("Leaked.")
    with pytest.raises(VaultError, match="no workspace"):
        Memory(workspace="wrok").search("x")
    with pytest.raises(NotFoundError):
        Memory().review_accept(waiting.id)


@pytest.mark.parametrize(("command", "text"), [("scratch", "A note."), ("observe", '{"tool":"rg"}')])
def test_a_note_does_not_start_a_project_that_another_workspace_has(job, home, command, text):
    Memory(pwd=job, slug="api").remember("A fact.")
    with pytest.raises(VaultError, match="is in the workspace work"):
        getattr(Memory(pwd=home, slug="api"), command)(text)
    assert Memory().project_list().projects == []


def test_an_explicit_vault_outranks_the_environment_and_the_binding(job, home, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_VAULT", str(home / "second"))
    assert (home / "second" / Memory(pwd=job, slug="api").remember("One.").path).exists()
    assert (home / "first" / Memory(home / "first", job, "api").remember("Two.").path).exists()


def test_a_workspace_that_the_chosen_vault_is_not_is_refused(memory, home, vault, cli, monkeypatch):
    candidate = memory.propose(text="Use pnpm.")
    memory.workspace_add("work", under=home / "work")
    monkeypatch.setenv("AGENT_MEMORY_VAULT", str(vault))
    task = {"type": "review.accept", "workspace": "work", "input": {"ids": [candidate.id]}}
    error = cli("task", "--task-json", json.dumps(task)).json["error"]
    assert error["code"] == "wrong_scope"
    assert "AGENT_MEMORY_VAULT" in error["hint"]
    assert (vault / candidate.path).exists()
    assert any("AGENT_MEMORY_VAULT" in note.message for note in memory.doctor().notes)
    assert cli("task", "--task-json", json.dumps(task | {"workspace": "personal"})).json["ok"]
