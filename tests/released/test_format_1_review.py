"""What format 1 recorded only in words: review decisions, allowed secrets, and what a candidate is for.

The bundle is a vault that the first release wrote. Like the other samples, it is never made again.
"""

from pathlib import Path

import pytest

from vault_tools import NotFoundError
from vault_tools.vault.format import candidates

BUNDLE = Path(__file__).with_name("format-1-review.bundle")


@pytest.fixture
def stored(home, vault, git, memory):
    git(home, "clone", "-q", str(BUNDLE), str(vault))
    git(vault, "remote", "remove", "origin")
    return memory


@pytest.fixture
def commits(stored, vault, git):
    """Each commit's id, by its subject."""
    lines = git(vault, "log", "--format=%s|%H").splitlines()
    return dict(line.split("|") for line in lines)


def waiting_titles(memory):
    return {candidate.title for candidate in memory.inbox().candidates}


def test_decisions_and_their_undoing_are_not_direct_changes(stored):
    assert [change.subject for change in stored.review().captured] == [
        "capture: pnpm",
        "capture: Install with pnpm",
        "remember: Builds need yarn",
        "remember: Sample key",
    ]


def test_a_decision_can_be_undone_and_an_undo_cannot(stored, commits, vault):
    stored.review_undo(commits["accept: Deploys are on Tuesday"])
    assert not (vault / "projects/shop/deploys-are-on-tuesday.md").exists()
    with pytest.raises(NotFoundError, match="not a review decision"):
        stored.review_undo(commits["undo accept: Lunch is at one"])


def test_an_allowed_secret_stays_allowed(stored, by_hand):
    assert stored.doctor().problems == []
    copy = by_hand("global/copy.md", stored.read("projects/shop/sample-key.md").files[0].text)
    assert [problem.path for problem in stored.doctor().problems] == [copy]


def test_digests_and_rejections_still_match(stored, vault):
    assert [candidate.is_as_proposed for candidate in candidates.waiting(vault)] == [True] * 5
    assert stored.propose(text="Lunch is at one!").path.startswith("records/rejected/")


def test_a_batch_is_accepted_by_its_id(stored):
    accepted = stored.review_accept(batch="gke81d0v2f")
    assert sorted(outcome.path for outcome in accepted.outcomes) == [
        "projects/shop/mock-nothing-but-the-clock.md",
        "projects/shop/run-pytest-before-each-commit.md",
    ]


def test_a_retirement_waits_until_its_premise_holds_again(stored, shop, vault, git):
    before = waiting_titles(stored)
    head = git(vault, "rev-parse", "HEAD")
    assert stored.review().commit == head
    (shop / "yarn.lock").touch()
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Use yarn")
    stored.review()
    assert before - waiting_titles(stored) == {"Retire: Builds need yarn"}


def test_sealing_an_entry_removes_the_merge_that_quotes_it(stored, vault):
    stored.restricted_seal("projects/shop/pnpm.md")
    assert [file for file in vault.rglob("*.md") if "zebra" in file.read_text()] == []
