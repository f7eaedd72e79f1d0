"""ChatGPT's export: of each conversation, the branch that the person last saw."""

import re
from collections.abc import Iterator

from vault_tools.exchange.items import Found, Options, Skipped
from vault_tools.exchange.readers import chats, json_records
from vault_tools.exchange.readers.json_records import at, keyword, moment, string
from vault_tools.exchange.sources import Source
from vault_tools.vault.format.conversations import Turn

MANIFEST = "export_manifest.json"

_NAME = re.compile(r"conversations(-\d+)?\.json")
_SIGNS = ("chat.html", "user.json", MANIFEST)
# The marks of citations, which only the web page can draw.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[\\d:]+†[^】]{0,200}】")


def recognises(source: Source) -> bool:
    if source.suffix != ".json":
        return False
    head = source.head(65_536).replace(b"\0", b"")
    is_tree = re.search(rb'"mapping"\s*:\s*\{', head) and re.search(rb'"(parent|message)"\s*:', head)
    return bool(is_tree or _NAME.fullmatch(source.name))


def accessories(files: list[Source]) -> set[tuple[str, ...]]:
    """All else in an export: the same chats as a web page, account data, and media."""
    signed = {file.parts[:-1] for file in files if file.name in _SIGNS or not file.on_disk}
    exports = signed & {file.parts[:-1] for file in files if _NAME.fullmatch(file.name)}
    return {file.parts for file in files if file.is_below(exports) and not _NAME.fullmatch(file.name)}


def missing_parts(files: list[Source]) -> Iterator[Skipped]:
    """The files that a split export's manifest lists, and that are not there."""
    present = {file.name for file in files}
    for manifest in (file for file in files if file.name == MANIFEST):
        listed = at(json_records.of_file(manifest), "logical_files", "conversations.json", "files")
        names = map(str, listed) if isinstance(listed, list) else ()
        for name in (name for name in names if name.rpartition("/")[2] not in present):
            reason = "The export's manifest lists it, but it is missing. Import the export's other parts too."
            yield Skipped(manifest.origin.removesuffix(MANIFEST) + name, reason, True)


def read(source: Source, options: Options) -> Found:
    with source.open() as stream:
        for number, chat in enumerate(json_records.of_list(stream, "conversations"), 1):
            its_id = string(chat, "conversation_id") or string(chat, "id")
            yield from _conversation(chat, its_id, f"{source.origin}#{its_id[:100] or number}", source)


def _conversation(chat: object, its_id: str, origin: str, source: Source) -> Found:
    nodes, title = at(chat, "mapping"), string(chat, "title")
    named = f"{origin} ({title})" if title else origin
    if at(chat, "is_do_not_remember") is True:
        yield Skipped(named, "It is marked as not to be remembered.")
    elif not isinstance(nodes, dict):
        yield Skipped(named, "It is not a conversation: it has no `mapping`.", True)
    elif (branch := _branch(nodes, string(chat, "current_node"))) is None:
        yield Skipped(named, "Its messages form a cycle, so their order is unknown.", True)
    else:
        times = [time for message in branch if (time := moment(at(message, "create_time")))]
        started = moment(at(chat, "create_time")) or min(times, default=None)
        revised = moment(at(chat, "update_time")) or max(times, default=None)
        turns = filter(None, map(_turn, branch))
        yield from chats.items_of(
            chats.Chat("chatgpt", its_id, title, turns, started, revised), origin, source.modified
        )


def _branch(nodes: dict[str, object], current: str) -> list[object] | None:
    """The messages from the root to `current`, or else to the newest leaf. None for a cycle."""
    if nodes and current not in nodes:
        parents = {string(node, "parent") for node in nodes.values()}
        leaves = [name for name in reversed(nodes) if name not in parents] or list(nodes)
        current = max(leaves, key=lambda name: moment(at(nodes[name], "message", "create_time")) or 0)
    path: dict[str, object] = {}
    while current in nodes:
        if current in path:
            return None
        path[current] = at(nodes[current], "message")
        current = string(nodes[current], "parent")
    return list(path.values())[::-1]


def _turn(message: object) -> Turn | None:
    speaker, parts = keyword(message, "author", "role"), at(message, "content", "parts")
    is_shown = (
        speaker in ("user", "assistant")
        and keyword(message, "recipient") in ("", "all")
        and keyword(message, "content", "content_type") in ("", "text", "multimodal_text")
        and not at(message, "metadata", "is_visually_hidden_from_conversation")
    )
    if not is_shown or not isinstance(parts, list):
        return None
    words = (part if isinstance(part, str) else string(part, "text") for part in parts)
    return Turn(speaker, _CITATION.sub("", "\n".join(filter(None, words))))
