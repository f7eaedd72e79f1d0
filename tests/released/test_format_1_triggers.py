"""What the release with triggers and teams stored must open whole in every later one. Weaken no test."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from vault_tools import Memory
from vault_tools.frontends.hooks import running
from vault_tools.vault import app_dirs

LESSON = "projects/shop/install-with-pnpm.md"


class Counts(NamedTuple):
    fired: int
    heeded: int
    overridden: int


@pytest.fixture
def sample(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1-triggers.zip"), tmp_path)
    return tmp_path


@pytest.fixture
def shop(sample, home):
    return shutil.copytree(sample / "shop", home / "shop")


@pytest.fixture
def stored(sample, vault, memory):
    for name, place in {
        "vault": vault,
        "config": app_dirs.config_home(),
        "state": app_dirs.state_home(),
    }.items():
        shutil.copytree(sample / name, place, dirs_exist_ok=True)
    return memory


def before_tool(folder, tool, **tool_input):
    payload = {"cwd": str(folder), "session_id": "later", "tool_name": tool, "tool_input": tool_input}
    return running.answer("before-tool", json.dumps(payload).encode(), {}, []) or ""


def test_every_entry_opens_and_nothing_is_rewritten(stored, vault, shop, git):
    def repositories():
        return [git(folder, "status", "--porcelain=v2", "--branch") for folder in (vault, shop)]

    before = repositories()
    files = stored.index().files
    kinds = "conversation decision fact handoff lesson note preference procedure run"
    assert {file.kind for file in files} == set(kinds.split())
    for file in files:
        root = shop if file.path.startswith(".agents/lessons/") else vault
        assert stored.read(file.path).files[0].text == (root / file.path).read_text(encoding="utf-8")
    assert stored.doctor().problems == []
    assert repositories() == before


def test_the_key_the_approval_and_the_receipt_hold(stored, vault):
    assert "seven turns" in stored.restricted_search("safe").hits[0].text
    assert [entry.check for entry in stored.run_checks().checks] == ["holds", "holds"]
    (receipt,) = vault.glob("records/receipts/*.json")
    assert stored.forget(verify=receipt.relative_to(vault).as_posix()).verified


def test_triggers_keep_their_counts_and_still_hold(stored, shop):
    def counts():
        (lesson,) = [entry for entry in stored.triggers().files if entry.path == LESSON]
        return {row.when: Counts(row.fired, row.heeded, row.overridden) for row in lesson.triggers}

    assert counts() == {
        "run:npm install|i|ci": Counts(fired=2, heeded=1, overridden=1),
        "error:ERR_PNPM_OUTDATED_LOCKFILE": Counts(fired=1, heeded=0, overridden=0),
    }
    assert '"deny"' in before_tool(shop, "Bash", command="npm ci")
    assert counts()["run:npm install|i|ci"] == Counts(fired=3, heeded=1, overridden=1)


def test_the_aim_candidate_is_accepted_with_its_batch(stored, shop):
    edit = {"file_path": str(shop / "migrations" / "1.sql"), "content": "select 1"}
    assert before_tool(shop, "Write", **edit) == ""
    stored.review_accept(batch="aim")
    assert "Migrations are generated." in before_tool(shop, "Write", **edit)
    assert "Migrations are generated." in stored.search("add a column").hits[0].text


def test_imported_rules_are_still_tied_to_their_file(stored, shop):
    again = stored.import_(str(shop / "CLAUDE.md"))
    assert again.added == 0
    assert again.updated == 0
    assert again.unchanged == 2
    assert "Run the linter" in stored.search("linter").hits[0].text
    assert stored.search("cents").hits == []
    assert any("integer cents" in candidate.text for candidate in stored.inbox().candidates)


def test_the_teams_lessons_stay_trusted_or_muted(stored, shop):
    team = stored.team_list()
    assert team.trusted
    assert {lesson.title.rstrip("."): lesson.state for lesson in team.lessons} == {
        "Never force a push": "in force",
        "Format with Biome": "muted",
        "Leave the vendored code alone": "in force",
    }
    assert "Never force a push." in before_tool(shop, "Bash", command="git push --force")
    assert before_tool(shop, "Bash", command="prettier .") == ""


def test_another_clone_is_known_by_its_remote_and_is_not_trusted(stored, shop, home):
    clone = shutil.copytree(shop, home / "clone")
    assert LESSON in before_tool(clone, "Bash", command="npm install")
    assert before_tool(clone, "Bash", command="git push --force") == ""
    assert not Memory(pwd=clone, slug="shop").team_list().trusted


def test_the_pack_keeps_its_triggers(sample, memory):
    memory.import_(str(sample / "shop.pack"), password="a sample passphrase")
    assert any("run:npm install|i|ci" in candidate.text for candidate in memory.inbox().candidates)
