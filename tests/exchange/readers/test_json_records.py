import io
import json

from vault_tools.exchange.readers import json_records


def test_a_record_is_read_across_chunks_up_to_a_limit(memory, source, chat, monkeypatch):
    monkeypatch.setattr(json_records, "_CHUNK_CHARS", 64)
    monkeypatch.setattr(json_records, "RECORD_CHARS", 2_000)
    chats = [chat("a", "数据" * 50), chat("b", "x"), chat("c", "long " * 1_000)]
    result = memory.import_(source({"conversations.json": json.dumps(chats, indent=1).encode("utf-16")}))
    assert result.added == 2
    assert "over 2,000 characters" in result.skipped[0].reason


def test_a_control_character_or_half_an_emoji_stops_nothing():
    data = b'[{"a": "raw\ttab"}, {"b": "\\ud83d cut \\udc00"}, {"c": 1}]'
    records = json_records.read_list(io.BytesIO(data), "conversations")
    assert list(records) == [{"a": "raw\ttab"}, {"b": "\ud83d cut \udc00"}, {"c": 1}]


def test_files_that_were_joined_end_to_end_lose_no_line():
    data = '{"a": 1}\n'.encode("utf-8-sig") + '{"b": "数"}\n'.encode("utf-8-sig")
    assert list(json_records.read_lines(io.BytesIO(data))) == [{"a": 1}, {"b": "数"}]
