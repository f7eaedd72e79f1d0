import json

import pytest

from vault_tools import Memory, VaultError

LESSON = {
    "kind": "lesson",
    "premise": "The tests hang.",
    "text": "Stop the old server first.",
    "why": "It holds the port.",
    "quote": "the old server holds the port",
}


def test_an_answer_becomes_candidates_of_this_project_once(memory, saved_chat):
    preference = {
        "kind": "preference",
        "key": "output:style",
        "text": "Be brief.",
        "quote": "I prefer short answers",
    }
    procedure = {
        "kind": "procedure",
        "title": "Free the port",
        "steps": ["Stop it."],
        "quote": "Stopping it fixed",
    }
    answer = {"candidates": [LESSON, preference, procedure]}
    assert len(memory.reflect_apply("chat", answer=answer).candidates) == 3
    assert memory.reflect_apply(saved_chat.path, answer=answer).candidates == []
    waiting = memory.inbox().candidates
    assert {candidate.kind for candidate in waiting} == {"lesson", "preference", "procedure"}
    for candidate in waiting:
        assert candidate.target.startswith("projects/shop/")
        assert candidate.evidence[1] == saved_chat.path


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"quote": "the new server holds the port"}, "does not occur"),
        ({"quote": "the"}, "too short"),
        ({"scope": "global"}, "cannot set 'scope'"),
        ({"check": "cmd:true"}, "cannot set 'check'"),
        ({"why": ""}, "needs why"),
        ({"text": ["a"]}, "not text"),
        ({"kind": "preference", "key": "../../x", "quote": "I prefer short answers"}, "key"),
        ({"kind": "preference", "key": "output:format", "quote": "You like tables best"}, "quote the person"),
    ],
)
def test_an_item_that_fails_a_check_is_skipped(memory, saved_chat, change, reason):
    with pytest.raises(VaultError, match=reason):
        memory.reflect_apply("chat", answer={"candidates": [LESSON | change]})
    result = memory.reflect_apply("chat", answer={"candidates": [LESSON | change, LESSON]})
    assert len(result.candidates) == 1
    assert reason in result.skipped[0].reason


def test_another_project_cannot_review_it(home, saved_chat):
    for name in ("chat", saved_chat.path):
        with pytest.raises(VaultError) as refused:
            Memory(pwd=home, slug="blog").reflect_apply(name, answer={"candidates": [LESSON]})
        assert refused.value.code == "not_found"


def test_packets_are_bounded_and_take_up_where_the_last_review_ended(memory, chat_turns):
    turns = [{"role": "user", "text": f"Turn {number} " + "x" * 300 * number} for number in range(10)]
    assert memory.checkpoint(conversation="c", idempotency_key="1", turns=turns).review_due
    seen = []
    while (packet := memory.reflect_prepare("c", budget=1_500)).turns:
        assert sum(len(turn.text) for turn in packet.turns) <= 1_500
        seen += [turn.text[:6] for turn in packet.turns]
        memory.reflect_apply("c", answer={"candidates": []})
    assert seen == [f"Turn {number}" for number in range(10)]
    assert not memory.checkpoint(conversation="c", idempotency_key="2", turns=chat_turns).review_due


def test_a_model_answers_under_the_same_checks(memory, saved_chat, llm):
    llm.script += ["Sorry.", json.dumps({"candidates": [LESSON, LESSON | {"quote": "words never said"}]})]
    with pytest.raises(VaultError, match="not a JSON object"):
        memory.reflect_run("chat")
    result = memory.reflect_run("chat")
    assert len(result.candidates) == 1
    assert len(result.skipped) == 1
    assert result.sent.characters == sum(len(message["content"]) for message in llm.requests[1]["messages"])


def test_with_no_model_the_rules_find_stated_preferences(cli, saved_chat, llm):
    result = cli("reflect", "run", "chat", "--no-llm", "--json").json
    assert [candidate["title"] for candidate in result["candidates"]] == ["output:style"]
    assert llm.requests == []


def test_a_quote_in_another_unicode_form_still_cites_its_file(memory):
    turns = [{"role": "user", "text": "The cafe\N{COMBINING ACUTE ACCENT} server holds the port."}]
    saved = memory.checkpoint(conversation="chat", idempotency_key="1", turns=turns)
    memory.reflect_apply("chat", answer={"candidates": [{**LESSON, "quote": "café server holds the port"}]})
    [candidate] = memory.inbox().candidates
    assert candidate.evidence[1] == saved.path
