import json


def test_counted_turns_make_a_review_due(memory, cli):
    def record(count):
        task = {"type": "reflection.record", "input": {"conversation": "chat", "count": count}}
        return cli("task", "--task-json", json.dumps(task)).json["output"]["review_due"]

    turns = [{"role": "user", "text": "The tests hang."}, {"role": "assistant", "text": "Stop the server."}]
    memory.checkpoint(conversation="chat", idempotency_key="1", turns=turns)
    assert [record(9), record(1)] == [False, True]
    memory.reflect_apply("chat", answer={"candidates": []})
    assert not record(1)
