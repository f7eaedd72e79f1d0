"""Generates a split ChatGPT export, with hidden messages, tool output and regenerated answers."""

import json
import random
import uuid
import zipfile
from pathlib import Path

CHATS_IN_A_FILE = 100

# The words that make the search for secrets do its slower work are in every chat, as are long numbers.
_COMMON = "the a of to and in is that for with key token password secret build test 20240115 数据库 备份"


def write(file: Path, chats: int, chat_bytes: int) -> int:
    """Returns the size of the JSON. The same arguments give the same chats."""
    chance = random.Random(chats)
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(3, 10))) for _ in range(20_000)]
    sentences = [
        " ".join(chance.choices(_COMMON.split(), k=5) + chance.choices(words, k=9)) for _ in range(50_000)
    ]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for first in range(0, chats, CHATS_IN_A_FILE):
            numbers = range(first, min(chats, first + CHATS_IN_A_FILE))
            listed = ",".join(_chat(number, chat_bytes, chance, sentences) for number in numbers)
            archive.writestr(f"conversations-{first // CHATS_IN_A_FILE:03}.json", f"[{listed}]")
        return sum(member.file_size for member in archive.infolist())


def _chat(number: int, size: int, chance: random.Random, sentences: list[str]) -> str:
    started, nodes = (
        1_700_000_000 + number * 9_000,
        ['"root": {"id": "root", "parent": null, "message": null}'],
    )

    def add(parent: str, role: str, length: int) -> str:
        name = str(uuid.UUID(int=chance.getrandbits(128), version=4))
        message = {
            "id": name,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": started + len(nodes),
            "content": {"content_type": "text", "parts": [".\n".join(chance.choices(sentences, k=length))]},
            "recipient": "all",
        }
        nodes.append(f'"{name}": {json.dumps({"id": name, "parent": parent, "message": message})}')
        return name

    last = add("root", "system", 1)
    while (room := size - sum(map(len, nodes))) > 0:
        last = add(last, "user", 2)
        if room > 10_000 and chance.random() < 0.4:
            add(last, "assistant", 20)
            last = add(last, "tool", 25)
        last = add(last, "assistant", max(1, min(30, room // 100)))
    fields = {"id": last, "title": f"Chat {number}", "create_time": started, "current_node": last}
    return f'{json.dumps(fields)[:-1]}, "mapping": {{{", ".join(nodes)}}}}}'
