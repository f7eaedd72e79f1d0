"""Reads retrieval sets: JSON Lines tables, and the original files of LongMemEval and LoCoMo."""

import json
import lzma
import re
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.text import dates

LESSONS = Path(__file__).with_name("lessons.toml")


class Item(NamedTuple):
    """One thing to find, as the Markdown that a vault would hold."""

    id: str
    text: str
    is_conversation: bool = False
    date: float | None = None


class Question(NamedTuple):
    text: str
    gold: frozenset[str]
    asked_at: float | None = None


class Pool(NamedTuple):
    """Questions, and the items that they are asked of."""

    items: list[Item]
    questions: list[Question]


def discover(folder: Path) -> dict[str, Path]:
    """The sets in `folder`, by name."""
    tables = {path.parent.name: path.parent for path in sorted(folder.glob("*/queries.jsonl*"))}
    originals = [*folder.glob("longmemeval*.json"), *folder.glob("locomo*.json")]
    return tables | {path.stem: path for path in sorted(originals)}


def load(path: Path) -> list[Pool]:
    try:
        if path.is_dir():
            return _tables(path)
        if path.suffix == ".toml":
            return [_lessons(path)]
        records = json.loads(path.read_bytes())
        return [_locomo(r) if "qa" in r else _longmemeval(r) for r in records]
    except (OSError, ValueError, KeyError, TypeError, lzma.LZMAError) as error:
        raise VaultError(
            "bad_data",
            f"{path} cannot be read as a set: {error!r}.",
            "See docs/benchmarks.md for the formats.",
        ) from error


def _tables(folder: Path) -> list[Pool]:
    texts = {
        row["id"]: _transcript([(t["role"], t["text"]) for t in row["turns"]])
        if "turns" in row
        else row["text"]
        for row in _rows(folder, "docs")
    }
    pools: dict[str, Pool] = {}
    for row in _rows(folder, "queries"):
        members = row.get("pool")
        if (key := json.dumps(members)) not in pools:
            dated = [Item(m["id"], texts[m["id"]], True, dates.parse(m["date"])) for m in members or ()]
            pools[key] = Pool(dated or [Item(*pair) for pair in texts.items()], [])
        asked_at = dates.parse(row["asked_at"]) if "asked_at" in row else None
        pools[key].questions.append(Question(row["query"], frozenset(row["gold"]), asked_at))
    return list(pools.values())


def _rows(folder: Path, name: str) -> Iterator[dict[str, Any]]:
    packed = folder / f"{name}.jsonl.xz"
    with lzma.open(packed) if packed.exists() else packed.with_suffix("").open("rb") as lines:
        yield from map(json.loads, lines)


def _longmemeval(record: dict[str, Any]) -> Pool:
    def moment(typed: str) -> float:
        return dates.parse(re.sub(r" \(\w+\)", "", typed))

    # The original ids say which chats hold the answer, so they must not become file names.
    names = {id: f"{number:04}" for number, id in enumerate(record["haystack_session_ids"])}
    chats = zip(
        record["haystack_session_ids"], record["haystack_sessions"], record["haystack_dates"], strict=True
    )
    items = {
        id: Item(names[id], _transcript([(t["role"], t["content"]) for t in turns]), True, moment(date))
        for id, turns, date in chats
        if turns
    }
    if record["question_id"].endswith("_abs"):
        return Pool([], [])
    gold = frozenset(names[id] for id in record["answer_session_ids"])
    return Pool(list(items.values()), [Question(record["question"], gold, moment(record["question_date"]))])


def _locomo(record: dict[str, Any]) -> Pool:
    def said(turn: dict[str, str]) -> tuple[str, str]:
        picture = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
        return turn["speaker"], turn["text"] + picture

    items = []
    for key, turns in record["conversation"].items():
        if number := re.fullmatch(r"session_(\d+)", key):
            date = datetime.strptime(record["conversation"][f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
            text = _transcript([said(turn) for turn in turns])
            items.append(Item(number[1], text, True, date.replace(tzinfo=UTC).timestamp()))
    questions = [
        Question(qa["question"], gold)
        for qa in record["qa"]
        if qa["category"] <= 4 and (gold := frozenset(re.findall(r"D:?(\d+):", " ".join(qa["evidence"]))))
    ]
    return Pool(items, questions)


def _lessons(path: Path) -> Pool:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    items, questions = [], [Question(text, frozenset()) for text in table["absent"]]
    for number, (title, premise, guidance, why, *asked) in enumerate(table["lessons"]):
        text = f"# {title}\n\n## Premise\n{premise}\n\n## Guidance\n{guidance}\n\n## Why\n{why}\n"
        items.append(Item(f"{number:04}", text))
        questions += [Question(question, frozenset([items[-1].id])) for question in asked]
    return Pool(items, questions)


def _transcript(turns: list[tuple[str, str]]) -> str:
    return "".join(f"## {speaker}\n\n{text}\n\n" for speaker, text in turns)
