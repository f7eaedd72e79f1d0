import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import outcome, seeded
from tests.vault.format.parsing import TEXT, TRICKY, parse
from vault_tools import VaultError
from vault_tools.text import dates


@pytest.mark.parametrize(
    ("typed", "title"),
    [("2024", "2024"), ("2024-05-01", "2024-05-01"), ("no", "no"), ("", "Heading"), ("{{date}}", "{{date}}")],
)
def test_a_title_is_the_text_as_typed(typed, title):
    entry = parse(f"---\ntitle: {typed}\n---\n# Heading\nBody\n")
    assert entry.title == title
    assert entry.problems == ()


def test_without_title_or_heading_the_file_name_is_the_title():
    assert parse("---\ntitle:\n---\nBody\n").title == "some-note"


@pytest.mark.parametrize(
    "typed", ["tags: a, b", 'tags: "#a #b"', "tags: #a #b", "tags:\n- a\n-\n- null\n- b", "Tags: [a, b]"]
)
def test_tags_are_read_in_any_spelling(typed):
    assert parse(f"---\n{typed}\n---\nBody\n").tags == ("a", "b")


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
def test_a_file_in_another_encoding_gives_the_same_text(text, encoding):
    assert parse(text.encode(encoding)).text == text


@pytest.mark.parametrize("data", [b"", b" \n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0"])
def test_empty_and_binary_files_are_errors(data):
    with pytest.raises(VaultError):
        parse(data)


@seeded(300)
@given(
    st.binary(max_size=60) | st.lists(TRICKY | TEXT, max_size=8).map(lambda lines: "\n".join(lines).encode())
)
def test_any_bytes_parse_or_are_refused(data):
    parsed = outcome(parse, data)
    if isinstance(parsed, VaultError):
        assert parsed.code == "bad_input"
    else:
        assert parsed.sections
