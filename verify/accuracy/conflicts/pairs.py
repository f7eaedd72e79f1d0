"""The labelled pairs: our own sets of rules, and public sentence pairs."""

import json
import lzma
from pathlib import Path
from typing import NamedTuple

from vault_tools.guards.relations import Claim

# "a implies b" is what a duplicate and a refinement have in common.
_PUBLIC_LABELS = {"contradiction": "contradicts", "entailment": "agrees", "neutral": "none"}


class Pair(NamedTuple):
    label: str
    new: Claim
    old: Claim


def rules(name: str) -> list[Pair]:
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if not line.startswith("#")]
    return [Pair(label, _claim(new), _claim(old)) for label, new, old in rows]


def public(file: Path) -> dict[str, list[Pair]]:
    sources: dict[str, list[Pair]] = {}
    with lzma.open(file, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            pair = Pair(_PUBLIC_LABELS[row["label"]], Claim(row["a"]), Claim(row["b"]))
            sources.setdefault(row["source"], []).append(pair)
    return sources


def _claim(field: str) -> Claim:
    premise, _, text = field.rpartition(" => ")
    return Claim(text, premise)
