import pytest

from vault_tools.vault.format import documents

CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n"


@pytest.mark.parametrize(
    ("path", "text", "withheld"),
    [
        ("global/a.md", f"Text.\n{CONFLICT}", True),
        ("README.md", CONFLICT.replace("\n", "\r\n"), True),
        ("handoffs/shop/a.md", f"---\n{CONFLICT}---\nText.", True),
        ("global/a.md", f"A conflict looks like this:\n```\n{CONFLICT}```\n", False),
        ("conversations/shop/a.md", f"## user\n\n{CONFLICT}", False),
    ],
)
def test_markers_withhold_a_file_unless_they_are_quoted(path, text, withheld):
    assert documents.parse(path, text.encode()).restricted == withheld


@pytest.mark.parametrize(
    ("path", "form"),
    [("global/a.md", "{}\n"), ("global/a.md", "Run:\n```\n{}\n```\n"), ("global/a.txt", "{}\n")],
)
def test_what_stash_pop_leaves_is_withheld_and_held_back(memory, vault, by_hand, git, path, form):
    by_hand(path, form.format("A walrus."))
    memory.commit()
    by_hand(path, form.format("A stashed walrus."))
    git(vault, "stash", "-q")
    by_hand(path, form.format("A newer walrus."))
    memory.commit()
    git(vault, "stash", "pop", check=False)
    assert memory.search("walrus").hits == []
    assert "<<<<<<<" not in memory.context("walrus").text
    [held] = memory.commit().held
    [problem] = memory.doctor().problems
    assert held.path == problem.path == path
    assert "conflict markers" in held.reason
    assert "<<<<<<<" not in git(vault, "log", "-p")

    by_hand(path, form.format("A newer walrus."))
    assert memory.commit().held == []
    assert git(vault, "status", "--short") == ""
