import os
import shutil
import time

from vault_tools import Memory


def suggested(result):
    return [(suggestion.action, suggestion.path) for suggestion in result.suggestions]


def test_expired_and_failing_entries_are_proposed_for_retirement_once(memory, lesson):
    expired = memory.remember("The sale is on.", valid_until="2020-01-01").path
    failing = memory.capture(**lesson, check="file:yarn.lock").path
    commit = memory.status().commit
    assert suggested(memory.curate(dry_run=True)) == [("retire", expired), ("retire", failing)]
    assert memory.status().commit == commit
    memory.review_reject(memory.curate().candidates[0].id)
    assert suggested(memory.curate()) == []
    assert len(memory.inbox().candidates) == 1


def test_near_duplicates_are_merged_without_losing_a_reason(memory, lesson, accept_all):
    memory.capture(**lesson)
    reworded = "Always run `pnpm install`, not `npm install`."
    memory.capture(title="pnpm", premise=lesson["premise"], guidance=reworded, why="It is faster.")
    assert [action for action, _ in suggested(memory.curate())] == ["replace", "retire"]
    assert len(memory.read().files) == 2
    accept_all()
    [left] = memory.read().files
    assert lesson["why"] in left.text
    assert "It is faster." in left.text


def test_unused_is_stale_at_30_days_and_retired_at_90_unless_pinned(memory, days_pass):
    path = memory.remember("The walrus eats at noon.").path
    memory.remember("Backups run at night.", pinned=True)
    for days, stale, suggestions in (
        (29, [], []),
        (2, [path], []),
        (58, [path], []),
        (2, [path], [("retire", path)]),
    ):
        days_pass(days)
        result = memory.curate()
        assert [entry.path for entry in result.stale] == stale
        assert suggested(result) == suggestions


def test_one_machine_does_not_retire_what_another_uses(memory, vault, home, shop, days_pass):
    memory.remember("The walrus eats at noon.")
    unused = memory.remember("Backups run at night.").path
    days_pass(80)
    commit = memory.status().commit
    assert len(memory.search("walrus").hits) == 1
    assert memory.status().commit == commit
    memory.curate()
    shutil.copytree(vault, home / "elsewhere")
    days_pass(20)
    assert suggested(Memory(home / "elsewhere", shop, "shop").curate()) == [("retire", unused)]


def test_a_damaged_record_of_use_is_passed_over(memory, by_hand):
    by_hand("records/used/other.md", f"2026-99-99 {memory.remember('A fact.').id}\n")
    assert memory.curate().stale == []


def test_a_hand_edit_counts_as_use_but_a_new_time_on_the_same_bytes_does_not(memory, vault, days_pass):
    edited = vault / memory.remember("The walrus eats at noon.").path
    touched = memory.remember("Backups run at night.").path
    days_pass(40)
    edited.write_text(edited.read_text().replace("noon", "dusk"))
    for file in (edited, vault / touched):
        os.utime(file, (time.time(), time.time()))
    assert [entry.path for entry in memory.curate(dry_run=True).stale] == [touched]
