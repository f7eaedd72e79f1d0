import pytest

from tests.vault.format.parsing import parse, parts
from vault_tools.vault import limits


@pytest.mark.parametrize(
    "text",
    [
        "**Premise:** p\n**Guidance:** g\n**Why:** w\n",
        "**Premise**: p\n\n**Guidance**: g\n\n**Why**: w\n",
        "- premise: p\n- guidance: g\n- why: w\n",
        "前提：p\n建议：g\n原因：w\n",
        "# T\r\n\r\n### premise:\r\np\r\n### Guidance\r\ng\r\n### Why?\r\nw\r\n",
    ],
)
def test_lessons_are_read_however_they_were_typed(text):
    entry = parse(text)
    assert entry.kind == "lesson"
    assert parts(entry.sections[0]) == {"premise": "p", "guidance": "g", "why": "w"}


@pytest.mark.parametrize("between", ["\n", "\n---\n", "\n## Second\n"])
def test_several_lessons_in_a_file_are_sections(between):
    entry = parse(f"- premise: a\n- guidance: b\n- why: c\n{between}- premise: d\n- guidance: e\n- why: f\n")
    assert ["".join(parts(section).values()) for section in entry.sections] == ["abc", "def"]
    assert len({section.name for section in entry.sections}) == 2


def test_past_the_limit_on_sections_the_rest_is_one_section_and_nothing_is_lost(monkeypatch):
    monkeypatch.setattr(limits, "SECTIONS", 3)
    text = "".join(f"## {number}\nguidance: a\nwhy: b\n" for number in range(6))
    entry = parse(text)
    assert [section.kind for section in entry.sections] == ["lesson", "lesson", "note"]
    assert "".join(text[section.start : section.end] for section in entry.sections) == text
    assert entry.problems[0].line == 7
