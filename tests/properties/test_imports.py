import io
import json
import zipfile
import zlib
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import JSON, MARKDOWN, PROSE, TEXT, UNICODE, WORDS, mutated, outcome, seeded
from vault_tools import VaultError
from vault_tools.exchange import encrypted_pack, formats, sources
from vault_tools.exchange.items import Item, Options, RulesRead
from vault_tools.exchange.readers import json_records
from vault_tools.vault import layout
from vault_tools.vault.format import conversations

SAID = st.lists(PROSE.map(str.strip), min_size=1, max_size=3)
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r"])
NAMES = st.sampled_from(["note.md", "CLAUDE.md", "adr/0001-a.md", "notes.txt"])


def turns(texts):
    return [(("user", "assistant")[number % 2], text) for number, text in enumerate(texts)]


def chatgpt(texts):
    nodes = {
        f"n{n}": {"parent": f"n{n - 1}", "message": {"author": {"role": who}, "content": {"parts": [text]}}}
        for n, (who, text) in enumerate(turns(texts))
    }
    return [{"id": "c", "title": "T", "create_time": 1.7e9, "mapping": nodes}]


def claude(texts):
    place = {"sessionId": "s", "cwd": "/code", "timestamp": "2025-03-01T10:00:00Z"}
    return [{"type": who, "message": {"content": text}, **place} for who, text in turns(texts)]


def codex(texts):
    said = [{"type": f"{who.replace('assistant', 'agent')}_message", "message": t} for who, t in turns(texts)]
    return [{"type": "event_msg", "timestamp": 1_700_000_000_000, "payload": payload} for payload in said]


def grok(texts):
    updates = [
        {"sessionUpdate": f"{who.replace('assistant', 'agent')}_message_chunk", "content": {"text": chunk}}
        for who, text in turns(texts)
        for chunk in (text[:3], text[3:])
    ]
    return [{"params": {"sessionId": "s", "update": update}} for update in updates]


CLIENTS = st.sampled_from([chatgpt, claude, codex, grok])


def saved(client, values, newline="\n", ascii_only=True):
    """Return the name and the text of the file in which the client would save these values."""
    if client is chatgpt:
        text = json.dumps(values, indent=1, ensure_ascii=ascii_only)
        return "conversations.json", text.replace("\n", newline)
    listed = values if isinstance(values, list) else [values]
    return "log.jsonl", "".join(json.dumps(value, ensure_ascii=ascii_only) + newline for value in listed)


def read(name, data):
    source = sources.Source(tuple(name.split("/")), f"~/{name}", len(data), 1.7e9, lambda: io.BytesIO(data))
    return list(formats.ImportReader(None, Options(), lambda *progress: None).read_file(source))


def import_dry_run(memory, name, data):
    """Return the result of a dry run, which makes every check and says where each item would be."""
    file = Path.home() / "in" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    result = outcome(memory.import_, file, dry_run=True)
    if not isinstance(result, VaultError):
        assert all(skipped.reason for skipped in result.skipped)
        assert all(layout.area_of(item.path) not in (*layout.GUIDANCE, "records") for item in result.items)
    return result


@seeded(70)
@given(CLIENTS, SAID, UNICODE, LINE_ENDS, st.booleans())
def test_what_was_said_is_imported_however_the_file_was_saved(client, texts, encoding, newline, ascii_only):
    name, text = saved(client, client(texts), newline, ascii_only)
    [item] = read(name, text.encode(encoding))
    assert conversations.turns_of(item.text) == turns(texts)


@pytest.mark.parametrize(("said", "encoding"), [("Un café — naïve?", "cp1252"), ("数据库每天备份", "gbk")])
@pytest.mark.parametrize("client", [chatgpt, claude])
def test_an_export_in_a_windows_code_page_keeps_its_letters(client, said, encoding):
    name, text = saved(client, client([said]), ascii_only=False)
    assert conversations.turns_of(read(name, text.encode(encoding))[0].text) == turns([said])


@pytest.mark.parametrize("plain", range(65_531, 65_536))
def test_a_character_at_the_edge_of_what_decides_the_encoding_changes_nothing(plain):
    line = '"' + "a" * plain + '数据"'
    assert list(json_records.read_lines(io.BytesIO(line.encode()))) == [line[1:-1]]


@seeded(100)
@given(CLIENTS, st.data())
def test_a_chat_with_any_value_in_any_place_is_imported_or_explained(memory, client, data):
    name, text = saved(client, data.draw(mutated(client(["Which port?", "5433"]))))
    result = import_dry_run(memory, name, text.encode())
    assert isinstance(result, VaultError) or result.items or result.skipped or text == "[]"


@seeded(70)
@given(st.lists(st.dictionaries(TEXT, st.integers() | TEXT), max_size=4), st.integers(1, 9), st.data())
def test_a_list_gives_its_whole_records_wherever_it_is_cut(monkeypatch, values, chunk, data):
    monkeypatch.setattr(json_records, "_CHUNK_CHARS", chunk)
    text = json.dumps(values)
    found = []
    cut = data.draw(st.integers(1, len(text)))
    refusal = outcome(found.extend, json_records.read_list(io.BytesIO(text[:cut].encode()), "conversations"))
    assert found == [value for n, value in enumerate(values, 1) if len(json.dumps(values[:n])) <= cut + 1]
    assert (refusal is None) == (cut == len(text))


