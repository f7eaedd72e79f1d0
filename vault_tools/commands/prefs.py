"""`memory prefs`: show the active and pending preferences, and why."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Quote, Table
from vault_tools.core.requests import AllProjects, Arg, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.learning import events, learned_fields
from vault_tools.learning.preferences import weighing
from vault_tools.learning.preferences.signals import BASES, Signal
from vault_tools.services import loading
from vault_tools.services.inbox import waiting_candidates
from vault_tools.vault import layout, limits
from vault_tools.vault.format.documents import Document

# No preference has a longer key.
_KEY_CHARS = 200
# These rows are not counted against the budget, so their number is bounded.
_MAX_OBSERVATIONS = 50


@dataclass(frozen=True)
class Preference:
    """A preference and what it rests on.

    `basis` is setting, statement or inference. What a person saved themselves counts as a statement.
    """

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
class Observation:
    """A value that the events point to, and the reason why it has made no candidate."""

    key: str
    value: str
    reason: str


@dataclass(frozen=True)
class Preferences(Recalled):
    """The preferences in force, those in the inbox, and those that were only observed."""

    active: list[Preference]
    pending: list[Preference]
    observed: list[Observation]

    def blocks(self) -> Iterator[Block]:
        yield from (_show_preference(preference, "active") for preference in self.active)
        yield from (_show_preference(preference, "pending") for preference in self.pending)
        if not self.active and not self.pending:
            yield Line("No preference is active or pending.")
        if self.observed:
            yield Line("Observed, and not proposed:")
            yield Table(
                columns=("key", "value", "why"),
                rows=[(seen.key, seen.value, seen.reason) for seen in self.observed],
            )


@dataclass(frozen=True)
class Prefs(Request[Preferences]):
    """Which preferences to show."""

    key: Annotated[str, Arg("only this key, or those below it", "KEY", limit=_KEY_CHARS)] = ""
    _: KW_ONLY
    all: AllProjects = False
    budget: Budget = limits.OUTPUT_CHARS

    def includes(self, key: str | None) -> bool:
        """Return whether `key` is the one asked for, or below it."""
        if not key:
            return False
        asked = self.key.lower().rstrip(":")
        return not asked or key == asked or key.startswith(f"{asked}:")


def prefs(session: Session, request: Prefs) -> Preferences:
    """Return the preferences that fit the budget, the active ones first."""
    active = _list_active(session, request)
    pending = _list_pending(session, request)
    both = [*active, *pending]
    observed = [seen for seen in _find_observations(session, both) if request.includes(seen.key)]
    kept = capped(both, _measure_preference, request.budget)
    return Preferences(
        active=kept[: len(active)],
        pending=kept[len(active) :],
        observed=observed[:_MAX_OBSERVATIONS],
        omitted=len(both) - len(kept),
    )


def _list_active(session: Session, request: Prefs) -> list[Preference]:
    view = session.lenient_view(request.all)
    guidance = loading.guidance_paths(session, view)
    paths = [path for path in guidance if request.includes(layout.preference_key(path))]
    return [_to_preference(entry, entry.path) for entry in loading.load_visible(session, view, paths)]


def _list_pending(session: Session, request: Prefs) -> list[Preference]:
    pending = []
    for candidate in waiting_candidates(session, request.all):
        proposal = candidate.proposal
        if proposal.action not in ("add", "replace") or candidate.file.restricted:
            continue
        is_in_scope = request.all or proposal.slug in (None, session.slug)
        if is_in_scope and request.includes(layout.preference_key(proposal.target)):
            pending.append(_to_preference(candidate.file, proposal.target))
    return pending


def _find_observations(session: Session, preferences: list[Preference]) -> Iterator[Observation]:
    """Yield the latest value seen for each key, where there is a reason why it is not among `preferences`."""
    in_scope = (event for event in events.load(session.vault) if event.slug in (None, session.slug))
    for (_, key), evidence in weighing.group_evidence(in_scope).items():
        signals = [signal for _, signal in evidence]
        same_key = [preference for preference in preferences if preference.key == key]
        if reason := _explain_not_proposed(signals, same_key):
            yield Observation(key=key, value=signals[-1].value, reason=reason)


def _explain_not_proposed(signals: list[Signal], preferences: list[Preference]) -> str | None:
    """Return why the latest of a key's signals has made no candidate, if it is outranked or too rare."""
    latest = signals[-1]
    if not latest.value:
        return None
    if any(other.value == latest.value or other.text == latest.wording for other in preferences):
        return None
    stronger_bases = BASES[BASES.index(latest.basis) + 1 :]
    for preference in preferences:
        if preference.basis in stronger_bases:
            return f"this {latest.basis} is outranked by a {preference.basis}"
    agreeing = [signal for signal in signals if signal.value == latest.value]
    if latest.basis == "inference" and len(agreeing) < weighing.ENOUGH:
        return f"{len(agreeing)} of the {weighing.ENOUGH} events that it takes"
    return None


def _to_preference(entry: Document, target: str) -> Preference:
    """Return an entry or a candidate as a result. `target` is its path once it is in force."""
    return Preference(
        key=layout.preference_key(target) or "",
        slug=layout.slug_of(target),
        text=entry.body.strip(),
        value=learned_fields.read_field(entry, "value"),
        basis=learned_fields.read_basis(entry),
        confidence=learned_fields.read_field(entry, "confidence"),
        evidence=list(entry.evidence),
        path=entry.path,
        revision=entry.revision,
    )


def _measure_preference(preference: Preference) -> int:
    return sum(len(text) for text in [preference.text, *preference.evidence])


def _show_preference(preference: Preference, state: str) -> Quote:
    basis = preference.basis
    if preference.confidence:
        basis += f", confidence {preference.confidence}"
    lines = [preference.text, *(f"  evidence: {quote}" for quote in preference.evidence)]
    facts = (state, preference.slug or "global", basis, preference.path)
    return Quote(heading=preference.key, facts=facts, text="\n".join(lines))
