import os

import pytest

from vault_tools import VaultError
from vault_tools.vault.format import documents

ADR = """# 7. Queue the emails

Date: 4 July 2017

## Status
Accepted

## Context
Checkout waits for SMTP.

## Considered Options
* Threads

## Decision Outcome
Use a queue.
"""


def counts(result):
    return result.added, result.updated, result.unchanged, len(result.skipped)


def test_notes_are_searched_but_are_not_guidance(memory, home, vault, git, source):
    note = "---\ntitle: Deploy: staging first\ncreated: 2020-02-02\n---\nSee [[Wombat care]].\n"
    source({"a/Deploy.md": note, ".obsidian/app.json": "{}", ".env": "A=1"})
    os.utime(source({"a/Wombat care.md": "袋熊每天凌晨吃草".encode("gbk")}), (1e9, 1e9))
    assert counts(memory.import_(home / "in", dry_run=True)) == (2, 0, 0, 1)
    assert not vault.exists()
    result = memory.import_(home / "in")
    deploy, wombat = (documents.load(vault, item.path) for item in result.items)
    assert (deploy.body, deploy.field("created")) == ("See [[Wombat care]].\n", "2020-02-02")
    assert (wombat.path, wombat.created) == ("imports/shop/in/a/Wombat care.md", 1e9)
    assert memory.search("袋熊").hits[0].path == wombat.path
    assert not memory.read().files
    assert counts(memory.import_(home / "in")) == (0, 0, 2, 1)
    assert counts(memory.import_((home / "in").rename(home / "moved"))) == (0, 0, 2, 1)
    assert (git(vault, "rev-parse", "HEAD"), git(vault, "status", "--short")) == (result.commit, "")


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("edit", [lambda text: text + "mine\n", lambda text: "mine\n"])
def test_a_hand_edit_is_never_overwritten(memory, vault, source, edit, is_committed):
    copy = vault / memory.import_(source({"n.md": "one\n"})).items[0].path
    its_id = documents.load(vault, "imports/shop/n.md").id
    assert counts(memory.import_(source({"n.md": "two\n"}))) == (0, 1, 0, 0)
    assert documents.load(vault, "imports/shop/n.md").id == its_id
    copy.write_text(edited := edit(copy.read_text()))
    if is_committed:
        memory.commit()
    assert counts(memory.import_(source({"n.md": "two\n"}))) == (0, 0, 1, 0)
    result = memory.import_(source({"n.md": "three\n"}))
    assert (counts(result), copy.read_text()) == ((0, 0, 0, 1), edited)
    assert "edited by hand" in result.skipped[0].reason


def test_what_was_moved_or_removed_stays_so(memory, home, vault, source):
    source({"a.md": "alpha\n", "b.md": "beta\n"})
    moved, removed = (item.path for item in memory.import_(home / "in").items)
    memory.move(moved, base=memory.read(moved).files[0].revision, to="shop")
    (vault / removed).unlink()
    assert counts(memory.import_(home / "in")) == (0, 0, 1, 1)
    memory.commit()
    assert counts(memory.import_(home / "in")) == (0, 0, 1, 1)
    assert [item.path for item in memory.import_(home / "in", again=True).items] == [removed]


def test_odd_files_are_named_and_odd_names_are_kept_apart(memory, home, source):
    source({"README.md": "1", "readme.md": "2", "a:b?.md": "3", "CON.md": "4", "open.md": "---\na: b\n\n5"})
    source(
        {"binary.md": b"\0\1\2" * 9, "empty.md": "", "mine.md": "---\nconfidentiality: restricted\n---\nx"}
    )
    os.mkfifo(home / "in/pipe.md")
    (home / "in/loop.md").symlink_to("loop.md")
    (home / "in/out.md").symlink_to(home / "shop/package.json")
    result = memory.import_(home / "in")
    names = ["README.md", "_CON.md", "a-b-.md", "open.md", "readme-2.md"]
    assert sorted(item.path.rpartition("/")[2] for item in result.items) == names
    skipped = sorted(skipped.item[5:-3] for skipped in result.skipped)
    assert skipped == ["binary", "empty", "loop", "mine", "out", "pipe"]


def test_personal_data_is_masked_where_the_vault_asks(memory, source, by_hand, everything):
    by_hand("vault.yaml", "format: 1\nmask: [email]\n")
    memory.import_(source({"n.md": "Write to someone@example.org\n"}))
    assert "write to [masked e-mail address]" in everything()


def test_a_decision_record_becomes_a_decision_and_a_change_a_new_one(memory, vault, source):
    [item] = memory.import_(source({"0007-queue.md": ADR})).items
    assert item.path == "logs/shop/2017-07-04-7-queue-the-emails.md"
    first = documents.load(vault, item.path)
    parts = {name: part.value for name, part in first.sections[0].parts.items()}
    assert parts == {"what": "Use a queue.", "why": "Checkout waits for SMTP.", "instead_of": "* Threads"}
    assert "## Status\nAccepted" in first.text
    assert memory.log_search("SMTP").hits[0].path == item.path

    file = source({"0007-queue.md": ADR.replace("Accepted", "Superseded")})
    [newer] = memory.import_(file).items
    assert (newer.status, documents.load(vault, newer.path).field("supersedes")) == ("updated", item.path)
    assert documents.load(vault, item.path) == first
    assert counts(memory.import_(file)) == (0, 0, 1, 0)


def test_the_format_can_be_forced(memory, source):
    assert memory.import_(source({"0007-queue.md": ADR}), format="notes").items[0].path.startswith("imports/")
    with pytest.raises(VaultError, match="not a transcript of codex"):
        memory.import_(source({"n.md": "Words"}), format="codex")
