"""Print how often preference extraction is right: `python3 verify preferences [--data DIR]`."""

import argparse
import json
import lzma
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from vault_tools.learning import events
from vault_tools.learning.preferences import weighing
from verify.accuracy.preferences import cases

CHATS = 200


def main() -> None:
    parser = argparse.ArgumentParser(prog="verify preferences", description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with preferences/ and longmemeval-s/")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="start after the first N chats")
    parser.add_argument("--show", action="store_true", help="also print what the chats give")
    options = parser.parse_args()
    print("| Set | Cases | Right | Preferences right | Traps passed |\n" + "| --- " * 5 + "|")
    for name in ("tuning", "test", "fresh"):
        labelled = cases.load(name)
        parts = (labelled, [c for c in labelled if not c.is_trap], [c for c in labelled if c.is_trap])
        shares = (f"{sum(case.is_right for case in part) / len(part):.1%}" for part in parts)
        print(f"| {name} | {len(labelled)} | {' | '.join(shares)} |")
    if not options.data:
        return
    files = [options.data / name / "docs.jsonl.xz" for name in ("preferences", "longmemeval-s")]
    if missing := [file for file in files if not file.is_file()]:
        parser.error(f"{missing[0]} is missing")
    found = [bool(cases.stated(row["text"])) for row in rows(files[0])]
    print(f"\nPrefEval: {sum(found)} of {len(found)} statements found, {sum(found) / len(found):.1%}.")
    chats = [proposed(chat) for chat in islice(rows(files[1]), options.skip, options.skip + CHATS)]
    print(f"LongMemEval-S: {sum(map(len, chats))} candidates from {len(chats)} chats.")
    for wording in (wording for chat in chats for wording in chat) if options.show else ():
        print(f"- {wording}")


def proposed(chat: dict[str, Any]) -> list[str]:
    """What `observe` would propose, given each of the person's turns."""
    said = (turn["text"] for turn in chat["turns"] if turn["role"] == "user" and turn["text"].strip())
    evidence = weighing.by_key(events.event_of({"text": text}, "chat", ()) for text in said)
    return [found.signal.wording for items in evidence.values() if (found := weighing.settle(items))]


def rows(file: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(file, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


if __name__ == "__main__":
    main()
