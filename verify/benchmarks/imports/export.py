"""Generates a split ChatGPT export, with hidden messages, tool output and regenerated answers."""

import json
import random
import uuid
import zipfile
from pathlib import Path

_CHATS_IN_A_FILE = 100
_FIRST_CHAT_TIME = 1_700_000_000
_SECONDS_BETWEEN_CHATS = 9_000

# The words that make the search for secrets do its slower work are in every chat, as are long numbers.
_COMMON_WORDS = (
    "the a of to and in is that for with key token password secret build test 20240115 数据库 备份"
)
_LETTERS = "etaoinshrdlucmfwyp"
_MADE_UP_WORDS = 20_000
_SENTENCES = 50_000
_BYTES_IN_A_SENTENCE = 100

_LONGEST_ANSWER_SENTENCES = 30
# This share of questions gets an answer that is then regenerated, with a tool call, if the chat has the room.
_REGENERATED_SHARE = 0.4
_ROOM_TO_REGENERATE = 10_000


def write(file: Path, chats: int, chat_bytes: int) -> int:
    """Write the archive, and return the size of the JSON in it. The same arguments give the same chats."""
    chance = random.Random(chats)
    sentences = _make_sentences(chance)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file_number, first in enumerate(range(0, chats, _CHATS_IN_A_FILE)):
            numbers = range(first, min(chats, first + _CHATS_IN_A_FILE))
            listed = ",".join(_make_chat(number, chat_bytes, chance, sentences) for number in numbers)
            archive.writestr(f"conversations-{file_number:03}.json", f"[{listed}]")
        return sum(member.file_size for member in archive.infolist())


class _MessageTree:
    """The members of one chat's `mapping`. They are kept as JSON text, so that their size is known."""

    def __init__(self, started: int, chance: random.Random, sentences: list[str]) -> None:
        self._started = started
        self._chance = chance
        self._sentences = sentences
        self._members = ['"root": {"id": "root", "parent": null, "message": null}']

    @property
    def size(self) -> int:
        return sum(map(len, self._members))

    def add(self, parent: str, role: str, sentences: int) -> str:
        """Add a message of so many sentences below `parent`, and return its id."""
        node_id = str(uuid.UUID(int=self._chance.getrandbits(128), version=4))
        text = ".\n".join(self._chance.choices(self._sentences, k=sentences))
        message = {
            "id": node_id,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": self._started + len(self._members),
            "content": {"content_type": "text", "parts": [text]},
            "recipient": "all",
        }
        node = {"id": node_id, "parent": parent, "message": message}
        self._members.append(f'"{node_id}": {json.dumps(node)}')
        return node_id

    def to_json(self) -> str:
        return "{" + ", ".join(self._members) + "}"


def _make_sentences(chance: random.Random) -> list[str]:
    common = _COMMON_WORDS.split()
    made_up = ["".join(chance.choices(_LETTERS, k=chance.randint(3, 10))) for _ in range(_MADE_UP_WORDS)]
    return [" ".join(chance.choices(common, k=5) + chance.choices(made_up, k=9)) for _ in range(_SENTENCES)]


def _make_chat(number: int, size: int, chance: random.Random, sentences: list[str]) -> str:
    """Return one conversation of about `size` bytes, as JSON."""
    started = _FIRST_CHAT_TIME + number * _SECONDS_BETWEEN_CHATS
    tree = _MessageTree(started, chance, sentences)
    last = tree.add("root", "system", sentences=1)
    while tree.size < size:
        room = size - tree.size
        last = tree.add(last, "user", sentences=2)
        if room > _ROOM_TO_REGENERATE and chance.random() < _REGENERATED_SHARE:
            tree.add(last, "assistant", sentences=20)
            last = tree.add(last, "tool", sentences=25)
        fitting = max(1, room // _BYTES_IN_A_SENTENCE)
        last = tree.add(last, "assistant", sentences=min(fitting, _LONGEST_ANSWER_SENTENCES))
    fields = {"id": last, "title": f"Chat {number}", "create_time": started, "current_node": last}
    return json.dumps(fields).removesuffix("}") + f', "mapping": {tree.to_json()}}}'
