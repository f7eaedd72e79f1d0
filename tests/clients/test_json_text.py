import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vault_tools.clients import json_text

TEXTS = st.text('a/*"\\,]}é \n', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner),
    max_leaves=5,
)
OBJECTS = st.dictionaries(TEXTS, VALUES, max_size=3)
INDENTS = st.sampled_from([None, 2, "\t"])
quickly = settings(max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))


@quickly
@given(OBJECTS, st.lists(VALUES, max_size=2), VALUES, INDENTS)
def test_remove_undoes_put_to_the_byte(members, items, value, indent):
    text = "// mine\n" + json.dumps({"list": items, **members}, indent=indent)
    added = json_text.put(json_text.put(text, ("list", len(items)), value), ("new",), value)
    assert json_text.load(added) == {**members, "list": [*items, value], "new": value}
    assert json_text.remove(json_text.remove(added, ("list", len(items))), ("new",)) == text


@quickly
@given(OBJECTS, INDENTS)
def test_any_member_can_be_removed(members, indent):
    for key in members:
        rest = json_text.load(json_text.remove(json.dumps(members, indent=indent), (key,)))
        assert rest == {other: value for other, value in members.items() if other != key}


def test_a_comment_beside_a_removed_value_stays_and_swallows_nothing():
    text = json_text.remove('{"a": 1, // about "a"\n "b": 2}', ("b",))
    assert json_text.load(text) == {"a": 1}
    assert '// about "a"' in text
