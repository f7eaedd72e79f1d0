def test_a_waiting_or_rejected_candidate_is_not_queued_again(memory, lesson):
    first = memory.propose(**lesson)
    assert memory.propose(**lesson).id == first.id
    memory.review_reject(first.id, reason="Wrong.")
    assert memory.propose(**{**lesson, "title": "New", "why": "Other words."}).status == "duplicate"
    assert memory.inbox().candidates == memory.search("pnpm", all=True).hits == []


def test_one_guidance_waits_once_for_each_situation(memory):
    def status(premise):
        return memory.propose(premise=premise, guidance="Run the migrations first.", why="It broke.").status

    premises = [
        "When deploying to staging.",
        "When deploying to production.",
        "When we deploy to production.",
    ]
    assert list(map(status, premises)) == ["candidate", "candidate", "duplicate"]
