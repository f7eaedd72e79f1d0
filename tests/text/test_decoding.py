import io
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fresh_python import run_python
from tests.properties.drawing import seeded
from vault_tools import VaultError
from vault_tools.text.decoding import decode, decode_stream, decode_unicode, encode_like

NOTE = "# Café\nUn résumé très naïf: 数据库 一😀\n"
UNICODE_FORMS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
CODE_PAGES = [
    ("cp1252", "# Größe\nÄußere Maße prüfen.\n"),
    ("cp1252", "Don’t push on Friday: it costs £5."),
    ("cp1252", "A naïve approach"),
    ("cp1252", "café"),
    ("gbk", "# 备份\n数据库每天凌晨备份。\n"),
    ("gbk", "先运行pytest再提交"),
    ("euc-kr", "# 배포\n배포 전에 항상 테스트를 실행하세요.\n"),
    ("cp949", "# 배포\n배포 전에 똠방각하 테스트를 실행하세요.\n"),
    ("cp932", "# デプロイ\n① 必ずテストを実行してください。\n"),
    ("big5", "# 備份\n資料庫每天凌晨備份。\n"),
    ("cp1251", "# Миграции\nЗапускайте тесты перед выкладкой.\n"),
]


@seeded(200)
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decode(text.encode(), "note.md") == text


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["unmarked", "marked"])
@pytest.mark.parametrize("codec", UNICODE_FORMS)
def test_each_form_of_unicode_opens_and_is_saved_as_it_was(codec, mark):
    data = (mark + NOTE).encode(codec)
    assert decode(data, "note.md") == NOTE
    assert decode_unicode(data) == NOTE
    assert decode_stream(io.BytesIO(data)).read() == NOTE
    assert encode_like(data, f"{NOTE}more") == f"{mark}{NOTE}more".encode(codec)


@pytest.mark.parametrize(("codec", "text"), CODE_PAGES)
def test_a_note_in_a_code_page_opens_and_is_saved_as_it_was(codec, text):
    data = text.encode(codec)
    assert decode(data, "note.md") == text
    assert decode_stream(io.BytesIO(data)).read() == text
    assert encode_like(data, f"{text} more") == f"{text} more".encode(codec)


def test_bytes_that_are_words_in_two_code_pages_are_saved_unchanged():
    data = "备份".encode("gbk")
    text = decode(data, "note.md")
    assert text in (data.decode("gbk"), data.decode("euc-kr"))
    assert encode_like(data, text) == data


def test_text_that_the_code_page_cannot_hold_is_saved_as_utf8():
    assert encode_like("Un café noir".encode("cp1252"), "Un café 数据库") == "Un café 数据库".encode()


@pytest.mark.parametrize("alias", ["backup", "café", "备份"])
@pytest.mark.parametrize(
    "body",
    [
        "数据库每天凌晨备份。".encode() + b"\xe9\n",
        "Un résumé naïf".encode() + b"\xff\n",
        "Запускайте тесты".encode()[:-1] + b"\n",
        "备份\n".encode("gbk"),
    ],
    ids=["chinese", "french", "russian", "short"],
)
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"], ids=["unmarked", "marked"])
def test_set_keeps_the_bytes_of_a_file_that_may_be_misread(memory, vault, by_hand, mark, body, alias):
    path = by_hand("projects/shop/a.md", mark + body)
    refusal = ""
    try:
        memory.set(path, base=memory.read(path).files[0].revision, aliases=[alias])
    except VaultError as error:
        refusal = error.hint
    # A file that had to become UTF-8 has its old bytes in the commit before.
    earlier = subprocess.run(["git", "-C", vault, "show", f"HEAD~:{path}"], capture_output=True).stdout
    assert (vault / path).read_bytes().endswith(body) or earlier == mark + body
    assert "save it as UTF-8" in refusal or alias in memory.read(path).files[0].text


def test_a_doubled_mark_is_dropped():
    assert decode("\ufeff\ufeff# Title".encode(), "note.md") == "# Title"


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"\0\0\0\x18ftypmp42\0\0\0\0",
        b"\x01\x02\xfe\x03" * 20,
        b"\0\1\2 words inside",
        b"v\0words inside",
    ],
)
def test_a_binary_file_is_refused_by_name(data):
    with pytest.raises(VaultError, match=r"photo\.md is binary"):
        decode(data, "photo.md")


def test_reading_only_unicode_keeps_the_text_around_a_damaged_byte():
    assert decode_unicode("数据库".encode() + b"\xe9 \0") == "数据库\ufffd \0"


@pytest.mark.parametrize("codec", ["utf-8", "gbk"])
@pytest.mark.parametrize("padding", range(3))
def test_a_character_cut_by_the_end_of_a_streams_head_changes_nothing(codec, padding):
    text = "a" * padding + "数据库每天凌晨备份。" * 4000
    assert decode_stream(io.BytesIO(text.encode(codec))).read() == text


def test_unicode_loads_no_detector():
    script = (
        "import sys; from vault_tools.text.decoding import decode; "
        "decode('caf\\xe9'.encode(), ''); decode('caf\\xe9'.encode('utf-16'), ''); "
        "print('chardetng_py' in sys.modules)"
    )
    assert run_python(script).stdout == "False\n"
