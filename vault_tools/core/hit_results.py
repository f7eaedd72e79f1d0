"""The results of a search."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Line
from vault_tools.core.entry_quotes import quote_entry
from vault_tools.core.results import CheckState, Recalled
from vault_tools.text.phrases import phrase


@dataclass(frozen=True)
class Hit:
    """An entry that a search found, and how its premise stands."""

    path: str
    section: str | None
    revision: str
    title: str
    kind: str
    score: float
    text: str
    check: CheckState | None
    check_detail: str | None
    explanation: str | None


@dataclass(frozen=True)
class Hits(Recalled):
    """What a search found, best first. `mode` is `hybrid`, `keyword` or `regex`."""

    hits: list[Hit]
    mode: str

    def blocks(self) -> Iterator[Block]:
        for hit in self.hits:
            yield quote_entry(hit, hit.explanation)
        if not self.hits:
            yield Line("Nothing found.")

    def how_to_see_more(self) -> str:
        return phrase("raise {--limit} or {--budget}, or use more exact keywords")
