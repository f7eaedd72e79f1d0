"""Preferences: proposing what the evidence has settled, and showing which are in force and why."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.learning import events
from vault_tools.learning.preferences import verdicts
from vault_tools.learning.preferences.signals import AVOID, BASES
from vault_tools.learning.preferences.verdicts import Verdict
from vault_tools.learning.preferences.vocabulary import tools
from vault_tools.operations import inbox, lessons, proposing, reading
from vault_tools.operations.proposing import Proposed
from vault_tools.operations.requests import AllProjects, Arg, Budget, Request
from vault_tools.operations.results import Recalled, capped
from vault_tools.operations.session import Session
from vault_tools.vault import candidates, dates, documents, editing, layout, limits, paths
from vault_tools.vault.candidates import Candidate, Proposal
from vault_tools.vault.documents import Document
from vault_tools.vault.text import gist, revision_of

_QUOTED_EVENTS = 5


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


@dataclass(frozen=True)
class Prefs(Request[Preferences]):
    key: Annotated[str, Arg("only this key, or those below it", "KEY", limit=200)] = ""
    _: KW_ONLY
    all: AllProjects = False
    budget: Budget = limits.OUTPUT_CHARS


def prefs(session: Session, request: Prefs) -> Preferences:
    view, prefix = session.given_view(request.all), request.key.lower().rstrip(":")

    def is_asked(key: str | None) -> bool:
        return bool(key) and (not prefix or f"{key}:".startswith(f"{prefix}:"))

    listed = [path for path in reading.guidance_paths(session, view) if is_asked(layout.preference_key(path))]
    active = [_shown(entry, entry.path) for entry in reading.loaded(session, view, listed)]
    pending = [
        _shown(c.file, c.proposal.target)
        for c in inbox.in_scope(session, request.all)
        if is_asked(layout.preference_key(c.proposal.target)) and c.proposal.action != "retire"
        if not c.file.restricted and (request.all or c.proposal.slug in (None, session.slug))
    ]
    leanings = [leaning for leaning in _leanings(session, [*active, *pending]) if is_asked(leaning.key)]
    kept = capped([*active, *pending], lambda p: len(p.text) + sum(map(len, p.evidence)), request.budget)
    omitted = len(active) + len(pending) - len(kept)
    return Preferences(kept[: len(active)], kept[len(active) :], leanings[:50], omitted=omitted)


def propose(
    session: Session, settled: Mapping[tuple[str | None, str], Verdict], internal: bool = False
) -> list[Proposed]:
    """A new value takes the place of one that still waits, unless that one outranks it."""
    offers, outdated = [], list[Candidate]()
    with session.writer.locked():
        waiting = candidates.waiting(session.vault.root)
        for (slug, key), verdict in settled.items():
            signal = verdict.signal
            key, value = _aimed(session, slug, key, signal.value, waiting)
            target = layout.preference_path(slug, key)
            rivals = [c for c in waiting if c.proposal.target == target and c.proposal.action != "retire"]
            active, rank = _in_force(session, slug, key), BASES.index(signal.basis)
            if any(_rank(entry) > rank for entry in filter(None, [active, *(c.file for c in rivals)])):
                continue
            same = [c for c in rivals if _says(c.file, value, signal.wording) and _rank(c.file) == rank]
            outdated += [c for c in rivals if c not in same and c.file.field("basis")]
            if not same and not (active and _says(active, value, signal.wording)):
                offers.append(_offer(session, target, value, verdict, active, internal))
        return proposing.offer(session, offers, outdated)


def _aimed(
    session: Session, slug: str | None, key: str, value: str, waiting: list[Candidate]
) -> tuple[str, str]:
    """ "Stop using pnpm" is aimed at the preference for pnpm, where there is one."""
    if value == AVOID and (tool := tools().get(key.removeprefix("tool:"))):
        rivals = [c.file for c in waiting if c.proposal.target == layout.preference_path(slug, tool.key)]
        held = filter(None, [_in_force(session, slug, tool.key), *rivals])
        if any(_learned(entry, "value") in (tool.name, f"not {tool.name}") for entry in held):
            return tool.key, f"not {tool.name}"
    return key, value


def _in_force(session: Session, slug: str | None, key: str) -> Document | None:
    view, root = session.given_view()._replace(slug=slug), session.vault.root
    places = [paths.real(root, layout.preference_path(owner, key)) for owner in (slug, None)]
    return next(reading.loaded(session, view, places), None)


def _offer(
    session: Session, target: str, value: str, verdict: Verdict, active: Document | None, internal: bool
) -> tuple[Document, Proposal]:
    signal, existing = verdict.signal, paths.read(session.vault.root, target)
    quoted = verdict.events[-_QUOTED_EVENTS:]
    fields: dict[str, editing.FieldValue] = {
        "source": session.operation.name.removeprefix("hook "),
        "value": None if target.split("/preferences/")[1].startswith("general/") else value,
        "basis": signal.basis,
        "wording": _digest(signal.wording),
        "confidence": str(verdict.confidence),
        "evidence": [f"{dates.iso(e.time)[:10]} {e.id}: {e.quote(signal.key)}" for e in quoted],
        "confidentiality": "internal" if internal else active and active.field("confidentiality"),
    }
    if active and active.path == target:
        fields = lessons.lasting_fields(session, active) | {k: v for k, v in fields.items() if v}
    note = (
        f"From a {signal.basis}."
        if signal.basis != "inference"
        else f"Inferred from {len(verdict.events)} events."
    )
    note += f" It takes the place of {active.path}." if active else ""
    entry = documents.parse(
        target, editing.compose("preference", "", {"text": signal.wording}, fields).encode()
    )
    return entry, Proposal("add" if existing is None else "replace", target, revision_of(existing), note=note)


def _leanings(session: Session, shown: list[Preference]) -> Iterator[Leaning]:
    seen = (event for event in events.kept(session.vault) if event.slug in (None, session.slug))
    for (_, key), evidence in verdicts.by_key(seen).items():
        latest, held = evidence[-1][1], [p for p in shown if p.key == key]
        if not latest.value or any(p.value == latest.value or p.text == latest.wording for p in held):
            continue
        count = sum(signal.value == latest.value for _, signal in evidence)
        if above := [p.basis for p in held if p.basis in BASES[BASES.index(latest.basis) + 1 :]]:
            yield Leaning(key, latest.value, f"this {latest.basis} is outranked by a {above[0]}")
        elif latest.basis == "inference" and count < verdicts.ENOUGH:
            yield Leaning(key, latest.value, f"{count} of the {verdicts.ENOUGH} events that it takes")


def _digest(wording: str) -> str:
    return "w" + revision_of(gist(wording).encode())[:8]


def _learned(entry: Document, field: str) -> str | None:
    """What was learned no longer describes an entry that a person has made say something else."""
    value = entry.field("value")
    is_as_learned = entry.field("wording") in (None, _digest(entry.body))
    is_still_said = value and re.search(rf"(?ia)(?<!\w){re.escape(value)}(?!\w)", entry.body)
    return entry.field(field) if is_as_learned or is_still_said else None


def _basis(entry: Document) -> str:
    return basis if (basis := _learned(entry, "basis")) in BASES else "statement"


def _rank(entry: Document) -> int:
    return [*map(str, BASES)].index(_basis(entry))


def _says(entry: Document, value: str, wording: str) -> bool:
    return _learned(entry, "value") == value or entry.body.casefold().split() == wording.casefold().split()


def _shown(entry: Document, target: str) -> Preference:
    return Preference(
        key=layout.preference_key(target) or "",
        slug=layout.slug_of(target),
        text=entry.body.strip(),
        value=_learned(entry, "value"),
        basis=_basis(entry),
        confidence=_learned(entry, "confidence"),
        evidence=list(entry.evidence),
        path=entry.path,
        revision=entry.revision,
    )
