from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import seeded
from tests.vault.format.parsing import PROSE, TEXT, parse, parts
from vault_tools.vault.format import editing


@seeded(300)
@given(PROSE, PROSE, PROSE, TEXT | st.just("Why"), PROSE)
def test_any_text_survives_composing_and_editing(premise, guidance, why, title, later):
    given_parts = {"premise": premise, "guidance": guidance, "why": why}
    entry = parse(editing.compose("lesson", title, given_parts, {"evidence": why}))
    assert [parts(section) for section in entry.sections] == [given_parts]
    assert entry.fields["evidence"] == why
    assert guidance in entry.text
    edited = parse(editing.with_parts(entry, entry.sections[0], {"guidance": later}))
    assert parts(edited.sections[0]) == {**given_parts, "guidance": later}


def test_a_field_is_set_and_every_other_line_stays():
    text = "---\r\n# mine\r\nday: {{date}}\r\nTags:\r\n  - old\r\nz:   'kept'\r\n---\r\nBody\r\n"
    assert editing.with_fields(text, {"tags": ["a b", "c"], "pinned": True}) == (
        "---\r\n# mine\r\nday: {{date}}\r\ntags: [a b, c]\r\nz:   'kept'\r\npinned: true\r\n---\r\nBody\r\n"
    )
