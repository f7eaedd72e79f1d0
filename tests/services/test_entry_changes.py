import pytest

from vault_tools import StaleError, UsageError

MANY = """# Lessons

## Tabs
- premise: Makefiles
- guidance: Indent with tabs.
- why: make insists.

## Ports
- premise: Local runs
- guidance: Use port 8080.
- why: 80 needs root.
"""


def revision(memory, path):
    return memory.read(path).files[0].revision


def test_a_change_needs_the_revision_that_was_seen(memory, lesson):
    written = memory.capture(**lesson)
    with pytest.raises(UsageError, match="--base"):
        memory.set(written.path, why="Other.")
    with pytest.raises(StaleError):
        memory.retire(written.path, base="0" * 40, reason="Old.")
    assert revision(memory, written.path) == written.revision


def test_a_command_aimed_at_a_section_spares_its_neighbours(memory, vault, by_hand):
    path = by_hand("projects/shop/many.md", MANY)
    [hit] = memory.search("8080").hits
    assert (hit.section, "tabs" in hit.text) == ("Ports", False)
    with pytest.raises(UsageError, match="several sections"):
        memory.retire(path, base=hit.revision, reason="Old.")
    changed = memory.set(f"{path}#Ports", base=hit.revision, guidance="Use port 9090.")
    assert (vault / path).read_text() == MANY.replace("8080", "9090")
    memory.retire(path, section="Tabs", base=changed.revision, reason="Old.")
    assert (vault / path).read_text() == "# Lessons\n\n" + MANY[MANY.index("## Ports") :].replace(
        "8080", "9090"
    )


@pytest.mark.parametrize("after", ["\nSee also: the runbook.\n", "\n---\n\nMy other notes.\n"])
def test_text_after_a_lesson_is_not_its_last_part(memory, vault, by_hand, after):
    lessons = "".join(f"**Premise:** p\n**Guidance:** {name}\n**Why:** w\n" for name in ("one", "two"))
    path = by_hand("global/a.md", lessons + after)
    changed = memory.set(path, section="two", base=revision(memory, path), why="First.\n\nSecond.")
    assert (vault / path).read_text().endswith(after)
    memory.retire(path, section="two", base=changed.revision, reason="Old.")
    assert (vault / path).read_text().split() == (lessons[: len(lessons) // 2] + after).split()
