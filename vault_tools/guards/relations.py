"""Say whether one entry duplicates, contradicts or refines another. The answer is advice."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from vault_tools.guards.claims.agreement import agreement
from vault_tools.guards.claims.opposition import opposed
from vault_tools.guards.claims.parsed_claim import ParsedClaim, parse_claim, premises_differ
from vault_tools.guards.claims.synonyms import in_the_words_of

if TYPE_CHECKING:
    from vault_tools.models.embedder import Embedder

Relation = Literal["duplicate", "contradicts", "refines"]


@dataclass(frozen=True)
class Claim:
    """A lesson's guidance and premise, or a fact's text."""

    text: str
    premise: str = ""

    @cached_property
    def reading(self) -> ParsedClaim:
        return parse_claim(self.text, self.premise)


def relate(new: Claim, old: Claim, embedder: Embedder | None) -> Relation | None:
    """A cascade: each tier sees only the pairs that the tiers before it left open."""
    if premises_differ(new.reading, old.reading):
        return None
    return _by_rules(new, old) or _by_vectors(new, old, embedder)


def _by_rules(new: Claim, old: Claim) -> Relation | None:
    if new.text.strip() and new.text.split() == old.text.split():
        return "duplicate"
    one, other = new.reading, old.reading
    return "contradicts" if opposed(one, other) else agreement(one, other)


def _by_vectors(new: Claim, old: Claim, embedder: Embedder | None) -> Relation | None:
    """A sentence's vector shows its topic but not whether it says yes or no, so the rules still decide."""
    if embedder is None:
        return None
    reworded = in_the_words_of(new.text, new.reading, old.reading, embedder)
    return None if reworded == new.text else _by_rules(Claim(reworded, new.premise), old)
