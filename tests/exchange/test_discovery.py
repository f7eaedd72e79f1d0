import json
from pathlib import Path

import pytest

from vault_tools.commands.dispatch import dispatch
from vault_tools.commands.install import first_import
from vault_tools.commands.table import COMMANDS
from vault_tools.core.caller import AT_A_TERMINAL, Caller, Scope
from vault_tools.core.session import open_session

RULES = "This is the shop.\n\n## Git\n- Keep commits small.\n"
SOURCES = {
    "AGENTS.md": RULES,
    ".cursorrules": "- Mind the walrus.\n",
    ".clinerules/style.md": "- Write short subjects.\n",
    ".github/instructions/go.instructions.md": "- Wrap every error.\n",
    ".claude/memory/port.md": "The port is 5433.\n",
    ".serena/memories/overview.md": "# Overview\n",
    "memory-bank/progress.md": "# Progress\n",
}
NOT_SOURCES = {
    "CLAUDE.md": RULES,
    "GEMINI.md": "@AGENTS.md\n",
    "docs/gemini.md": "- Set the API key first.\n",
    "other/.git": "gitdir: elsewhere\n",
    "other/AGENTS.md": "- Use another project's rules.\n",
}


def person_who_answers(answer):
    return Caller("cli", "manual", confirmed=AT_A_TERMINAL, ask=lambda question, hidden: answer)


def test_each_real_source_is_found_once_and_all_come_in_one_commit(memory, shop, vault, git, write_in_shop):
    write_in_shop(SOURCES | NOT_SOURCES)
    listed = memory.import_(discover=True)
    found = [Path(find.path).relative_to(shop).as_posix() for find in listed.found]
    assert sorted(found) == sorted(name.rpartition("/")[0] or name for name in SOURCES)
    assert "--discover --yes" in listed.command
    assert not vault.exists()

    result = memory.import_(discover=True, yes=True)
    assert (result.added, result.skipped) == (8, [])
    assert git(vault, "log", "--format=%s").count("import:") == 1
    memory.review_accept(batch=result.batch)
    assert memory.status().entries == {"fact": 5, "note": 3}
    assert memory.status().drifted == []


def test_chats_of_a_sibling_worktree_are_the_projects(memory, home, shop, git):
    git(shop, "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", str(home / "fix"))
    message = {"role": "user", "content": "Which port?"}
    record = {"type": "user", "sessionId": "s1", "uuid": "u1", "cwd": str(home / "fix"), "message": message}
    transcript = home / ".claude/projects/-fix/s1.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(json.dumps(record) + "\n")
    assert memory.import_(discover=True, yes=True).added == 1


@pytest.mark.parametrize(("answer", "waiting"), [("y", 1), ("", 0)])
def test_a_person_is_asked_and_needs_to_name_no_project(memory, shop, monkeypatch, answer, waiting):
    (shop / "AGENTS.md").write_text(RULES)
    monkeypatch.chdir(shop)
    dispatch("import", {"discover": True}, Scope(), person_who_answers(answer))
    assert len(memory.inbox().candidates) == waiting


@pytest.mark.parametrize(("may_ask", "next_step"), [(True, "accept --batch"), (False, "--discover --yes")])
def test_the_installer_offers_the_same_but_imports_nothing_unasked(
    memory, shop, monkeypatch, may_ask, next_step
):
    (shop / "AGENTS.md").write_text(RULES)
    monkeypatch.chdir(shop)
    session = open_session(COMMANDS["install"], Scope(), person_who_answers("y"))
    [to_do] = first_import.offer(session, may_ask)
    assert next_step in to_do
    assert bool(memory.inbox().candidates) == may_ask
