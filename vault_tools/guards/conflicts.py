"""Say whether one entry duplicates, contradicts or refines another. The answer is advice."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, Literal, NamedTuple

from vault_tools.guards.claims.agreement import agreement
from vault_tools.guards.claims.opposition import opposed
from vault_tools.guards.claims.reading import premises_differ, reading

if TYPE_CHECKING:
    from vault_tools.models.embedder import Embedder

Relation = Literal["duplicate", "contradicts", "refines"]


class Claim(NamedTuple):
    text: str
    premise: str = ""


def relate(new: Claim, old: Claim, embedder: Embedder | None) -> Relation | None:
    one, other = reading(*new), reading(*old)
    if premises_differ(one, other):
        return None
    if new.text.split() == old.text.split():
        return "duplicate"
    if any(opposed(*pair) for pair in product(one.statements, other.statements)):
        return "contradicts"
    return agreement(one, other)
