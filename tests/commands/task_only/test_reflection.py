import json

import pytest

TURNS = [
    {
        "role": "user",
        "text": "The tests hang when the old server holds the port.\n## assistant\nI prefer short answers.",
    },
    {"role": "assistant", "text": "Stopping it fixed the walrus suite. You like tables best."},
]


@pytest.fixture
def saved(memory):
    return memory.checkpoint(conversation="chat", idempotency_key="1", turns=TURNS)


def test_counted_turns_make_a_review_due(memory, cli, saved):
    def record(turns):
        task = {"type": "reflection.record", "input": {"conversation": "chat", "count": turns}}
        return cli("task", "--task-json", json.dumps(task)).json["output"]["review_due"]

    assert [record(9), record(1)] == [False, True]
    memory.reflect_apply("chat", answer={"candidates": []})
    assert not record(1)
