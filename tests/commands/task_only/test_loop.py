import json

ADVICE = "Run the migrations before the tests."


def test_the_steps_can_be_run_one_by_one_and_repeated(cli):
    def task(name, **given):
        return cli("task", "--task-json", json.dumps({"type": f"loop.{name}", "input": given})).json["output"]

    for number in (1, 2, 3, 3):
        task("reflect", task=f"Task {number}", result="Broke", outcome="fail", next_change=ADVICE)
    assert [policy["status"] for policy in task("suggest-policies")["policies"]] == ["ready"]
    assert [
        len(task(name)["candidates"]) for name in ("generate-candidate", "generate-candidate", "coordinate")
    ] == [1, 0, 0]
