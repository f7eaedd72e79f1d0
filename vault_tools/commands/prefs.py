"""`memory prefs`: show the active and pending preferences, and why."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Quote, Table
from vault_tools.core.requests import AllProjects, Arg, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.learning import events
from vault_tools.learning.preferences import weighing
from vault_tools.learning.preferences.signals import BASES
from vault_tools.services import loading, preferences
from vault_tools.services.inbox import waiting_candidates
from vault_tools.services.loading import load_visible
from vault_tools.vault import layout, limits
from vault_tools.vault.format.documents import Document


@dataclass(frozen=True)
class Preference:
    """`basis` is setting, statement or inference. What a person saved themselves counts as a statement."""

    key: str
    slug: str | None
    text: str
    value: str | None
    basis: str
    confidence: str | None
    evidence: list[str]
    path: str
    revision: str


@dataclass(frozen=True)
class Leaning:
    """Evidence that has made no candidate."""

    key: str
    value: str
    reason: str


@dataclass(frozen=True)
class Preferences(Recalled):
    active: list[Preference]
    pending: list[Preference]
    observed: list[Leaning]

    def blocks(self) -> Iterator[Block]:
        for state, listed in (("active", self.active), ("pending", self.pending)):
            for its in listed:
                sure = f", confidence {its.confidence}" * bool(its.confidence)
                facts = (state, its.slug or "global", f"{its.basis}{sure}", its.path)
                yield Quote(
                    its.key, facts, "\n".join([its.text, *(f"  evidence: {e}" for e in its.evidence)])
                )
        if not self.active and not self.pending:
            yield Line("No preference is active or pending.")
        if self.observed:
            yield Line("Observed, and not proposed:")
            yield Table(("key", "value", "why"), [(its.key, its.value, its.reason) for its in self.observed])


@dataclass(frozen=True)
class Prefs(Request[Preferences]):
    key: Annotated[str, Arg("only this key, or those below it", "KEY", limit=200)] = ""
    _: KW_ONLY
    all: AllProjects = False
    budget: Budget = limits.OUTPUT_CHARS


def prefs(session: Session, request: Prefs) -> Preferences:
    view, prefix = session.lenient_view(request.all), request.key.lower().rstrip(":")

    def is_asked(key: str | None) -> bool:
        return bool(key) and (not prefix or f"{key}:".startswith(f"{prefix}:"))

    listed = [path for path in loading.guidance_paths(session, view) if is_asked(layout.preference_key(path))]
    active = [_shown(entry, entry.path) for entry in load_visible(session, view, listed)]
    pending = [
        _shown(c.file, c.proposal.target)
        for c in waiting_candidates(session, request.all)
        if is_asked(layout.preference_key(c.proposal.target)) and c.proposal.action != "retire"
        if not c.file.restricted and (request.all or c.proposal.slug in (None, session.slug))
    ]
    leanings = [leaning for leaning in _leanings(session, [*active, *pending]) if is_asked(leaning.key)]
    kept = capped([*active, *pending], lambda p: len(p.text) + sum(map(len, p.evidence)), request.budget)
    omitted = len(active) + len(pending) - len(kept)
    return Preferences(kept[: len(active)], kept[len(active) :], leanings[:50], omitted=omitted)


def _leanings(session: Session, shown: list[Preference]) -> Iterator[Leaning]:
    seen = (event for event in events.kept(session.vault) if event.slug in (None, session.slug))
    for (_, key), evidence in weighing.by_key(seen).items():
        latest, held = evidence[-1][1], [p for p in shown if p.key == key]
        if not latest.value or any(p.value == latest.value or p.text == latest.wording for p in held):
            continue
        count = sum(signal.value == latest.value for _, signal in evidence)
        if above := [p.basis for p in held if p.basis in BASES[BASES.index(latest.basis) + 1 :]]:
            yield Leaning(key, latest.value, f"this {latest.basis} is outranked by a {above[0]}")
        elif latest.basis == "inference" and count < weighing.ENOUGH:
            yield Leaning(key, latest.value, f"{count} of the {weighing.ENOUGH} events that it takes")


def _shown(entry: Document, target: str) -> Preference:
    return Preference(
        key=layout.preference_key(target) or "",
        slug=layout.slug_of(target),
        text=entry.body.strip(),
        value=preferences.learned_field(entry, "value"),
        basis=preferences.basis_of(entry),
        confidence=preferences.learned_field(entry, "confidence"),
        evidence=list(entry.evidence),
        path=entry.path,
        revision=entry.revision,
    )
