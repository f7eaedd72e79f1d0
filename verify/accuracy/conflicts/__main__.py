"""Print how often conflicts are judged rightly: `python3 verify conflicts [--data DIR]`."""

import argparse
import os
from pathlib import Path

from vault_tools.models.embedder import Embedder
from verify.accuracy.conflicts import pairs
from verify.accuracy.conflicts.pairs import Pair

COLUMNS = ("Set", "Tiers", "Pairs", "Right", 'False "contradicts"', "Precision", "Recall")


def main() -> None:
    """Print one row for each set of pairs, and a second if a model is given."""
    parser = argparse.ArgumentParser(prog="verify conflicts", description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a folder with pairs.jsonl.xz, or with conflicts/ that has it"
    )
    parser.add_argument("--model", type=Path, help="a model's folder, to measure the vector tier too")
    options = parser.parse_args()

    embedders: dict[str, Embedder | None] = {"rules": None}
    if options.model:
        from vault_tools.models.store import ModelStore

        embedders["rules + vectors"] = ModelStore(options.model).embedder(os.path.abspath(options.model))
    sets = {name: pairs.load_rules(name) for name in ("tuning", "test", "fresh")}
    if options.data:
        file = options.data / "conflicts" / "pairs.jsonl.xz"
        if not file.is_file():
            file = options.data / "pairs.jsonl.xz"
        if not file.is_file():
            parser.error(f"{file} is missing")
        sets |= pairs.load_public(file)

    print_row(*COLUMNS)
    print_row(*("---" for _ in COLUMNS))
    for name, labelled in sets.items():
        for tiers, embedder in embedders.items():
            print_row(name, tiers, str(len(labelled)), *measure(labelled, embedder))


def measure(labelled: list[Pair], embedder: Embedder | None) -> list[str]:
    """Return the share of right answers, then the false alarm rate, precision and recall of "contradicts"."""
    right = 0
    contradictions = 0
    reported = 0
    caught = 0
    for pair in labelled:
        answer = pair.judge(embedder)
        right += pair.accepts(answer)
        contradictions += pair.label == "contradicts"
        reported += answer == "contradicts"
        caught += pair.label == answer == "contradicts"
    return [
        format_share(right, len(labelled)),
        format_share(reported - caught, len(labelled) - contradictions),
        format_share(caught, reported),
        format_share(caught, contradictions),
    ]


def format_share(part: int, whole: int) -> str:
    """Return a percentage, or a dash for a share of nothing."""
    return f"{part / whole:.1%}" if whole else "-"


def print_row(*cells: str) -> None:
    """Print a row of a Markdown table."""
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
