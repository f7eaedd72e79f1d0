import sys

import pytest

from vault_tools import NotFoundError, StaleError, UsageError, VaultError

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


def test_a_moved_section_keeps_its_audience(memory, vault, by_hand):
    path = by_hand("projects/shop/many.md", f"---\nconfidentiality: internal\n---\n{MANY}")
    moved = memory.move(path, section="Tabs", base=revision(memory, path), global_=True)
    assert moved.path == "global/tabs.md"
    assert "confidentiality: internal" in (vault / moved.path).read_text()
    assert [hit.path for hit in memory.search("tabs", "8080").hits] in (
        [moved.path, path],
        [path, moved.path],
    )


def test_move_is_one_commit_and_history_follows(memory, vault, git, lesson):
    written = memory.capture(**lesson)
    moved = memory.move(written.path, base=written.revision, to="blog")
    assert git(vault, "show", "--name-status", "--format=").split() == ["R100", written.path, moved.path]
    assert [version.path for version in memory.history(moved.path, all=True).versions] == [
        written.path,
        moved.path,
    ]
    assert memory.search("pnpm").hits == memory.index(retired=True).files == []


def test_history_diff_and_rollback(memory, vault, git, lesson):
    first = memory.capture(**lesson)
    second = memory.set(first.path, base=first.revision, guidance="Run yarn.", reason="We switched.")
    assert [(v.version, v.commit, v.reason) for v in memory.history(first.id).versions] == [
        (1, first.commit, ""),
        (2, second.commit, "We switched."),
    ]
    assert "+Run yarn." in memory.diff(first.path, 1, second.commit[:8]).diff.splitlines()
    back = memory.rollback(first.path, 1)
    assert (back.revision, git(vault, "rev-parse", "HEAD~")) == (first.revision, second.commit)
    with pytest.raises(NotFoundError, match="version 9"):
        memory.rollback(first.path, 9)


def test_a_retired_entry_is_listed_and_restored(memory, lesson):
    written = memory.capture(**lesson)
    memory.retire(written.path, base=written.revision, reason="Not any more.")
    assert memory.search("pnpm").hits == []
    assert [file.path for file in memory.index(retired=True).files] == [written.path]
    assert memory.rollback(written.id, 1).revision == written.revision
    assert memory.index(retired=True).files == []


def test_history_includes_commits_made_with_plain_git(memory, vault, git, by_hand):
    path = memory.remember("First.").path
    by_hand(path, "Second.")
    git(vault, "commit", "-qam", "Reword")
    assert [version.subject for version in memory.history(path).versions] == ["remember: First", "Reword"]


def use_editor(monkeypatch, tmp_path, replacing, by):
    script = tmp_path / "editor.py"
    script.write_text(
        "import pathlib, sys; f = pathlib.Path(sys.argv[1])\n"
        f"f.write_text(f.read_text().replace({replacing!r}, {by!r}))"
    )
    monkeypatch.setenv("VISUAL", f"'{sys.executable}' '{script}'")


def test_edit_saves_what_the_editor_left(memory, lesson, monkeypatch, tmp_path):
    written = memory.capture(**lesson)
    use_editor(monkeypatch, tmp_path, "CI failed", "the build broke")
    memory.edit(written.id)
    assert "the build broke" in memory.read(written.path, at=2).files[0].text


def test_commit_records_hand_edits_and_holds_back_the_forbidden(memory, vault, git, by_hand):
    decision = memory.log_write(title="T", what="a", why="b", instead_of="c").path
    gone = memory.remember("Soon gone.").path
    (vault / gone).unlink()
    held = [
        by_hand("global/key.md", "AKIA" + "J7Q2MX4PLD5RT3WB"),
        by_hand("global/private.md", "---\nconfidentiality: restricted\n---\nx"),
        by_hand(decision, "Rewritten."),
    ]
    by_hand(".obsidian/workspace.md", "x")
    fine = by_hand("global/fine.md", "Fine.")
    result = memory.commit()
    assert (result.paths, [item.path for item in result.held], result.exit_code) == ([fine, gone], held, 1)
    assert sorted(line[3:] for line in git(vault, "status", "-s").splitlines()) == held
    assert sorted(problem.path for problem in memory.doctor().problems) == held


def test_decisions_only_ever_grow(memory):
    decision = {"title": "Use Postgres", "what": "Postgres.", "why": "JSON columns.", "instead_of": "MySQL."}
    first, second = memory.log_write(**decision), memory.log_write(**decision)
    assert second.path == first.path.replace(".md", "-2.md")
    assert (len(memory.log_search("mysql").hits), memory.search("mysql").hits) == (2, [])
    with pytest.raises(VaultError, match="may not change"):
        memory.retire(first.path, base=first.revision, reason="No.")
    with pytest.raises(UsageError, match="--instead-of"):
        memory.log_write(**{**decision, "instead_of": ""})


@pytest.mark.parametrize("after", ["\nSee also: the runbook.\n", "\n---\n\nMy other notes.\n"])
def test_text_after_a_lesson_is_not_its_last_part(memory, vault, by_hand, after):
    lessons = "".join(f"**Premise:** p\n**Guidance:** {name}\n**Why:** w\n" for name in ("one", "two"))
    path = by_hand("global/a.md", lessons + after)
    changed = memory.set(path, section="two", base=revision(memory, path), why="First.\n\nSecond.")
    assert (vault / path).read_text().endswith(after)
    memory.retire(path, section="two", base=changed.revision, reason="Old.")
    assert (vault / path).read_text().split() == (lessons[: len(lessons) // 2] + after).split()


def test_a_lessons_example_moves_with_it(memory, vault, by_hand):
    text = MANY.replace("## Ports", "### Example\nall: build\n\n## Ports")
    path = by_hand("projects/shop/many.md", f"---\npinned: true\n---\n{text}")
    moved = memory.move(path, section="Tabs", base=revision(memory, path), global_=True)
    assert ["all: build" in (vault / name).read_text() for name in (moved.path, path)] == [True, False]
    assert memory.read().files[1].path == moved.path


def test_a_title_made_from_the_guidance_follows_it(memory):
    lesson = memory.capture(premise="p", guidance="Use node 18 for builds.", why="w")
    fact = memory.remember("Staging runs node 18.")
    memory.set(lesson.path, base=lesson.revision, guidance="Use node 20 for builds.")
    memory.set(fact.path, base=fact.revision, text="Staging runs node 20.")
    titles = [file.title for file in memory.index().files]
    assert titles == ["Staging runs node 20.", "Use node 20 for builds"]


def test_text_does_not_wipe_a_lesson(memory, lesson):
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
