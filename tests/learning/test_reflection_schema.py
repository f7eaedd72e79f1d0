import pytest

from vault_tools import VaultError
from vault_tools.learning.reflection_schema import SCHEMA, parse_answer, parse_finding
from vault_tools.vault.format.conversations import Turn

TURNS = [Turn("user", "The old server holds the port.")]
FACT = {"kind": "fact", "text": "The port is taken.", "quote": "old server holds the port"}
TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zC3"


def subschemas(schema):
    yield schema
    for inner in schema.get("properties", {}).values():
        yield from subschemas(inner)
    if "items" in schema:
        yield from subschemas(schema["items"])


def test_the_schema_keeps_to_what_strict_structured_output_takes():
    allowed = {"type", "description", "enum", "items", "maxItems", "properties", "required"}
    for schema in subschemas(SCHEMA):
        assert set(schema) - {"additionalProperties"} <= allowed
        if schema["type"] == "object":
            assert schema["required"] == list(schema["properties"])
            assert schema["additionalProperties"] is False


def test_a_model_names_the_kind_before_it_fills_in_the_rest():
    fields = list(SCHEMA["properties"]["candidates"]["items"]["properties"])
    assert fields == ["kind", "title", "premise", "text", "why", "key", "quote", "steps"]


@pytest.mark.parametrize(
    ("given", "field", "expected"),
    [
        ({"kind": " fact\n"}, "kind", "fact"),
        ({"why": None}, "why", ""),
        ({"text": " a\0b\ud800 "}, "text", "ab\ufffd"),
        ({"steps": ""}, "steps", []),
        ({"steps": [" Stop it. ", None, ""]}, "steps", ["Stop it."]),
        ({"key": "not a key"}, "key", ""),
        ({"kind": "preference", "key": "Output:Style"}, "key", "output:style"),
    ],
)
def test_a_loose_item_is_tidied(given, field, expected):
    assert getattr(parse_finding(FACT | given, TURNS), field) == expected


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        ("a fact", "it is not an object"),
        (FACT | {"kind": "rule"}, "its kind is not one of lesson, fact, preference, procedure"),
        (FACT | {"text": 5, "path": "global/a.md"}, "an answer cannot set 'path'"),
        (FACT | {"text": "x" * 2_001}, "not text of at most 2,000 characters"),
        (FACT | {"steps": "Stop it."}, "its steps are not a list of at most 30"),
        (FACT | {"steps": ["Stop it."] * 31}, "its steps are not a list of at most 30"),
        (FACT | {"kind": "procedure", "steps": [" "]}, "a procedure needs title, steps"),
        (FACT | {"steps": [f"Log in with {TOKEN}"]}, "it seems to hold a secret"),
    ],
)
def test_a_refusal_gives_one_plain_reason(item, reason):
    with pytest.raises(ValueError, match=reason) as refused:
        parse_finding(item, TURNS)
    assert "\n" not in str(refused.value)
    assert TOKEN not in str(refused.value)


def test_a_fenced_answer_is_read_and_its_items_are_left_unchecked():
    assert parse_answer('```json\n{"candidates": [1, null]}\n```') == [1, None]


@pytest.mark.parametrize("answer", ["[]", "{}", '{"candidates": {}}', '{"candidates": [], "scope": "all"}'])
def test_an_answer_of_another_shape_is_refused(answer):
    with pytest.raises(VaultError, match="only field is the list"):
        parse_answer(answer)
