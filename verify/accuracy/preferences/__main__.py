"""Print how often preference extraction is right: `python3 verify preferences [--data DIR]`."""

import argparse
from itertools import islice
from pathlib import Path

from vault_tools.learning import events
from vault_tools.learning.preferences import weighing
from verify.accuracy.preferences import cases
from verify.harness.json_lines import Row, read_rows

CHATS = 200


def main() -> None:
    """Print the figures for our own sets, and with `--data` for the public ones."""
    parser = argparse.ArgumentParser(prog="verify preferences", description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with preferences/ and longmemeval-s/")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="start after the first N chats")
    parser.add_argument("--show", action="store_true", help="also print what the chats give")
    options = parser.parse_args()

    report_own_sets()
    if not options.data:
        return
    statements = options.data / "preferences" / "docs.jsonl.xz"
    chats = options.data / "longmemeval-s" / "docs.jsonl.xz"
    for file in (statements, chats):
        if not file.is_file():
            parser.error(f"{file} is missing")
    report_statements(statements)
    report_chats(chats, options.skip, options.show)


def report_own_sets() -> None:
    """Print a row for each of our labelled sets."""
    print("| Set | Cases | Right | Preferences right | Traps passed |")
    print("| --- | --- | --- | --- | --- |")
    for name in ("tuning", "test", "fresh"):
        labelled = cases.load(name)
        preferences = [case for case in labelled if not case.is_trap]
        traps = [case for case in labelled if case.is_trap]
        shares = [
            f"{sum(case.is_right for case in part) / len(part):.1%}"
            for part in (labelled, preferences, traps)
        ]
        print(f"| {name} | {len(labelled)} | {' | '.join(shares)} |")


def report_statements(file: Path) -> None:
    """Print how many of PrefEval's stated preferences are found."""
    found = [bool(cases.find_statements(row["text"])) for row in read_rows(file)]
    print(f"\nPrefEval: {sum(found)} of {len(found)} statements found, {sum(found) / len(found):.1%}.")


def report_chats(file: Path, skip: int, show: bool) -> None:
    """Print how many candidates LongMemEval's ordinary chats give, and with `show` their wording."""
    chats = list(islice(read_rows(file), skip, skip + CHATS))
    wordings = [wording for chat in chats for wording in find_proposals(chat)]
    print(f"LongMemEval-S: {len(wordings)} candidates from {len(chats)} chats.")
    if show:
        for wording in wordings:
            print(f"- {wording}")


def find_proposals(chat: Row) -> list[str]:
    """Return what `observe` would propose, given each of the person's turns."""
    said = (turn["text"] for turn in chat["turns"] if turn["role"] == "user" and turn["text"].strip())
    evidence = weighing.group_evidence(events.parse_event({"text": text}, "chat", ()) for text in said)
    settled = map(weighing.settle, evidence.values())
    return [preference.signal.wording for preference in settled if preference]


if __name__ == "__main__":
    main()
