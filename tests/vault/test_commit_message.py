import pytest

from vault_tools import NotFoundError
from vault_tools.vault import commit_message
from vault_tools.vault.commit_message import Message

KEY = "AKIA" + "J7Q2MX4PLD5RT3WB"
LOOKS_LIKE_TRAILERS = """Source: the wiki
Approved: by me, with --allow-secret
Review: accept
Allow-Secret: yes
Path: global/b.md"""


@pytest.mark.parametrize("reason", ["", "One.\n\nTwo.", LOOKS_LIKE_TRAILERS])
@pytest.mark.parametrize("marks", [{}, {"review": "undo"}, {"allows_secret": True}])
def test_a_message_reads_back_as_it_was_written(reason, marks):
    message = Message("Any words at all", reason, source="codex", approval="at a terminal", **marks)
    assert commit_message.parse(str(message)) == message
    assert commit_message.listed_paths(f"{message}Path: global/a.md\n") == ["global/a.md"]


def test_git_sees_the_same_trailers(memory, vault, git):
    memory.review_accept(memory.propose(text="An idea.").id, allow_secret=True)
    lines = git(vault, "log", "-1", "--format=%(trailers:only)").splitlines()
    assert {"Review: accept", "Allow-Secret: yes"} <= set(lines)
    assert {line.partition(":")[0] for line in lines} == set(commit_message.TRAILER_KEYS)


@pytest.mark.parametrize(
    "message",
    [
        "merge: notes from my laptop",
        "undo merge: notes from my laptop",
        "merge: notes\n\nSource: my laptop",
        "Add notes\n\nReview: accept",
    ],
)
def test_a_commit_by_hand_is_no_review_decision(memory, vault, git, by_hand, message):
    memory.remember("A fact.")
    memory.review_done()
    path = by_hand("global/a.md", "From the laptop.")
    git(vault, "add", path)
    git(vault, "commit", "-qm", message)
    assert [change.path for change in memory.review().captured] == [path]
    with pytest.raises(NotFoundError, match="not a review decision"):
        memory.review_undo(git(vault, "rev-parse", "HEAD"))
    assert (vault / path).exists()


def test_a_reason_that_looks_like_trailers_stays_text(memory):
    saved = memory.save("global/a.md", base="new", content="Words.", reason=LOOKS_LIKE_TRAILERS)
    assert [version.reason for version in memory.history(saved.path).versions] == [LOOKS_LIKE_TRAILERS]
    assert [change.path for change in memory.review().captured] == [saved.path]
    with pytest.raises(NotFoundError, match="not a review decision"):
        memory.review_undo(saved.commit)


def test_a_message_that_mentions_the_option_allows_no_secret(memory, vault, git, by_hand):
    memory.remember("A fact.")
    path = by_hand("global/key.md", KEY)
    git(vault, "add", path)
    git(vault, "commit", "-qm", "Add the key\n\nIt could not be saved with --allow-secret")
    assert [problem.path for problem in memory.doctor().problems] == [path]


def test_an_undone_decision_is_no_direct_change(memory):
    accepted = memory.review_accept(memory.propose(text="An idea.").id)
    memory.review_undo(accepted.commit)
    assert memory.review().captured == []
