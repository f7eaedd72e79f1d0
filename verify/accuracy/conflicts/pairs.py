"""Loads the labelled pairs: our own sets of rules, and public sentence pairs."""

import json
import lzma
from pathlib import Path
from typing import NamedTuple

from vault_tools.guards.relations import Claim, relate
from vault_tools.models.embedder import Embedder

# "a implies b" is what a duplicate and a refinement have in common.
_PUBLIC_LABELS = {"contradiction": "contradicts", "entailment": "agrees", "neutral": "none"}


class Pair(NamedTuple):
    """Two claims, and how they are related: a relation, "agrees" or "none"."""

    label: str
    new: Claim
    old: Claim

    def judge(self, embedder: Embedder | None = None) -> str:
        """Return the relation that the product finds, or "none"."""
        return relate(self.new, self.old, embedder) or "none"

    def accepts(self, answer: str) -> bool:
        """Return whether an answer fits the label."""
        if self.label == "agrees":
            return answer in ("duplicate", "refines")
        return answer == self.label


def load_rules(name: str) -> list[Pair]:
    """Return one of our own sets: tuning, test or fresh."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [parse_pair(line) for line in lines if not line.startswith("#")]


def load_public(file: Path) -> dict[str, list[Pair]]:
    """Return the public pairs, by their source."""
    sources: dict[str, list[Pair]] = {}
    with lzma.open(file, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            pair = Pair(label=_PUBLIC_LABELS[row["label"]], new=Claim(row["a"]), old=Claim(row["b"]))
            sources.setdefault(row["source"], []).append(pair)
    return sources


def parse_pair(line: str) -> Pair:
    """Parse `label | new | old`, where a claim may start with `premise => `."""
    label, new, old = line.split(" | ")
    return Pair(label=label, new=_parse_claim(new), old=_parse_claim(old))


def _parse_claim(field: str) -> Claim:
    premise, _, text = field.rpartition(" => ")
    return Claim(text=text, premise=premise)
