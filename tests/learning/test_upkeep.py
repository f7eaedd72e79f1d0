import shutil

import frontmatter
import pytest

from vault_tools import Memory, VaultError
from vault_tools.learning import scratch_notes


def texts(result):
    return [note.text for note in result.notes]


def suggested(result):
    return [(its.action, its.path) for its in result.suggestions]


def test_a_window_is_bounded_and_seen_only_by_its_conversation(memory):
    for number in range(scratch_notes.WINDOW_NOTES + 5):
        memory.scratch(f"Note {number}", conversation="a")
    assert texts(memory.scratch(conversation="a")) == [f"Note {number}" for number in range(24, 4, -1)]
    assert texts(memory.scratch(conversation="b")) == texts(memory.scratch()) == []
    for letter in "xyz":
        memory.scratch(letter * 1_900, conversation="a")
    assert [text[0] for text in texts(memory.scratch(conversation="a"))] == ["z", "y"]


def test_a_projects_note_lasts_a_week(memory, home, days_pass):
    memory.scratch("Port 5433 is the test database.")
    days_pass(6.9)
    assert (len(memory.scratch().notes), Memory(pwd=home, slug="blog").scratch().notes) == (1, [])
    days_pass(0.2)
    assert memory.scratch().notes == []


def test_a_note_that_is_needed_again_and_again_is_proposed_once(memory):
    counts = [len(memory.scratch("Port 5433 is the test database.").candidates) for _ in range(6)]
    assert counts == [0, 0, 0, 1, 0, 0]


def test_a_note_that_keeps_answering_queries_is_proposed_by_curate(memory):
    memory.scratch("Port 5433 is the test database.")
    for query in ("database port", "database port", "release notes", "which port"):
        assert ("5433" in memory.context(query).text) == ("port" in query)
    assert memory.curate().candidates == []
    memory.context("test database")
    assert len(memory.curate().candidates) == 1


def test_a_line_cut_short_by_a_crash_is_passed_over(memory, home):
    memory.scratch("First.")
    with next(home.rglob("scratch.jsonl")).open("ab") as stream:
        stream.write(b'{"id": "x", "te\xe4')
    memory.scratch("Second.")
    assert texts(memory.scratch()) == ["Second.", "First."]


def test_a_procedure_is_reviewed_and_then_exported_as_a_skill(memory, home, accept_all):
    given = {
        "title": "Cut a release: C++",
        "premise": "A version is ready.",
        "steps": ["Run the tests.", "Tag it."],
    }
    proposed = memory.propose(**given)
    with pytest.raises(VaultError):
        memory.procedure_export(proposed.path, home / "skills")
    path = accept_all().path
    assert [hit.kind for hit in memory.search("release").hits] == ["procedure"]
    memory.procedure_export(path, home / "skills")
    [file] = (home / "skills").glob("*/SKILL.md")
    skill = frontmatter.load(file)
    assert (skill["name"], skill["description"]) == (
        file.parent.name,
        "Cut a release: C++. Use when: A version is ready.",
    )
    assert "1. Run the tests.\n2. Tag it." in skill.content
    file.write_text("Changed by hand.")
    with pytest.raises(VaultError, match="--force"):
        memory.procedure_export(path, home / "skills")


def test_expired_and_failing_entries_are_proposed_for_retirement_once(memory, lesson):
    expired = memory.remember("The sale is on.", valid_until="2020-01-01").path
    failing = memory.capture(**lesson, check="file:yarn.lock").path
    commit = memory.status().commit
    assert suggested(memory.curate(dry_run=True)) == [("retire", expired), ("retire", failing)]
    assert memory.status().commit == commit
    memory.review_reject(memory.curate().candidates[0].id)
    assert (suggested(memory.curate()), len(memory.inbox().candidates)) == ([], 1)


def test_near_duplicates_are_merged_without_losing_a_reason(memory, lesson, accept_all):
    memory.capture(**lesson)
    memory.capture(
        **lesson
        | {
            "title": "pnpm",
            "guidance": "Always run `pnpm install`, not `npm install`.",
            "why": "It is faster.",
        }
    )
    assert [action for action, _ in suggested(memory.curate())] == ["replace", "retire"]
    assert len(memory.read().files) == 2
    accept_all()
    [left] = memory.read().files
    assert (lesson["why"] in left.text, "It is faster." in left.text) == (True, True)


def test_unused_is_stale_at_30_days_and_retired_at_90_unless_pinned(memory, days_pass):
    path = memory.remember("The walrus eats at noon.").path
    memory.remember("Backups run at night.", pinned=True)
    seen = []
    for days in (29, 2, 58, 2):
        days_pass(days)
        result = memory.curate()
        seen.append(([its.path for its in result.stale], suggested(result)))
    assert seen == [([], []), ([path], []), ([path], []), ([path], [("retire", path)])]


def test_one_machine_does_not_retire_what_another_uses(memory, vault, home, shop, days_pass):
    memory.remember("The walrus eats at noon.")
    unused = memory.remember("Backups run at night.").path
    days_pass(80)
    commit = memory.status().commit
    assert (len(memory.search("walrus").hits), memory.status().commit) == (1, commit)
    memory.curate()
    shutil.copytree(vault, home / "elsewhere")
    days_pass(20)
    assert suggested(Memory(home / "elsewhere", shop, "shop").curate()) == [("retire", unused)]


def test_a_damaged_record_of_use_is_passed_over(memory, by_hand):
    by_hand("records/used/other.md", f"2026-99-99 {memory.remember('A fact.').id}\n")
    assert memory.curate().stale == []
