import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from tests.properties.drawing import MARKDOWN, NEWLINES, PROSE, TEXT, UNICODE, WORDS, outcome, seeded
from tests.vault.format.parsing import parse, parts
from vault_tools import VaultError
from vault_tools.text.decoding import decode, encode_like
from vault_tools.vault.format import candidates, conversations, documents, editing, front_matter
from vault_tools.vault.format.conversations import Turn

PARTS = ("premise", "guidance", "why")
LABELS = st.sampled_from(["### {}\n", "**{}:** ", "- {}: ", "{}：", "###\xa0{}\n"])
KEYS = st.sampled_from(["title", "tags", "source", "evidence", "check"])
YAML_LIKE = st.sampled_from(["no", "~", "1e3", "a: b", "a #b", "- a", "{{x}}", "a:", "=", "a\n---\nb", "a "])
VALUES = (YAML_LIKE | WORDS | TEXT).filter(bool)
TYPED_FIELDS = st.lists(
    st.sampled_from(
        [
            *("# mine", "", "day: {{date}}", "z:   'kept'", "list:\n- a\n- b", "deep:\n  title: inner"),
            *("Title: old", "tags:\n  - a\n\n  - b", "source: >\n  folded\n  text", "'check': x # why"),
            *("evidence: [a,\n  b]", "tags:\n# the first\n- a", "tags:\n-\n- a", "source: [\n  a\n]"),
        ]
    ),
    max_size=4,
    unique_by=lambda line: line.partition(":")[0],
)


@st.composite
def files_of_lessons(draw):
    """Draw a file's text, the parts of its lessons, and the number of one of them."""
    lessons = draw(st.lists(st.fixed_dictionaries(dict.fromkeys(PARTS, WORDS)), min_size=2, max_size=4))
    label = draw(LABELS)
    case = draw(st.sampled_from([str.lower, str.title, str.upper]))
    text = "\n".join(
        f"## Lesson {number}\n\n" + "".join(f"{label.format(case(name))}{lesson[name]}\n" for name in PARTS)
        for number, lesson in enumerate(lessons)
    )
    return text.replace("\n", draw(NEWLINES)), lessons, draw(st.integers(0, len(lessons) - 1))


@seeded(100)
@given(files_of_lessons(), st.sampled_from(PARTS), PROSE)
def test_a_part_changes_and_no_other_part_of_any_lesson_does(file, name, value):
    text, lessons, chosen = file
    entry = parse(text)
    assert list(map(parts, entry.sections)) == lessons
    edited = parse(editing.with_parts(entry, entry.sections[chosen], {name: value}))
    found = list(map(parts, edited.sections))
    assert found[chosen].pop(name).replace("\r\n", "\n") == value.replace("\r\n", "\n")
    del lessons[chosen][name]
    assert found == lessons


@seeded(60)
@given(files_of_lessons(), PROSE)
@example(("## A\nguidance: a\nwhy: b\n## B\nguidance: c\nwhy: d\n", [], 1), "Why")
@example(("## A\nguidance: a\nwhy: b\n## B\nguidance: c\nwhy: d\n", [], 1), "\x01")
def test_a_lesson_is_renamed_or_removed_without_its_neighbours(file, title):
    text, _, chosen = file
    entry = parse(text)
    lessons = list(map(parts, entry.sections))
    renamed = outcome(editing.with_title, entry, entry.sections[chosen], title)
    if not isinstance(renamed, VaultError):
        assert list(map(parts, parse(renamed).sections)) == lessons
    del lessons[chosen]
    assert list(map(parts, parse(editing.without(entry, entry.sections[chosen])).sections)) == lessons


@seeded(140)
@given(TYPED_FIELDS, NEWLINES, MARKDOWN, KEYS, st.none() | VALUES | st.lists(VALUES, min_size=1, unique=True))
def test_a_field_reads_back_and_the_other_fields_and_the_body_stay(typed, newline, body, key, value):
    assume(not isinstance(value, list) or "~" not in value)
    text = "\n".join(["---", "id: 1", *typed, "---", ""]).replace("\n", newline) + body
    before = front_matter.read(text)
    edited = editing.with_fields(text, {key: value})
    after = front_matter.read(edited)
    assert after.problem is None
    assert edited[after.body_start :] == body
    assert after.fields.pop(key, None) == value
    assert after.fields == {other: kept for other, kept in before.fields.items() if other != key}
    assert ("# mine" in edited) == ("# mine" in text)


@seeded(100)
@given(MARKDOWN)
def test_sections_are_in_order_and_hold_the_whole_body(text):
    entry = parse(f"{text}\n# Long\n{'word ' * 900}\n{text}")
    outside = ""
    at = entry.body_start
    for section in entry.sections:
        assert at <= section.start < section.end
        outside += entry.text[at : section.start]
        at = section.end
    assert not (outside + entry.text[at:]).strip()
    assert len({section.name for section in entry.sections}) == len(entry.sections)


@seeded(70)
@given(MARKDOWN, UNICODE)
def test_a_file_reads_the_same_in_any_unicode_encoding_and_is_saved_in_it_again(text, encoding):
    text = f"# {'A title in mostly plain letters. ' * 8}一😀\n{text}"
    data = text.encode(encoding)
    assert decode(data, "note.md") == text
    assert encode_like(data, f"{text}more") == f"{text}more".encode(encoding)


@seeded(140)
@given(
    st.sampled_from(["", "\n", "\ufeff", "\ufeff\ufeff", " "]),
    TYPED_FIELDS,
    st.sampled_from(["confidentiality", "Confidentiality", '"confidentiality"', "  confidentiality"]),
    st.sampled_from([": ", ":", " : ", "：", ":\t", ":\xa0", "\xa0: ", " = "]),
    st.sampled_from(
        ["restricted", "RESTRICTED", "'restricted'", "[restricted]", "restricted # mine", "secret"]
    ),
    st.sampled_from(["---", "...", "", "--- "]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_a_restriction_holds_however_it_was_typed(start, typed, key, colon, value, closing, newline):
    lines = [f"{start}---", *typed, key + colon + value, closing, "Body"]
    assert parse("\n".join(lines).replace("\n", newline)).restricted


@seeded(70)
@given(PROSE, TYPED_FIELDS, st.none() | VALUES.map(str.strip).filter(bool), st.booleans())
def test_a_candidate_gives_back_its_entry_and_notices_an_edit(body, typed, note, has_fields):
    text = "\n".join(["---", "id: 1", *typed, "---", body]) if has_fields else f"Plain\n{body}"
    proposal = candidates.Proposal("replace", "global/note.md", "1" * 40, note, note)
    made, data = candidates.make(parse(text), proposal)
    assert made.proposal == proposal
    assert made.is_as_proposed is True
    assert made.text == parse(text).text
    assert not candidates.read(documents.parse(made.file.path, data + b"!")).is_as_proposed


@seeded(70)
@given(TEXT, st.lists(st.builds(Turn, st.sampled_from(["user", "assistant"]), MARKDOWN), max_size=3))
def test_turns_read_back_as_they_were_said(title, turns):
    text = conversations.compose(title, turns, 86_400, {})
    assert conversations.turns_of(text) == turns
    assert parse(text, "conversations/shop/a.md").created == 86_400


@pytest.mark.parametrize("kind", ["fact", "preference", "handoff"])
@seeded(30)
@given(PROSE)
def test_a_plain_entry_keeps_any_text(kind, text):
    entry = parse(editing.compose(kind, "A title", {"text": text}, {}))
    assert entry.body == f"{text}\n"
    assert entry.title == "A title"
    assert entry.problems == ()
