ADVICE = "Run the migrations before the tests."


def test_the_steps_can_be_run_one_by_one_and_repeated(run_task):
    for number in (1, 2, 3, 3):
        run_task("loop.reflect", task=f"Task {number}", result="Broke", outcome="fail", next_change=ADVICE)
    assert [policy["status"] for policy in run_task("loop.suggest-policies")["policies"]] == ["ready"]
    assert len(run_task("loop.generate-candidate")["candidates"]) == 1
    assert run_task("loop.generate-candidate")["candidates"] == []
    assert run_task("loop.coordinate")["candidates"] == []
