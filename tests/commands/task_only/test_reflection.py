def test_counted_turns_make_a_review_due(memory, run_task):
    def is_due_after(count):
        return run_task("reflection.record", conversation="chat", count=count)["review_due"]

    turns = [{"role": "user", "text": "The tests hang."}, {"role": "assistant", "text": "Stop the server."}]
    memory.checkpoint(conversation="chat", idempotency_key="1", turns=turns)
    assert is_due_after(9) is False
    assert is_due_after(1) is True
    memory.reflect_apply("chat", answer={"candidates": []})
    assert not is_due_after(1)
