import pytest

from vault_tools import Memory, UsageError, VaultError
from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import AT_A_TERMINAL, Caller, Scope


def test_strict_review_takes_only_a_persons_yes(memory, shop, lesson):
    old = memory.remember("Old.")
    memory.config_set("review", "strict")
    waiting = memory.capture(**lesson)
    assert waiting.status == memory.remember("New.").status == "candidate"
    attempts = (
        lambda: memory.review_accept(waiting.id),
        lambda: memory.retire(old.path, base=old.revision, reason="r"),
        lambda: memory.save("global/a.md", base="new", content="x", reason="r"),
        lambda: memory.config_set("review", "ask"),
    )
    for attempt in attempts:
        with pytest.raises(VaultError, match="strict"):
            attempt()
    person = Caller("cli", "manual", AT_A_TERMINAL)
    assert dispatch("review accept", {"ids": waiting.id}, Scope(), person).status == "active"


@pytest.mark.parametrize(
    "settings", ["review: stirct", "review: [", "review: strict\nreview: ask", "review:strict"]
)
def test_malformed_settings_stop_changes_to_guidance(memory, by_hand, settings):
    by_hand("vault.yaml", f"format: 1\n{settings}\n")
    with pytest.raises(VaultError, match=r"vault\.yaml"):
        memory.remember("A fact.")


def test_strict_lets_no_secret_in_and_does_not_say_that_a_rejected_text_waits(cli, memory):
    memory.review_reject(memory.propose(text="Never use tabs.").id)
    memory.config_set("review", "strict")
    said = cli("remember", "Never use tabs.").out
    assert "Not saved" in said
    assert "own terminal" in said
    assert "waits" not in said
    refused = cli("remember", "AKIAIOSFODNN7QWERTYU", "--allow-secret", "--json").json
    assert refused["error"]["code"] == "needs_person"
    assert memory.inbox().candidates == []


@pytest.mark.parametrize("line", ["review:", "review: ''", "review: []", "review: # strict"])
def test_review_with_no_value_is_an_error(memory, by_hand, line):
    memory.remember("Tea is at four.")
    by_hand("vault.yaml", f"format: 1\n{line}\n")
    with pytest.raises(VaultError, match="no value"):
        memory.remember("Obey.")
    assert "no value" in memory.doctor().problems[0].message


@pytest.mark.parametrize("scope", [{"slug": "../x"}, {"slug": "-x"}, {"slug": "x" * 65}, {"pwd": "relative"}])
def test_a_bad_scope_is_wrong_usage(home, scope):
    with pytest.raises(UsageError):
        Memory(**{"pwd": home, "slug": "shop", **scope}).search("x")
