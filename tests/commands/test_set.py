import pytest

from tests.entries import revision
from vault_tools import UsageError, VaultError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_set_changes_one_part_and_no_other_byte(memory, vault, by_hand, encoding):
    text = "---\r\ntitle:   Café # mine\r\n---\r\n**Premise:** p\r\n**Guidance:** old\r\n**Why:** w\r\n"
    path = by_hand("projects/shop/a.md", text.encode(encoding))
    memory.set(path, base=revision(memory, path), guidance="new")
    assert (vault / path).read_bytes() == text.replace("old", "new").encode(encoding)


def test_set_changes_fields_title_and_plain_text(memory):
    written = memory.remember("Old words.", tags=["a"], pinned=True)
    memory.set(written.id, base=written.revision, text="New words.", title="New", tags="", pinned=False)
    [file] = memory.read(written.path).files
    assert file.title == "New"
    assert file.text.endswith("source: api\n---\nNew words.\n")


def test_a_title_made_from_the_guidance_follows_it(memory):
    lesson = memory.capture(premise="p", guidance="Use node 18 for builds.", why="w")
    fact = memory.remember("Staging runs node 18.")
    memory.set(lesson.path, base=lesson.revision, guidance="Use node 20 for builds.")
    memory.set(fact.path, base=fact.revision, text="Staging runs node 20.")
    titles = [file.title for file in memory.index().files]
    assert titles == ["Staging runs node 20.", "Use node 20 for builds"]


def test_plain_text_cannot_replace_a_lesson(memory, lesson):
    written = memory.capture(**lesson)
    with pytest.raises(UsageError, match="--text"):
        memory.set(written.path, base=written.revision, text="Gone.")


def test_allowing_a_secret_never_commits_the_one_being_removed(memory, vault, git, by_hand):
    memory.remember("Start.")
    key = "AKIA" + "J7Q2MX4PLD5RT3WB"
    path = by_hand("global/key.md", key)
    with pytest.raises(VaultError, match="hand edit"):
        memory.set(path, base=revision(memory, path), text="Clean.", allow_secret=True)
    assert key not in git(vault, "log", "-p")
