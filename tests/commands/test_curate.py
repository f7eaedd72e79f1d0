import os
import shutil
import time

from vault_tools import Memory


def suggested(result):
    return [(its.action, its.path) for its in result.suggestions]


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


def test_a_hand_edit_counts_as_use_but_a_new_time_on_the_same_bytes_does_not(memory, vault, days_pass):
    edited = vault / memory.remember("The walrus eats at noon.").path
    touched = memory.remember("Backups run at night.").path
    days_pass(40)
    edited.write_text(edited.read_text().replace("noon", "dusk"))
    for file in (edited, vault / touched):
        os.utime(file, (time.time(), time.time()))
    assert [its.path for its in memory.curate(dry_run=True).stale] == [touched]
