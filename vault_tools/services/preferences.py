"""Proposes the preferences that the evidence has settled."""

import re
from collections.abc import Mapping

from vault_tools.core.session import Session
from vault_tools.learning.preferences.signals import AVOID, BASES
from vault_tools.learning.preferences.weighing import SettledPreference
from vault_tools.learning.preferences.word_lists import tools
from vault_tools.services import new_entries, queue
from vault_tools.services.loading import load_visible
from vault_tools.services.queue import Proposed
from vault_tools.text import dates
from vault_tools.text.words import normalized_wording
from vault_tools.vault import layout, paths
from vault_tools.vault.format import candidates, documents, editing
from vault_tools.vault.format.candidates import Candidate, Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import revision_of

_QUOTED_EVENTS = 5


def propose_preferences(
    session: Session, settled: Mapping[tuple[str | None, str], SettledPreference], internal: bool = False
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
        return queue.offer(session, offers, outdated)


def _aimed(
    session: Session, slug: str | None, key: str, value: str, waiting: list[Candidate]
) -> tuple[str, str]:
    """ "Stop using pnpm" is aimed at the preference for pnpm, where there is one."""
    if value == AVOID and (tool := tools().get(key.removeprefix("tool:"))):
        rivals = [c.file for c in waiting if c.proposal.target == layout.preference_path(slug, tool.key)]
        held = filter(None, [_in_force(session, slug, tool.key), *rivals])
        if any(learned_field(entry, "value") in (tool.name, f"not {tool.name}") for entry in held):
            return tool.key, f"not {tool.name}"
    return key, value


def _in_force(session: Session, slug: str | None, key: str) -> Document | None:
    view, root = session.lenient_view()._replace(slug=slug), session.vault.root
    places = [paths.real(root, layout.preference_path(owner, key)) for owner in (slug, None)]
    return next(load_visible(session, view, places), None)


def _offer(
    session: Session,
    target: str,
    value: str,
    verdict: SettledPreference,
    active: Document | None,
    internal: bool,
) -> tuple[Document, Proposal]:
    signal, existing = verdict.signal, paths.read(session.vault.root, target)
    quoted = verdict.events[-_QUOTED_EVENTS:]
    fields: dict[str, editing.FieldValue] = {
        "source": session.command.name.removeprefix("hook "),
        "value": None if target.split("/preferences/")[1].startswith("general/") else value,
        "basis": signal.basis,
        "wording": _digest(signal.wording),
        "confidence": str(verdict.confidence),
        "evidence": [f"{dates.iso(e.time)[:10]} {e.id}: {e.quote(signal.key)}" for e in quoted],
        "confidentiality": "internal" if internal else active and active.field("confidentiality"),
    }
    if active and active.path == target:
        fields = new_entries.lasting_fields(session, active) | {k: v for k, v in fields.items() if v}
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


def _digest(wording: str) -> str:
    return "w" + revision_of(normalized_wording(wording).encode())[:8]


def learned_field(entry: Document, field: str) -> str | None:
    """What was learned no longer describes an entry that a person has made say something else."""
    value = entry.field("value")
    is_as_learned = entry.field("wording") in (None, _digest(entry.body))
    is_still_said = value and re.search(rf"(?ia)(?<!\w){re.escape(value)}(?!\w)", entry.body)
    return entry.field(field) if is_as_learned or is_still_said else None


def basis_of(entry: Document) -> str:
    return basis if (basis := learned_field(entry, "basis")) in BASES else "statement"


def _rank(entry: Document) -> int:
    return [*map(str, BASES)].index(basis_of(entry))


def _says(entry: Document, value: str, wording: str) -> bool:
    return (
        learned_field(entry, "value") == value or entry.body.casefold().split() == wording.casefold().split()
    )
