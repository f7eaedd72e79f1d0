import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_tools import VaultError
from vault_tools.text import dates
from vault_tools.vault import naming
from vault_tools.vault.format import documents, editing

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=20)
TRICKY = st.sampled_from(
    [
        "---",
        "## Why",
        "# Title",
        "```",
        "````verbatim",
        "~~~",
        "Why: so",
        "**Premise:** x",
        "check: file:a",
        "",
        " ",
    ]
)
PROSE = st.builds(
    str.join, st.sampled_from(["\n", "\r\n"]), st.lists(TRICKY | TEXT, min_size=1, max_size=5)
).filter(str.strip)


def parse(text, path="global/some-note.md"):
    return documents.parse(path, text if isinstance(text, bytes) else text.encode())


def parts(section):
    return {name: part.value for name, part in section.parts.items()}


@pytest.mark.parametrize(
    ("typed", "title"),
    [("2024", "2024"), ("2024-05-01", "2024-05-01"), ("no", "no"), ("", "Heading"), ("{{date}}", "{{date}}")],
)
def test_a_title_is_the_text_as_typed(typed, title):
    entry = parse(f"---\ntitle: {typed}\n---\n# Heading\nBody\n")
    assert (entry.title, entry.problems) == (title, ())


def test_without_title_or_heading_the_file_name_serves():
    assert parse("---\ntitle:\n---\nBody\n").title == "some-note"


@pytest.mark.parametrize(
    "typed", ["tags: a, b", 'tags: "#a #b"', "tags: #a #b", "tags:\n- a\n-\n- null\n- b", "Tags: [a, b]"]
)
def test_tags_in_any_spelling(typed):
    assert parse(f"---\n{typed}\n---\nBody\n").tags == ("a", "b")


def test_broken_front_matter_is_salvaged_and_located():
    entry = parse("---\ntags: ops\ntitle: Deploy: staging first\n---\nBody\n")
    assert (entry.title, entry.body, entry.restricted) == ("Deploy: staging first", "Body\n", False)
    assert entry.problems[0].line == 3


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff---\nconfidentiality: restricted\n---\nx",
        "---\rconfidentiality: restricted\r---\rx",
        "---\nConfidentiality: Restricted\n---\nx",
        "\n---\nconfidentiality: restricted\n---\nx",
        "---\nconfidentiality: restricted\nx",
        "---\ntitle: a\n\nconfidentiality: restricted\nx",
        "---\nconfidentiality:restricted\n---\nx",
        "---\nconfidentiality：restricted\n---\nx",
        "---\nconfidentiality: restricted\nconfidentiality: public\n---\nx",
        "---\nmeta:\n  confidentiality: restricted\n---\nx",
        "---\nconfidentiality: secret\n---\nx",
        "---\ntitle: a: b\nconfidentiality: public\n---\nx",
        "---\ntitle: a: b\nvalid_until: 2999-01-01\n---\nx",
        "---\nvalid_until: 03/04/2999\n---\nx",
        "---\nvalid_from: 2026-02-30\n---\nx",
        "---\nvalid_until: soon\n---\nx",
        '+++\nconfidentiality = "restricted"\n+++\nx',
    ],
)
def test_doubt_counts_as_restricted(text):
    assert parse(text).restricted


def test_an_ambiguous_date_says_so():
    assert "ambiguous" in parse("---\nvalid_until: 03/04/2026\n---\nx").doubt.message


@pytest.mark.parametrize("typed", ["2026/3/1", "1 March 2026", "2026年3月1日", "Mar 1st, 2026", "2026-03-01"])
def test_valid_until_includes_its_day(typed):
    until = parse(f"---\nvalid_until: {typed}\n---\nx").access.valid_until
    assert dates.parse("2026-03-01T23:59:59Z") <= until < dates.parse("2026-03-02")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs tzset")
