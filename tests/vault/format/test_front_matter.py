import pytest

from tests.vault.format.parsing import parse


def test_broken_front_matter_is_still_read_and_its_bad_line_is_named():
    entry = parse("---\ntags: ops\ntitle: Deploy: staging first\n---\nBody\n")
    assert entry.title == "Deploy: staging first"
    assert entry.body == "Body\n"
    assert entry.restricted is False
    assert entry.problems[0].line == 3


def test_rules_and_fenced_lines_are_not_structure():
    text = "---\nJust some prose here.\n---\n```\n# not a title\n---\n```\n# Title\n"
    entry = parse(text)
    assert entry.fields == {}
    assert entry.body == text
    assert entry.title == "Title"


def test_fields_named_content_and_handler_are_ordinary_fields():
    assert parse("---\ncontent: a\nhandler: b\n---\n    indented\n").extra == "a\nb"


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        ("a: " + "[" * 20_000, "nest"),
        ("a: &a [x]\nb: [" + "*a," * 100 + "]", "aliases"),
        ("a: " + "x" * 70_000, "longer"),
    ],
    ids=["depth", "aliases", "size"],
)
def test_expensive_front_matter_is_refused_and_the_body_kept(block, reason):
    entry = parse(f"---\n{block}\n---\nBody\n")
    assert reason in entry.problems[0].message
    assert entry.body == "Body\n"


@pytest.mark.parametrize("closing", ["---\n", "...\n", "-----  \r\n"])
def test_the_body_keeps_its_blank_lines_indentation_and_rules(closing):
    body = "\n    indented\n\n---\nmore\n"
    entry = parse(f"\n---\ntitle: a\n{closing}{body}")
    assert entry.fields == {"title": "a"}
    assert entry.body == body
