"""Print how often conflict verdicts are right: `python -m verify.accuracy.conflicts [--data DIR]`."""

import argparse
import os
from collections import Counter
from pathlib import Path

from vault_tools.guards.relations import relate
from vault_tools.models.embedder import Embedder
from verify.accuracy.conflicts import pairs

Tally = Counter[tuple[str, str]]


def main() -> None:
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
    sets = {name: pairs.rules(name) for name in ("tuning", "test", "fresh")}
    if options.data:
        files = [folder / "pairs.jsonl.xz" for folder in (options.data / "conflicts", options.data)]
        sets |= pairs.public(
            next(filter(Path.is_file, files), None) or parser.error(f"{files[1]} is missing")
        )
    print('| Set | Tiers | Pairs | Right | False "contradicts" | Precision | Recall |')
    print("| --- " * 7 + "|")
    for name, labelled in sets.items():
        for tiers, embedder in embedders.items():
            tally = Tally((pair.label, relate(pair.new, pair.old, embedder) or "none") for pair in labelled)
            print(f"| {name} | {tiers} | {len(labelled)} | {' | '.join(figures(tally))} |")


def figures(tally: Tally) -> list[str]:
    """The share of right verdicts, then the false alarm rate, precision and recall of "contradicts"."""
    right = sum(
        count
        for (label, verdict), count in tally.items()
        if label == verdict or (label == "agrees" and verdict in ("duplicate", "refines"))
    )
    true = sum(count for (label, _), count in tally.items() if label == "contradicts")
    raised = sum(count for (_, verdict), count in tally.items() if verdict == "contradicts")
    caught = tally["contradicts", "contradicts"]
    shares = (
        (right, tally.total()),
        (raised - caught, tally.total() - true),
        (caught, raised),
        (caught, true),
    )
    return [f"{part / whole:.1%}" if whole else "-" for part, whole in shares]


if __name__ == "__main__":
    main()
