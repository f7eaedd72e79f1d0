"""Reads retrieval sets: JSON Lines tables, and the original files of LongMemEval and LoCoMo."""

import json
import lzma
import re
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.text import dates
from verify.harness.json_lines import Row, read_rows

LESSONS = Path(__file__).with_name("lessons.toml")
# The questions of the category after it have no answer in the conversation.
_LAST_ANSWERABLE_CATEGORY = 4


class Item(NamedTuple):
    """One thing to find, as the Markdown that a vault would hold."""

    id: str
    text: str
    is_conversation: bool = False
    date: float | None = None


class Question(NamedTuple):
    """A query, and the ids of the items that answer it. With none, nothing should be found."""

    text: str
    gold: frozenset[str]
    asked_at: float | None = None


class Pool(NamedTuple):
    """Questions, and the items that they are asked of."""

    items: list[Item]
    questions: list[Question]


def discover(folder: Path) -> dict[str, Path]:
    """Return the sets in `folder`, by name."""
    tables = {path.parent.name: path.parent for path in sorted(folder.glob("*/queries.jsonl*"))}
    originals = [*folder.glob("longmemeval*.json"), *folder.glob("locomo*.json")]
    return tables | {path.stem: path for path in sorted(originals)}


def load(path: Path) -> list[Pool]:
    """Return the pools of a set, in whichever format it is."""
    try:
        if path.is_dir():
            return _read_tables(path)
        if path.suffix == ".toml":
            return [_read_lessons(path)]
        records = json.loads(path.read_bytes())
        return [_read_locomo(record) if "qa" in record else _read_longmemeval(record) for record in records]
    except (OSError, ValueError, KeyError, TypeError, lzma.LZMAError) as error:
        raise VaultError(
            "bad_data",
            f"{path} cannot be read as a set: {error!r}.",
            "See docs/benchmarks.md for the formats.",
        ) from error


def format_lesson(title: str, premise: str, guidance: str, why: str) -> str:
    """Return a lesson's Markdown, without front matter."""
    return f"# {title}\n\n## Premise\n{premise}\n\n## Guidance\n{guidance}\n\n## Why\n{why}\n"


def _read_tables(folder: Path) -> list[Pool]:
    texts = {row["id"]: _text_of(row) for row in _read_table(folder, "docs")}
    # Queries that name the same members share a pool. One that names none is asked of every document.
    pools: dict[str, Pool] = {}
    for row in _read_table(folder, "queries"):
        members = row.get("pool")
        key = json.dumps(members)
        if key not in pools:
            pools[key] = Pool(items=_select_items(texts, members), questions=[])
        asked_at = dates.parse(row["asked_at"]) if "asked_at" in row else None
        pools[key].questions.append(Question(row["query"], frozenset(row["gold"]), asked_at))
    return list(pools.values())


def _text_of(document: Row) -> str:
    if "turns" in document:
        return format_transcript([(turn["role"], turn["text"]) for turn in document["turns"]])
    return str(document["text"])


def _select_items(texts: dict[str, str], members: list[dict[str, str]] | None) -> list[Item]:
    """Return the members as dated conversations, or with no members every text as a note."""
    if not members:
        return [Item(item_id, text) for item_id, text in texts.items()]
    return [
        Item(member["id"], texts[member["id"]], is_conversation=True, date=dates.parse(member["date"]))
        for member in members
    ]


def _read_table(folder: Path, name: str) -> Iterator[Row]:
    packed = folder / f"{name}.jsonl.xz"
    return read_rows(packed if packed.exists() else packed.with_suffix(""))


def _read_longmemeval(record: Row) -> Pool:
    is_unanswerable = record["question_id"].endswith("_abs")
    if is_unanswerable:
        return Pool(items=[], questions=[])
    chat_ids = record["haystack_session_ids"]
    # The original ids say which chats hold the answer, so they must not become file names.
    names = {chat_id: f"{number:04}" for number, chat_id in enumerate(chat_ids)}
    items = {}
    for chat_id, turns, date in zip(
        chat_ids, record["haystack_sessions"], record["haystack_dates"], strict=True
    ):
        if turns:
            text = format_transcript([(turn["role"], turn["content"]) for turn in turns])
            items[chat_id] = Item(names[chat_id], text, is_conversation=True, date=_parse_date(date))
    gold = frozenset(names[chat_id] for chat_id in record["answer_session_ids"])
    question = Question(record["question"], gold, asked_at=_parse_date(record["question_date"]))
    return Pool(list(items.values()), [question])


def _parse_date(text: str) -> float:
    """Return the time of a date such as `2023/05/30 (Tue) 23:40`."""
    return dates.parse(re.sub(r" \(\w+\)", "", text))


def _read_locomo(record: Row) -> Pool:
    def read_turn(turn: dict[str, str]) -> tuple[str, str]:
        picture = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
        return turn["speaker"], turn["text"] + picture

    items = []
    for key, turns in record["conversation"].items():
        if session := re.fullmatch(r"session_(?P<number>\d+)", key):
            date = datetime.strptime(record["conversation"][f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
            seconds = date.replace(tzinfo=UTC).timestamp()
            text = format_transcript([read_turn(turn) for turn in turns])
            items.append(Item(session["number"], text, is_conversation=True, date=seconds))
    questions = []
    for asked in record["qa"]:
        if asked["category"] <= _LAST_ANSWERABLE_CATEGORY:
            sessions = re.findall(r"D:?(\d+):", " ".join(asked["evidence"]))
            if sessions:
                questions.append(Question(asked["question"], frozenset(sessions)))
    return Pool(items, questions)


def _read_lessons(path: Path) -> Pool:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    items = []
    questions = [Question(text, frozenset()) for text in table["absent"]]
    for number, (title, premise, guidance, why, *asked) in enumerate(table["lessons"]):
        item = Item(f"{number:04}", format_lesson(title, premise, guidance, why))
        items.append(item)
        questions += [Question(question, frozenset([item.id])) for question in asked]
    return Pool(items, questions)


def format_transcript(turns: list[tuple[str, str]]) -> str:
    """Return the Markdown of a conversation, from each turn's speaker and text."""
    return "".join(f"## {speaker}\n\n{text}\n\n" for speaker, text in turns)
