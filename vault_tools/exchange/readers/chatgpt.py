"""Reads ChatGPT's export: of each conversation, the branch that the person last saw."""

import re
from collections.abc import Iterator

from vault_tools.exchange.items import Found, Options, Skipped
from vault_tools.exchange.readers import chats, json_records
from vault_tools.exchange.readers.json_values import keyword_at, string_at, time_at, value_at
from vault_tools.exchange.sources import Source
from vault_tools.text.decoding import decode_unicode
from vault_tools.text.phrases import phrase
from vault_tools.vault.format.conversations import Turn

_MANIFEST = "export_manifest.json"
_CHATS_FILE = re.compile(r"conversations(-\d+)?\.json")
# One of these beside the chats shows that a folder is a whole export.
_EXPORT_FILES = ("chat.html", "user.json", "users.json", _MANIFEST)
# An export of claude.ai is laid out alike, and has these with the person's own text.
_KEPT_FILES = ("memories.json", "projects.json")

# How much of a file is searched for the keys of a conversation.
_SAMPLE_BYTES = 65_536
_MAPPING_KEY = re.compile(r'"mapping"\s*:\s*\{')
_NODE_KEY = re.compile(r'"(parent|message)"\s*:')
# The marks of citations, which only the web page can draw.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[\\d:]+†[^】]{0,200}】")


def recognises(source: Source) -> bool:
    """Return whether the file holds ChatGPT conversations, by its name or its first keys."""
    if source.suffix != ".json":
        return False
    sample = decode_unicode(source.head(_SAMPLE_BYTES))
    has_message_tree = _MAPPING_KEY.search(sample) and _NODE_KEY.search(sample)
    return bool(has_message_tree or _CHATS_FILE.fullmatch(source.name))


def read(source: Source, options: Options) -> Found:
    """Yield each conversation of the file, or why it is left out."""
    with source.open() as stream:
        for number, record in enumerate(json_records.read_list(stream, "conversations"), 1):
            yield from _read_conversation(record, number, source)


def find_side_files(files: list[Source]) -> set[tuple[str, ...]]:
    """Return the paths of all else in an export: the same chats as a web page, account data, and media."""
    with_chats = {file.folder for file in files if _CHATS_FILE.fullmatch(file.name)}
    # In an archive, the chats alone are enough to show it.
    like_exports = {file.folder for file in files if file.name in _EXPORT_FILES or not file.on_disk}
    exports = with_chats & like_exports
    others = [file for file in files if not _CHATS_FILE.fullmatch(file.name) and file.name not in _KEPT_FILES]
    return {file.parts for file in others if file.is_below(exports)}


def find_missing_parts(files: list[Source]) -> Iterator[Skipped]:
    """Yield the files that the manifest of a split export lists, and that are not there."""
    present = {file.name for file in files}
    manifests = [file for file in files if file.name == _MANIFEST]
    reason = "The export's manifest lists it, but it is missing. Import the export's other parts too."
    for manifest in manifests:
        for path in _read_listed_parts(manifest):
            if path.rpartition("/")[2] not in present:
                yield Skipped(manifest.origin.removesuffix(_MANIFEST) + path, reason, is_damage=True)


def _read_listed_parts(manifest: Source) -> list[str]:
    listed = value_at(json_records.read_metadata(manifest), "logical_files", "conversations.json", "files")
    if not isinstance(listed, list):
        return []
    return [str(path) for path in listed]


def _read_conversation(record: object, number: int, source: Source) -> Found:
    chat_id = string_at(record, "conversation_id") or string_at(record, "id")
    title = string_at(record, "title")
    origin = f"{source.origin}#{chat_id[: chats.SHOWN_ID_CHARS] or number}"
    label = f"{origin} ({title})" if title else origin

    if value_at(record, "is_do_not_remember") is True:
        yield Skipped(label, "It is marked as not to be remembered.")
        return
    if value_at(record, "chat_messages") is not None:
        reason = phrase("It is a chat of claude.ai, not of ChatGPT. Import it with {--format:claude-ai}.")
        yield Skipped(label, reason, is_damage=True)
        return
    nodes = value_at(record, "mapping")
    if not isinstance(nodes, dict):
        yield Skipped(label, "It is not a conversation: it has no `mapping`.", is_damage=True)
        return
    messages = _follow_last_seen_branch(nodes, string_at(record, "current_node"))
    if messages is None:
        yield Skipped(label, "Its messages form a cycle, so their order is unknown.", is_damage=True)
        return

    times = list(filter(None, (time_at(message, "create_time") for message in messages)))
    chat = chats.Chat(
        client="chatgpt",
        id=chat_id,
        title=title,
        turns=[_to_turn(message) for message in messages if _is_shown(message)],
        started=time_at(record, "create_time") or min(times, default=None),
        revised=time_at(record, "update_time") or max(times, default=None),
    )
    yield from chats.to_items(chat, origin, source.modified)


def _follow_last_seen_branch(nodes: dict[str, object], current: str) -> list[object] | None:
    """Return the messages from the root to `current`, or else to the newest leaf. None for a cycle."""
    if nodes and current not in nodes:
        current = _find_newest_leaf(nodes)
    visited: dict[str, object] = {}
    while current in nodes:
        if current in visited:
            return None
        visited[current] = value_at(nodes[current], "message")
        current = string_at(nodes[current], "parent")
    return list(reversed(visited.values()))


def _find_newest_leaf(nodes: dict[str, object]) -> str:
    """Return the id of the newest node without children. Of equally new ones, the last in the file."""
    parents = {string_at(node, "parent") for node in nodes.values()}
    leaves = [node_id for node_id in reversed(nodes) if node_id not in parents] or list(nodes)
    return max(leaves, key=lambda node_id: time_at(nodes[node_id], "message", "create_time") or 0)


def _is_shown(message: object) -> bool:
    """Return whether the web page shows the message as something said."""
    return (
        keyword_at(message, "author", "role") in ("user", "assistant")
        and keyword_at(message, "recipient") in ("", "all")
        and keyword_at(message, "content", "content_type") in ("", "text", "multimodal_text")
        and not value_at(message, "metadata", "is_visually_hidden_from_conversation")
        and isinstance(value_at(message, "content", "parts"), list)
    )


def _to_turn(message: object) -> Turn:
    texts = []
    for part in value_at(message, "content", "parts"):
        text = part if isinstance(part, str) else string_at(part, "text")
        if text:
            texts.append(text)
    return Turn(keyword_at(message, "author", "role"), _CITATION.sub("", "\n".join(texts)))
