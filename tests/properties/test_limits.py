import pytest

refusals = pytest.importorskip("verify.reliability.limits.refusals", reason="caps need the `resource` module")

# Each of these takes seconds, or writes many files. `python3 verify limits` runs them too.
SLOW = ("MCP request", "runaway --regex, long note", "checked tests, names", "ZIP bomb in pieces")


@pytest.mark.parametrize("name", [name for name in refusals.CASES if name not in SLOW])
def test_input_far_above_a_limit_gets_a_clear_answer_in_little_memory(home, name):
    case = refusals.CASES[name]
    assert case.fault(case.run(home)) is None
