"""Rewording keeps the trailers that programs read."""

import pytest

from vault_tools.vault import commit_message


def decision(git, vault):
    """The message of the commit before the erasure's own."""
    return commit_message.parse(git(vault, "log", "-1", "--format=%B", "HEAD~"))


def test_a_trailer_is_not_about_a_topic(memory):
    memory.review_accept(memory.propose(text="Backups run every night.").id)
    assert memory.forget("review accept", all=True).also == []


@pytest.mark.parametrize("string", ["accept", "Review", "Source", "every night"])
def test_blanking_leaves_a_decision_a_decision(memory, vault, git, string):
    memory.review_accept(memory.propose(text=f"Backups run every night. We {string} that.").id)
    assert memory.forget(text=string, all=True, yes=True).receipt
    assert decision(git, vault).review == "accept"
    assert memory.review().captured == []


def test_a_message_that_goes_whole_keeps_its_decision(memory, vault, home, git, erase, traces):
    memory.review_accept(memory.propose(text="Ask zanzibarite first.").id)
    assert erase("zanzibarite").receipt
    message = decision(git, vault)
    assert (message.subject, message.source, message.review) == ("(erased)", "(erased)", "accept")
    assert traces(home, "zanzibarite") == []


def test_an_allowed_secret_stays_on_record(memory, vault, git):
    memory.remember(
        "Say yes or Allow-Secret to ghp_" + "Zq7Lm2Xc9Vb4Nd8Ks1Hf5Jg3Tr6Wy0PaUe2i", allow_secret=True
    )
    assert memory.forget(text="Allow-Secret", all=True, yes=True).receipt
    assert decision(git, vault).allows_secret
