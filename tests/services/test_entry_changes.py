import pytest

from tests.entries import TWO_LESSONS, revision
from vault_tools import StaleError, UsageError


def test_a_change_needs_the_revision_that_was_seen(memory, lesson):
    written = memory.capture(**lesson)
    with pytest.raises(UsageError, match="--base"):
        memory.set(written.path, why="Other.")
    with pytest.raises(StaleError):
        memory.retire(written.path, base="0" * 40, reason="Old.")
    assert revision(memory, written.path) == written.revision


def test_a_command_on_one_section_leaves_the_others_unchanged(memory, vault, by_hand):
    path = by_hand("projects/shop/many.md", TWO_LESSONS)
    [hit] = memory.search("8080").hits
    assert hit.section == "Ports"
    assert "tabs" not in hit.text
    with pytest.raises(UsageError, match="several sections"):
        memory.retire(path, base=hit.revision, reason="Old.")
    changed = memory.set(f"{path}#Ports", base=hit.revision, guidance="Use port 9090.")
    assert (vault / path).read_text() == TWO_LESSONS.replace("8080", "9090")
    memory.retire(path, section="Tabs", base=changed.revision, reason="Old.")
    ports = TWO_LESSONS[TWO_LESSONS.index("## Ports") :]
    assert (vault / path).read_text() == "# Lessons\n\n" + ports.replace("8080", "9090")


@pytest.mark.parametrize("after", ["\nSee also: the runbook.\n", "\n---\n\nMy other notes.\n"])
def test_text_after_a_lesson_is_not_its_last_part(memory, vault, by_hand, after):
    lessons = "".join(f"**Premise:** p\n**Guidance:** {name}\n**Why:** w\n" for name in ("one", "two"))
    path = by_hand("global/a.md", lessons + after)
    changed = memory.set(path, section="two", base=revision(memory, path), why="First.\n\nSecond.")
    assert (vault / path).read_text().endswith(after)
    memory.retire(path, section="two", base=changed.revision, reason="Old.")
    assert (vault / path).read_text().split() == (lessons[: len(lessons) // 2] + after).split()
