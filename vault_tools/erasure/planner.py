"""Works out an erasure from what was asked. It changes nothing."""

from collections.abc import Collection, Sequence, Sized

from vault_tools.erasure import (
    blanking,
    commit_messages,
    quotations,
    side_files,
    spellings,
    targets,
    tombstones,
    topic_lines,
)
from vault_tools.erasure.contents import envelope_of
from vault_tools.erasure.criteria import Criteria
from vault_tools.erasure.inventory import Inventory, Version
from vault_tools.erasure.plan import Plan
from vault_tools.erasure.selection import Selection
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import revision_of


def select(inventory: Inventory, criteria: Criteria, named: Sequence[Version]) -> Selection:
    """Return all that has to go for these criteria and the versions that a person has `named`."""
    selection = Selection(inventory, criteria)
    for version in named:
        selection.remove(version)
    if criteria.words:
        targets.ignore_own_ids(selection)
        targets.take_topic(selection)
    spellings.learn_spellings(selection)
    blanking.blank_strings(selection)
    targets.take_originals(selection)
    if not criteria.blanks:
        quotations.learn_quotes(selection)
    take_consequences(selection)
    return selection


def select_again(inventory: Inventory, criteria: Criteria, remnants: Collection[str]) -> Selection:
    """Return what the same search still finds after an erasure, with the quotes that it had learned."""
    selection = Selection(inventory, criteria)
    if criteria.words:
        targets.take_topic(selection, remnants)
    blanking.blank_strings(selection)
    take_consequences(selection)
    return selection


def take_consequences(selection: Selection) -> None:
    """Add what follows from the versions that are taken: quotations, messages, records and stray objects."""
    inventory = selection.inventory
    criteria = selection.criteria
    quotations.take_quotations(selection)
    commit_messages.reword(selection)
    selection.records = side_files.find(inventory.vault, criteria)
    for object_id in inventory.stray_objects():
        content = inventory.content_or_none(Version(path="", revision=object_id))
        text = f"{content.readable}\n{content.second_reading}" if content else ""
        if criteria.matches(text):
            selection.stray_objects.append(object_id)


def make_plan(selection: Selection, ours: bool = True) -> Plan:
    """Return the plan that carries out a selection. One that follows another clone's is not `ours`."""
    replacements = [taken.data for taken in selection.taken.values() if taken.data is not None]
    entries = _stored_entries(selection.inventory, list(selection.taken))
    changed: tuple[Sized, ...] = (
        selection.taken,
        selection.names,
        selection.messages,
        selection.references,
        selection.records,
        selection.stray_objects,
    )
    return Plan(
        sought=selection.criteria,
        rewrite=selection.rewrite(),
        blobs={revision_of(data): data for data in replacements},
        references=selection.references,
        notes=sorted(selection.records),
        paths=list(selection.changed_versions()),
        kept=sorted(_surviving_revisions(selection)),
        entries=sorted(_ended_ids(selection)),
        chats=sorted(set(filter(None, map(tombstones.chat_id, entries)))),
        sources=sorted(set(filter(None, map(tombstones.source_of, entries)))),
        items=sum(map(len, changed)),
        ours=ours,
        lines=topic_lines.locate(selection),
    )


def _surviving_revisions(selection: Selection) -> set[str]:
    """Return the revisions in HEAD's history that are not taken."""
    return {version.revision for version in selection.inventory.branch_versions() - selection.taken.keys()}


def _ended_ids(selection: Selection) -> set[str]:
    """Return the random ids that no surviving version has. A copy or a candidate may share an entry's id."""
    inventory = selection.inventory
    removed = _stored_entries(inventory, selection.removed_versions())
    ids = set(filter(None, map(tombstones.random_id, removed)))
    if ids:
        ids -= set(map(inventory.id_of, selection.surviving_versions()))
    return {entry_id for entry_id in ids if not selection.criteria.has_topic(entry_id)}


def _stored_entries(inventory: Inventory, versions: list[Version]) -> list[Document]:
    """Return those versions that are entries, a sealed one as its envelope."""
    entries = []
    for version in versions:
        entry = envelope_of(version.path, inventory.data(version)) or inventory.document(version)
        if entry:
            entries.append(entry)
    return entries
