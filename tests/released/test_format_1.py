"""What the first release stored must open whole in every later one. Add to these tests; weaken none."""

import shutil
import time
from pathlib import Path

import pytest

from vault_tools import Memory, VaultError
from vault_tools.text import dates
from vault_tools.vault.vault import FORMAT, Vault

LESSON = "projects/shop/install-with-pnpm.md"
GUIDANCE = "Run `pnpm install`.\n---\n## Why\nis part of the guidance."


@pytest.fixture
def sample(home):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), home / "sample")
    return home / "sample"


@pytest.fixture
def stored(sample, vault, memory):
    places = Vault(vault, "personal")
    for name, place in {"vault": vault, "config": places.config, "state": places.state}.items():
        shutil.copytree(sample / name, place)
    return memory


def test_every_entry_opens_and_nothing_is_rewritten(stored, vault, git):
    head = git(vault, "rev-parse", "HEAD")
    files = stored.index().files
    kinds = "conversation decision fact handoff lesson note preference procedure run"
    assert sorted(file.kind for file in files) == kinds.split()
    for file in files:
        assert stored.read(file.path).files[0].text == (vault / file.path).read_text(encoding="utf-8")
    assert stored.doctor().problems == []
    assert git(vault, "rev-parse", "HEAD") == head
    assert git(vault, "status", "--porcelain") == ""


def test_fields_keep_their_meaning(stored):
    (hit,) = stored.search("安装依赖").hits
    assert hit.path == LESSON
    assert hit.check == "holds"
    assert GUIDANCE in hit.text
    assert [file.path for file in stored.index(tags="js").files] == [LESSON]
    assert "Answer briefly." in stored.read("output:style").files[0].text
    assert len(stored.search("freeze", as_of="2020-01-15").hits) == 1
    assert stored.search("freeze", as_of="2020-03-01").hits == []
    assert stored.search("safe", "turns").hits == []
    assert "seven turns" in stored.restricted_search("safe").hits[0].text
    assert "JSONB" in stored.log_search("postgres").hits[0].text
    assert "half done" in stored.handoff_read().files[0].text


def test_old_versions_can_be_read_and_restored_and_the_receipt_verifies(stored, vault):
    assert "npm broke CI." in stored.read(LESSON, at="1").files[0].text
    (retired,) = stored.index(retired=True).files
    assert "Deploy by hand." in stored.read(stored.rollback(retired.path, "1").path).files[0].text
    (receipt,) = vault.glob("records/receipts/*.json")
    assert stored.forget(verify=receipt.relative_to(vault).as_posix()).verified


def test_the_inbox_checkpoints_imports_and_checks_keep_their_state(stored, sample, home, vault, git):
    (candidate,) = stored.inbox().candidates
    assert stored.review_accept(candidate.id).status == "active"
    assert stored.propose(text="Indent with nine spaces.").status == "duplicate"
    turns = [{"role": "user", "text": "Ship it."}]
    assert stored.checkpoint(conversation="chat", idempotency_key="1", turns=turns).status == "duplicate"
    assert stored.import_(shutil.move(sample / "notes", home)).unchanged == 1
    assert [entry.check for entry in stored.run_checks().checks] == ["holds", "holds"]
    git(vault, "fsck", "--strict")


def test_short_lived_notes_are_read_while_they_last(stored, vault, git, monkeypatch):
    written = dates.parse(git(vault, "log", "-1", "--format=%cI"))
    monkeypatch.setattr(time, "time", lambda: written + 60)
    assert [note.text for note in stored.scratch().notes] == ["Try the smaller image."]


def test_the_pack_opens(sample, memory):
    assert memory.import_(str(sample / "shop.pack"), password="a sample passphrase").added == 4
    assert any(GUIDANCE in candidate.text for candidate in memory.inbox().candidates)


def test_a_newer_format_is_refused_and_left_alone(stored, vault, git):
    (vault / "vault.yaml").write_text(f"format: {FORMAT + 1}\n")
    for attempt in (Memory().status, stored.read, lambda: stored.remember("New.")):
        with pytest.raises(VaultError, match=f"has format {FORMAT + 1}") as refused:
            attempt()
        assert "Update" in refused.value.hint
    assert git(vault, "status", "--porcelain") == " M vault.yaml"