@seeded(70)
@given(NAMES, st.lists(WORDS, min_size=4, max_size=4), UNICODE, LINE_ENDS)
def test_markdown_is_imported_alike_however_it_was_saved(name, words, encoding, newline):
    text = "# The title {}\n\n## Context\n\n- One rule of {}\n- Another of {}\n\n## Decision\n\n{}\n"
    text = text.format(*words)

    def seen(data):
        items = [found for found in read(name, data) if not isinstance(found, RulesRead)]
        return [(item.area, item.name, item.text.replace("\r\n", "\n")) for item in items]

    assert seen(text.replace("\n", newline).encode(encoding)) == seen(text.encode())


@seeded(140)
@given(NAMES, MARKDOWN, MARKDOWN)
def test_no_paragraph_of_a_markdown_file_is_lost(name, before, after):
    text = f"Start\n\n{before}\n\nThe needle is here.\n\n{after}".replace("<!--", "")
    items = [item for item in read(name, text.encode()) if isinstance(item, Item)]
    assert any("The needle is here." in item.text for item in items)


@seeded(70)
@given(NAMES, MARKDOWN.map(str.encode) | st.binary(max_size=30))
def test_any_file_is_imported_or_explained(memory, name, data):
    result = import_dry_run(memory, name, data)
    assert isinstance(result, VaultError) or result.items or result.skipped


def zip_with_one_note(path):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(path), "Some words.", zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def test_an_undamaged_archive_is_imported_into_a_folder_of_its_name(memory):
    [item] = import_dry_run(memory, "notes.zip", zip_with_one_note("a.md")).items
    assert item.path.startswith("imports/shop/notes/")


@seeded(100)
@given(st.lists(st.sampled_from(["..", "a", "CON", ".git", "C:", "\\", ""]) | TEXT, max_size=3), st.data())
def test_an_archive_with_any_name_and_any_damaged_byte_stays_inside_its_folder(memory, parts, data):
    damaged = bytearray(zip_with_one_note("/".join([*parts, "a.md"])))
    at = data.draw(st.integers(0, len(damaged) - 1))
    damaged[at] ^= data.draw(st.sampled_from([0, 1, 8, 128, 255]))
    for item in getattr(import_dry_run(memory, "notes.zip", damaged), "items", ()):
        assert item.path.startswith("imports/shop/notes/")
        assert not {"..", ".git"} & set(item.path.split("/"))


@pytest.fixture
def cipher(monkeypatch):
    """Deriving the real key is slow on purpose."""
    quick = AESGCM(bytes(32))
    monkeypatch.setattr(encrypted_pack, "_cipher", lambda passphrase, salt: quick)
    return quick


@seeded(70)
@given(st.dictionaries(TEXT, MARKDOWN, max_size=3), st.data())
def test_a_pack_gives_back_its_entries_and_no_changed_pack_opens(cipher, entries, data):
    pack = encrypted_pack.encrypt(entries, "word")
    assert encrypted_pack.decrypt(pack, "word", "team.pack") == entries
    at = data.draw(st.integers(0, 400)) % len(pack)
    for changed in (pack[:at], pack[:at] + bytes([pack[at] ^ 1]) + pack[at + 1 :], pack + b"\n"):
        refusal = outcome(encrypted_pack.decrypt, changed, "word", "team.pack")
        assert refusal.code in ("damaged", "bad_passphrase")


def import_pack_dry_run(memory, cipher, content):
    """Return the result of a dry run on a pack that is rightly encrypted and holds any JSON."""
    header = encrypted_pack.MAGIC + b"\1" + bytes(28)
    plain = zlib.compress(json.dumps(content).encode())
    file = Path.home() / "team.pack"
    file.write_bytes(header + cipher.encrypt(bytes(12), plain, header))
    return outcome(memory.import_, file, password="word", dry_run=True)


def test_an_entry_in_a_pack_becomes_a_candidate(memory, cipher):
    content = {"entries": [{"path": "global/a.md", "text": "Some words."}]}
    [item] = import_pack_dry_run(memory, cipher, content).items
    assert item.path.startswith("inbox/")


@seeded(70)
@given(
    st.builds(
        lambda path, text: {"entries": [{"path": path, "text": text}]},
        st.builds("{}{}.md".format, st.sampled_from(["global/", "logs/", "projects/", "projects/a/"]), TEXT),
        MARKDOWN,
    ).flatmap(lambda content: st.just(content) | mutated(content))
    | JSON
)
def test_whatever_a_pack_holds_it_makes_only_candidates(memory, cipher, content):
    for item in getattr(import_pack_dry_run(memory, cipher, content), "items", ()):
        assert item.path.startswith("inbox/")
        assert item.target.startswith(("global/", "projects/shop/", "logs/shop/"))
