"""Keeps imported rules in step with their files: proposes replacements and retirements, and finds drift."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.exchange import formats, import_marks, outdated_rules, sources
from vault_tools.exchange.intake import ImportOffer, Intake
from vault_tools.exchange.items import Item, Options, RulesRead, Skipped
from vault_tools.exchange.outdated_rules import RuleSource, StoredRule
from vault_tools.exchange.readers import instruction_files
from vault_tools.services import queue
from vault_tools.vault import layout
from vault_tools.vault.format import candidates, documents, editing
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document


class Plan(NamedTuple):
    """The candidates of an import, and the waiting ones whose rule has left its file."""

    offers: list[ImportOffer]
    withdrawn: list[Document]


def plan(session: Session, intake: Intake) -> Plan:
    """Return what the import proposes. A reworded rule replaces its old form, and a deleted one retires."""
    offers = {key: arrival for key, arrival in intake.arrivals.items() if isinstance(arrival, ImportOffer)}
    if not intake.rule_sources:
        return Plan(list(offers.values()), withdrawn=[])

    stored = outdated_rules.load_stored(session.vault, session.project())
    gone = [
        rule for rule in stored if rule.source in intake.rule_sources and rule.key not in intake.rule_keys
    ]
    withdrawn = [rule.file for rule in gone if rule.is_waiting and candidates.read(rule.file).is_as_proposed]
    outdated = _select_undecided(session, intake, [rule for rule in gone if not rule.is_waiting], withdrawn)

    retirements = []
    for source in sorted({rule.source for rule in outdated}):
        old = [rule.file for rule in outdated if rule.source == source]
        new = {key: offer.entry for key, offer in offers.items() if _adds_rule_of(offer, source)}
        reworded = outdated_rules.pair_reworded(old, new)
        for key, earlier in reworded.items():
            offers[key] = _as_replacement(offers[key], earlier)
        retirements += [_offer_retirement(file, source) for file in old if file not in reworded.values()]
    return Plan([*offers.values(), *retirements], withdrawn)


def find_deleted_files(session: Session, folder: Path) -> Iterator[RulesRead]:
    """Yield an empty list of rules for each imported instruction file below `folder` that is gone."""
    yield from _select_deleted(_list_sources(session), folder)


def find_drift(session: Session) -> list[str]:
    """Return the imported instruction files on this machine for which an import would propose something."""
    known = _list_sources(session)
    if not known:
        return []
    intake = Intake(session.vault, session.project(), spool=None, guidance_only=True)
    for source in known:
        for found in _read_again(source):
            if isinstance(found, RulesRead):
                intake.note_rules(found)
            elif found.proposed:
                intake.take(found)
    if session.checkout:
        for deleted in _select_deleted(known, session.checkout.root):
            intake.note_rules(deleted)

    offers = plan(session, intake).offers
    planned = queue.plan(session, [(offer.entry, offer.proposal) for offer in offers])
    changed = [offer for offer, queued in zip(offers, planned, strict=True) if queued.is_new]
    return sorted({_source_of(offer).origin for offer in changed})


def _list_sources(session: Session) -> list[RuleSource]:
    stored = outdated_rules.load_stored(session.vault, session.project())
    return sorted({rule.source for rule in stored if instruction_files.recognises_origin(rule.source.origin)})


def _select_deleted(known: list[RuleSource], folder: Path) -> Iterator[RulesRead]:
    for source in known:
        is_in_archive = any(map(os.path.isfile, source.path.parents))
        if source.path.is_relative_to(folder) and not is_in_archive and not _has_content(source.path):
            yield RulesRead(source.origin, source.area, identities=[])


def _has_content(path: Path) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _read_again(source: RuleSource) -> Iterator[Item | RulesRead]:
    """Yield what a file holds now, which is nothing if this machine cannot read it."""
    file = sources.file_at(source.path, (source.path.name,))
    if isinstance(file, Skipped):
        return
    options = Options(guidance="global" if source.area == "global" else "projects")
    reader = formats.ImportReader("rules", options, progress=lambda label, done, total: None)
    yield from (found for found in reader.read_file(file) if isinstance(found, Item | RulesRead))


def _select_undecided(
    session: Session, intake: Intake, rules: list[StoredRule], withdrawn: list[Document]
) -> list[StoredRule]:
    """Return the rules that no person has made their own, and for which no change waits or was rejected."""
    if not rules:
        return []
    decided = outdated_rules.list_answered(session.vault, session.project())
    leaving = {file.path for file in withdrawn}
    for candidate in candidates.waiting(session.vault.root):
        if candidate.proposal.action in ("replace", "retire") and candidate.file.path not in leaving:
            decided.add((candidate.proposal.target, candidate.proposal.base))

    undecided = []
    for rule in rules:
        if (rule.file.path, rule.file.revision) in decided:
            continue
        if import_marks.is_untouched(rule.file.text):
            undecided.append(rule)
        else:
            reason = (
                f"{rule.source.origin} no longer has this rule, but it was edited here and stays as it is."
            )
            intake.skip(Skipped(rule.file.path, reason))
    return undecided


def _source_of(offer: ImportOffer) -> RuleSource:
    return RuleSource.of(offer.origin, layout.area_of(offer.proposal.target))


def _adds_rule_of(offer: ImportOffer, source: RuleSource) -> bool:
    return offer.proposal.action == "add" and _source_of(offer) == source


def _as_replacement(offer: ImportOffer, earlier: Document) -> ImportOffer:
    """Return the offer to put a new rule in the place of an earlier one, whose id and date it takes over."""
    mark = import_marks.read(offer.entry.text)
    assert mark, "every imported rule has one"
    text = editing.with_fields(offer.entry.text, {key: earlier.field(key) for key in ("id", "created")})
    entry = documents.parse(earlier.path, import_marks.add(text, mark).encode())
    return ImportOffer(offer.origin, entry, Proposal("replace", target=earlier.path, base=earlier.revision))


def _offer_retirement(file: Document, source: RuleSource) -> ImportOffer:
    entry, proposal = candidates.retirement(file, note=f"{source.origin} no longer has it.", source="import")
    return ImportOffer(source.origin, entry, proposal)
