"""Carries out an import: reads the sources, and commits what is new in them."""

import os
from contextlib import closing, nullcontext
from pathlib import Path

from vault_tools.core.results import Skipped
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.exchange import formats, items, sources
from vault_tools.exchange.intake import FileWrite, ImportOffer, Intake
from vault_tools.local import bindings
from vault_tools.services import queue, rule_updates
from vault_tools.services.import_results import STATUSES, Arrived, Imported
from vault_tools.text.phrases import phrase, sentences
from vault_tools.vault import layout, naming
from vault_tools.vault.change import Change
from vault_tools.vault.git.spool import Spool

# How many faults the error names, when nothing could be read.
_SHOWN_FAULTS = 10
# The areas that an import writes to directly. Guidance goes through the inbox.
_DIRECT_AREAS = ("conversations", "imports", "logs", "handoffs")


def make_options(session: Session, is_global: bool, only_here: bool) -> items.Options:
    """Return what the readers need to know of one import."""
    only_from: tuple[Path, ...] = ()
    if only_here and session.checkout:
        only_from = bindings.work_trees(session.checkout)
    return items.Options(
        guidance="global" if is_global else "projects",
        only_from=only_from,
        personal=session.vault.settings().mask,
    )


def read_path(session: Session, path: Path, format_name: str | None, options: items.Options) -> items.Found:
    """Yield the items of a file or a folder. Without `format_name`, each file is recognised by itself."""
    reader = formats.ImportReader(format_name, options, session.caller.progress)
    if path.is_dir():
        folder = Path(os.path.realpath(path))
        yield from reader.read_folder(folder, Path(os.path.realpath(session.vault.root)))
        if session.slug and not options.only_from:
            yield from rule_updates.find_deleted_files(session, folder)
        return
    source = sources.file_at(path, (path.name,))
    if isinstance(source, items.Skipped):
        yield source
    else:
        yield from reader.read_file(source)


def import_items(session: Session, found: items.Found, origin: str, dry_run: bool, again: bool) -> Imported:
    """Write what is new among the items as one commit, with one batch of candidates."""
    if session.slug:
        session.require_ours(session.slug)
    with closing(Spool(session.vault.work_folder)) as spool:
        intake = Intake(session.vault, session.slug, None if dry_run else spool, again)
        _take_in(session, intake, found)
        may_write = intake.arrivals or (intake.rule_sources and session.vault.exists)
        lock = session.writer.locked() if may_write and not dry_run else nullcontext()
        with lock:
            return _write(session, intake, intake.mask(origin), dry_run)


def _take_in(session: Session, intake: Intake, found: items.Found) -> None:
    """Pass all that was read to the intake. Refuse an input that holds nothing but damage."""
    for item in found:
        if isinstance(item, items.Item):
            _take_item(session, intake, item)
        elif isinstance(item, items.Skipped):
            intake.skip(item)
        elif isinstance(item, items.RulesRead):
            intake.note_rules(item)
        else:
            session.warn(intake.mask(item.message))
    has_usable_items = intake.arrivals or intake.unchanged or intake.rule_sources
    if not has_usable_items and intake.skipped and all(skipped.is_damage for skipped in intake.skipped):
        shown = intake.skipped[:_SHOWN_FAULTS]
        faults = sentences(*(phrase("{item}: {reason}", item=one.item, reason=one.reason) for one in shown))
        raise VaultError("bad_input", faults, "Nothing was imported. Mend that, and import it again.")
    if intake.masked:
        session.warn(f"Secrets or personal data were masked in {intake.masked} of the items.")


def _take_item(session: Session, intake: Intake, item: items.Item) -> None:
    """Pass an item on, unless it names a project of another workspace."""
    try:
        if item.slug:
            session.require_ours(item.slug)
    except VaultError as error:
        intake.skip(items.Skipped(item.origin, error.message))
    else:
        intake.take(item)


def _write(session: Session, intake: Intake, origin: str, dry_run: bool) -> Imported:
    """Commit the new files and candidates together, unless this is a dry run, and report on them."""
    batch = naming.new_id()
    plan = rule_updates.plan(session, intake)
    proposed, changes = _queue(session, intake, plan.offers, batch)
    for file in plan.withdrawn:
        changes.append(Change(file.path, file.revision, None))
        intake.skip(items.Skipped(file.path, "Its file no longer has this rule, so it leaves the inbox."))
    arrived = []
    for arrival in intake.arrivals.values():
        if isinstance(arrival, FileWrite):
            arrived.append(Arrived(status=arrival.status, path=arrival.path, origin=arrival.origin))
            changes += arrival.changes
    arrived += proposed
    added = sum(item.status == "added" for item in arrived)
    updated = sum(item.status == "updated" for item in arrived)

    commit = None
    if changes and not dry_run:
        session.caller.progress("Writing", 0, 0)
        subject = f"import: {origin.rpartition('/')[2]}"
        within = [layout.INBOX, *(f"{area}/{slug}" for area in _DIRECT_AREAS for slug in intake.slugs)]
        commit = session.write(changes, subject, within, f"From {origin}: {added} added, {updated} updated.")
    return Imported(
        workspace=session.vault.workspace,
        added=added,
        updated=updated,
        retired=sum(item.status == "retired" for item in arrived),
        unchanged=intake.unchanged,
        skipped=[Skipped(skipped.item, skipped.reason) for skipped in intake.skipped],
        items=arrived,
        commit=commit,
        batch=batch if commit and proposed else None,
        dry_run=dry_run,
    )


def _queue(
    session: Session, intake: Intake, offers: list[ImportOffer], batch: str
) -> tuple[list[Arrived], list[Change]]:
    """Return the import's new candidates, and the changes that queue them. The others count as skipped."""
    if not offers:
        return [], []
    in_batch = []
    for offer in offers:
        note = offer.proposal.note or f"Imported in the batch {batch}."
        in_batch.append((offer.entry, offer.proposal._replace(batch=batch, note=note)))

    proposed = []
    changes = []
    for offer, queued in zip(offers, queue.plan(session, in_batch), strict=True):
        if queued.change:
            proposed.append(_describe_candidate(offer, queued))
            changes.append(queued.change)
        else:
            state = "was rejected before" if queued.was_rejected else "already waits"
            reason = f"The same {state}: {queued.candidate.file.path}"
            intake.skip(items.Skipped(f"{offer.origin} ({queued.entry.title})", reason))
    return proposed, changes


def _describe_candidate(offer: ImportOffer, queued: queue.Queued) -> Arrived:
    return Arrived(
        status=STATUSES[offer.proposal.action],
        path=queued.candidate.file.path,
        origin=offer.origin,
        target=queued.candidate.proposal.target,
        kind=queued.entry.kind,
        title=queued.entry.title,
    )