@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai", "America/Los_Angeles"])
def test_an_offset_names_the_same_instant_in_any_zone(zone):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        created = parse("---\ncreated: 2026-03-02T17:30:00+08:00\n---\nx").created
    time.tzset()
    assert dates.iso(created) == "2026-03-02T09:30:00Z"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# Café\nUn résumé très naïf.\n", "utf-8-sig"),
        ("# Café\nUn résumé très naïf.\n", "utf-16"),
        ("# Café\nUn résumé très naïf.\n", "utf-16-le"),
        ("# Café\nUn résumé très naïf — “oui”.\n", "cp1252"),
        ("# Größe\nÄußere Maße prüfen.\n", "cp1252"),
        ("# 备份\n数据库每天凌晨备份。\n", "gbk"),
        ("# 배포\n배포 전에 항상 테스트를 실행하세요.\n", "euc-kr"),
    ],
)
def test_encodings_read_as_the_clean_file(text, encoding):
    assert parse(text.encode(encoding)).text == text


def test_rules_and_fenced_lines_are_not_structure():
    text = "---\nJust some prose here.\n---\n```\n# not a title\n---\n```\n# Title\n"
    entry = parse(text)
    assert (entry.fields, entry.body, entry.title) == ({}, text, "Title")


def test_fields_that_upset_the_library_are_ordinary():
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


@pytest.mark.parametrize("data", [b"", b" \n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0"])
def test_empty_and_binary_files_are_errors(data):
    with pytest.raises(VaultError):
        parse(data)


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
    assert (entry.kind, parts(entry.sections[0])) == ("lesson", {"premise": "p", "guidance": "g", "why": "w"})


@pytest.mark.parametrize("between", ["\n", "\n---\n", "\n## Second\n"])
def test_several_lessons_in_a_file_are_sections(between):
    entry = parse(f"- premise: a\n- guidance: b\n- why: c\n{between}- premise: d\n- guidance: e\n- why: f\n")
    assert ["".join(parts(section).values()) for section in entry.sections] == ["abc", "def"]
    assert len({section.name for section in entry.sections}) == 2


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(PROSE, PROSE, PROSE, TEXT | st.just("Why"), PROSE)
def test_any_text_survives_composing_and_editing(premise, guidance, why, title, later):
    given_parts = {"premise": premise, "guidance": guidance, "why": why}
    entry = parse(editing.compose("lesson", title, given_parts, {"evidence": why}))
    assert [parts(section) for section in entry.sections] == [given_parts]
    assert entry.fields["evidence"] == why
    assert guidance in entry.text
    edited = parse(editing.with_parts(entry, entry.sections[0], {"guidance": later}))
    assert parts(edited.sections[0]) == {**given_parts, "guidance": later}


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(
    st.binary(max_size=60) | st.lists(TRICKY | TEXT, max_size=8).map(lambda lines: "\n".join(lines).encode())
)
def test_any_bytes_parse_or_are_refused(data):
    try:
        entry = parse(data)
    except VaultError as error:
        code = error.code
    else:
        code = "parsed" if entry.sections else "no sections"
    assert code in ("parsed", "bad_input")


def test_a_field_is_spliced_in_and_every_other_line_stays():
    text = "---\r\n# mine\r\nday: {{date}}\r\nTags:\r\n  - old\r\nz:   'kept'\r\n---\r\nBody\r\n"
    assert editing.with_fields(text, {"tags": ["a b", "c"], "pinned": True}) == (
        "---\r\n# mine\r\nday: {{date}}\r\ntags: [a b, c]\r\nz:   'kept'\r\npinned: true\r\n---\r\nBody\r\n"
    )


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        ("🚀", "rocket"),
        ("a/b", "a-b"),
        ("CON", "con-entry"),
        ("..", "entry"),
        ("笔记", "笔记"),
        ("C++", "c-plus-plus"),
        ("C#", "c-sharp"),
        ("记" * 500, "记" * 24),
    ],
    ids=range(8),
)
def test_file_names_are_readable_and_portable(title, stem):
    assert naming.stem(title) == stem
