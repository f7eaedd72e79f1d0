import pytest

from vault_tools.vault import limits
from vault_tools.vault.format import documents

refusals = pytest.importorskip("verify.reliability.limits.refusals", reason="caps need the `resource` module")

# Each of these takes seconds, or writes many files. `python3 verify limits` runs them too.
SLOW = ("MCP request", "runaway --regex, long note", "checked tests, names", "ZIP bomb in pieces")


@pytest.mark.parametrize("name", [name for name in refusals.CASES if name not in SLOW])
def test_input_far_above_a_limit_gets_a_clear_answer_in_little_memory(home, name):
    case = refusals.CASES[name]
    assert case.fault(case.run(home)) is None


def test_past_the_limit_on_sections_the_rest_is_one_section_and_nothing_is_lost(monkeypatch):
    monkeypatch.setattr(limits, "SECTIONS", 3)
    text = "".join(f"## {number}\nguidance: a\nwhy: b\n" for number in range(6))
    entry = documents.parse("global/a.md", text.encode())
    assert [section.kind for section in entry.sections] == ["lesson", "lesson", "note"]
    assert "".join(text[section.start : section.end] for section in entry.sections) == text
    assert entry.problems[0].line == 7
