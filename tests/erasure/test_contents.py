"""A wrong guess at a file's encoding neither hides its text from an erasure nor damages what stays."""

import pytest

SENTENCE = "数据库的密码每天凌晨更换，请先备份。".encode()
DAMAGED = {
    "a stray byte": SENTENCE + b" \xe9 Tok_9fQ2xLm7Zr\n",
    "after a byte order mark": b"\xef\xbb\xbf" + SENTENCE + b" \xe9 Tok_9fQ2xLm7Zr\n",
}


@pytest.mark.parametrize("data", DAMAGED.values(), ids=DAMAGED)
@pytest.mark.parametrize("asked", [{"request": "数据库密码"}, {"text": "每天凌晨更换"}])
def test_text_in_damaged_utf_8_is_found(memory, home, by_hand, traces, data, asked):
    memory.remember("Backups run every night.")
    by_hand("global/note.md", data)
    preview = memory.forget(**asked, all=True)
    assert preview.targets == ["global/note.md"]
    assert memory.forget(**asked, all=True, yes=True, plan=preview.plan).receipt
    assert traces(home, "每天凌晨更换") == []


@pytest.mark.parametrize("data", DAMAGED.values(), ids=DAMAGED)
def test_blanking_changes_no_other_byte(memory, vault, by_hand, data):
    memory.remember("Backups run every night.")
    by_hand("global/note.md", data)
    memory.forget(text="Tok_9fQ2xLm7Zr", all=True, yes=True)
    assert (vault / "global/note.md").read_bytes() == data.replace(b"Tok_9fQ2xLm7Zr", b"(erased)")


def test_a_cut_changes_no_other_byte(memory, vault, by_hand, erase):
    kept = b"\xef\xbb\xbf# A chat\n\n## user\nLunch at the caf\xe9?\n\n"
    memory.remember("Backups run every night.")
    by_hand("conversations/shop/chat.md", kept + b"## user\nAnd zanzibarite \xff?\n")
    erase("zanzibarite")
    assert (vault / "conversations/shop/chat.md").read_bytes() == kept
