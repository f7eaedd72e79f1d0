import time

import pytest

from vault_tools.local import stores
from vault_tools.triggers import counts
from vault_tools.vault.vault import Vault

WEEK = 7 * 24 * 60 * 60


@pytest.fixture
def fire(vault):
    def record(written, *outcomes, weeks_ago=0):
        events = [counts.new_event(outcome, written.path, written.id, "run:npm") for outcome in outcomes]
        dated = [event._replace(time=time.time() - weeks_ago * WEEK) for event in events]
        counts.record(str(stores.TRIGGER_COUNTS.path(Vault(vault, "personal"))), dated)

    return record


def capture(memory, subject):
    return memory.capture(
        title=subject, premise=f"{subject} exists.", guidance=f"Mind {subject}.", why="Cost."
    )


def test_holds_are_counted_by_week(memory, fire):
    lesson = capture(memory, "npm")
    fire(lesson, "held", "heeded", "held", "overridden", "told")
    fire(lesson, "held", weeks_ago=2)
    fire(lesson, "held", weeks_ago=20)
    weeks = memory.activity().weeks
    assert [week.held_calls for week in weeks] == [0, 0, 0, 0, 0, 1, 0, 2]
    assert weeks[-1].heeded == 1
    assert weeks[-1].overridden == 1
    assert weeks[-1].told == 1


def test_lessons_rank_by_the_mistakes_they_prevented(memory, fire):
    fire(capture(memory, "noisy"), *["held", "overridden"] * 5)
    fire(capture(memory, "helpful"), "held", "heeded")
    assert [use.title for use in memory.activity().used] == ["helpful", "noisy"]


def test_a_lookup_is_use_and_a_pack_is_not(memory):
    for subject in ("walrus", "packed"):
        capture(memory, subject)
    named = capture(memory, "named")
    assert len(memory.context().sources) == len(memory.read().files) == 3
    assert memory.activity().used == []
    memory.search("walrus")
    memory.read(named.path)
    report = memory.activity()
    assert {use.title for use in report.used} == {"walrus", "named"}
    assert [use.title for use in report.unused] == ["packed"]
