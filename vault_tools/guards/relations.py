"""Says whether one entry duplicates, contradicts or refines another. The answer is advice."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from vault_tools.guards.claims.agreement import find_agreement
from vault_tools.guards.claims.opposition import are_opposed
from vault_tools.guards.claims.parsed_claim import READ_CHARS, ParsedClaim, parse_claim, premises_differ
from vault_tools.guards.claims.synonyms import replace_synonyms
from vault_tools.guards.claims.tokens import tokenize

if TYPE_CHECKING:
    from vault_tools.models.embedder import Embedder

Relation = Literal["duplicate", "contradicts", "refines"]


@dataclass(frozen=True)
class Claim:
    """A lesson's guidance and premise, or a fact's text.

    An imported rule also has the `context` that it stood under, and the `scope` of files that it is for.
    """

    text: str
    premise: str = ""
    context: str = ""
    scope: tuple[str, ...] = ()

    @cached_property
    def may_be_inverted(self) -> bool:
        """Whether its context has a negation, so that the text alone may say the opposite of the rule."""
        if not self.context:
            return False
        return any(token.kind == "not" for token in tokenize(self.context[:READ_CHARS]))

    @cached_property
    def words(self) -> list[str]:
        """Its text, split at white space."""
        return self.text.split()

    @cached_property
    def reading(self) -> ParsedClaim:
        """The claim, parsed."""
        return parse_claim(self.text, self.premise)


def relate(new: Claim, old: Claim, embedder: Embedder | None) -> Relation | None:
    """Return how two claims are related, or None if they are unrelated or it is unclear.

    Vectors are tried only for a pair that the rules leave open.
    """
    if new.may_be_inverted or old.may_be_inverted:
        return "duplicate" if new == old else None
    if _apply_to_other_files(new, old):
        return None
    relation = _relate_by_rules(new, old)
    if relation is None and embedder is not None:
        relation = _relate_with_synonyms(new, old, embedder)
    # Few pairs are related at all, and that is quicker to see than whether their premises differ.
    if relation and premises_differ(new.reading, old.reading):
        return None
    return relation


def _apply_to_other_files(new: Claim, old: Claim) -> bool:
    """Return whether each claim is limited to files of its own."""
    return bool(new.scope and old.scope) and set(new.scope).isdisjoint(old.scope)


def _relate_by_rules(new: Claim, old: Claim) -> Relation | None:
    if new.words and new.words == old.words:
        return "duplicate"
    if are_opposed(new.reading, old.reading):
        return "contradicts"
    return find_agreement(new.reading, old.reading)


def _relate_with_synonyms(new: Claim, old: Claim, embedder: Embedder) -> Relation | None:
    """Put the new claim in the old one's words, and apply the rules again.

    A sentence's vector shows its topic but not whether it says yes or no, so the rules still decide.
    """
    reworded = replace_synonyms(new.text, new.reading, old.reading, embedder)
    if reworded == new.text:
        return None
    return _relate_by_rules(Claim(text=reworded, premise=new.premise), old)
