"""Chooses the versions that an erasure takes by path or by topic, and the originals that go with them."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from vault_tools.erasure import cuts, receipts, tombstones
from vault_tools.erasure.contents import FRONT_MATTER_BYTES, Content, envelope_of
from vault_tools.erasure.cuts import Cut
from vault_tools.erasure.inventory import Inventory, Version
from vault_tools.erasure.selection import Selection
from vault_tools.errors import UsageError, VaultError
from vault_tools.text.phrases import phrase
from vault_tools.vault import bundled_files, layout
from vault_tools.vault.format import candidates
from vault_tools.vault.revisions import revision_of

_SETTINGS_FILES = (layout.SETTINGS, ".gitignore", ".gitattributes")
_OWN_ID_FIELD = re.compile(r"(?m)^(?:candidate_)?id: *(\w+)")
_OWN_ID = re.compile(f"{tombstones.RANDOM_ID.pattern}|[0-9a-f]{{12,}}")


def versions_at(inventory: Inventory, path: str) -> list[Version]:
    """Return all versions of the entries that ended at this path, or else of those that once had it."""
    if is_erasure_record(path) or path in _SETTINGS_FILES:
        message = f"{path} is part of the vault itself."
        raise UsageError(message, phrase("To take a string out of it, use {--text}."))
    entries = inventory.entries_of(version for version in inventory.versions if version.path == path)
    ended_here = [entry for entry in entries if entry[-1].path == path]
    return [version for entry in ended_here or entries for version in entry]


def ignore_own_ids(selection: Selection) -> None:
    """Keep the topic from being found in an id or a digest that we made up."""
    inventory = selection.inventory
    ids = set()
    for version in inventory.versions:
        start = inventory.data(version)[:FRONT_MATTER_BYTES].decode(errors="replace")
        ids.update(_OWN_ID_FIELD.findall(start))
        if layout.area_of(version.path) == layout.RECORDS:
            ids.add(PurePosixPath(version.path).stem)
    selection.criteria.ignore_ids(filter(_OWN_ID.fullmatch, ids))


def take_topic(selection: Selection, remnants: Collection[str] = ()) -> None:
    """Take what has the topic's words, entry by entry.

    `remnants` are the revisions that an erasure has left of long files. One may now be short enough to count
    as a single section, although the words in it are as far apart as they were.
    """
    found: dict[Version, Cut] = {}
    for version, content in searchable_versions(selection, "Searching"):
        if version.path in _SETTINGS_FILES:
            continue
        if cut := _cut_topic(selection, content, is_remnant=version.revision in remnants):
            found[version] = cut
    while found:
        entry = selection.inventory.entry_of(next(iter(found)))
        matches = {version: found.pop(version) for version in entry if version in found}
        _take_entry(selection, entry, matches)


def take_originals(selection: Selection) -> None:
    """Take an imported original with the note that makes it searchable, and the note with the original.

    The note has the original's name and `.md`. Where a string is blanked, whatever is text stays.
    """
    inventory = selection.inventory
    is_blanking = bool(selection.criteria.blanks)
    taken = {version.path for version in selection.taken if layout.area_of(version.path) == "imports"}
    if not taken:
        return
    for version in inventory.versions:
        is_original = f"{version.path}.md" in taken and not version.path.endswith(".md")
        is_note = version.path.removesuffix(".md") in taken and version.path not in taken
        if is_original:
            if not is_blanking or inventory.content(version).text is None:
                selection.remove(version)
        elif is_note and not is_blanking:
            selection.remove(version)


def searchable_versions(selection: Selection, label: str) -> Iterator[tuple[Version, Content]]:
    """Yield each version that may hold a person's text. One that cannot be opened is noted as such."""
    inventory = selection.inventory
    house_rules = revision_of(bundled_files.template("vault/README.md").encode())
    for done, version in enumerate(inventory.versions):
        inventory.progress(label, done, len(inventory.versions))
        is_our_own_text = is_erasure_record(version.path) or version.revision == house_rules
        if is_our_own_text or selection.is_removed(version):
            continue
        try:
            content = inventory.content(version)
        except VaultError:
            _note_unopened(selection, version)
        else:
            yield version, content


def is_erasure_record(path: str) -> bool:
    """Return whether a file is a tombstone or a receipt. They hold nobody's text, and are never erased."""
    return path.startswith((f"{tombstones.FOLDER}/", f"{receipts.FOLDER}/"))


def slug_of(content: Content) -> str | None:
    """Return a file's project. For a candidate or a rejection, that is the one that it was meant for."""
    is_proposal = layout.area_of(content.path) in (layout.INBOX, layout.RECORDS)
    if is_proposal and (entry := content.envelope or content.document):
        return candidates.read(entry).proposal.slug
    return layout.slug_of(content.path)


def _note_unopened(selection: Selection, version: Version) -> None:
    envelope = envelope_of(version.path, selection.inventory.data(version))
    target = envelope.field("candidate_target") if envelope else None
    is_covered = selection.criteria.covers_project(layout.slug_of(target or version.path))
    if is_covered and version.path not in selection.unopened:
        selection.unopened.append(version.path)


def _cut_topic(selection: Selection, content: Content, is_remnant: bool) -> Cut | None:
    """Return the cut that takes the topic out of a file. One that has the words far apart is spared."""
    criteria = selection.criteria
    if criteria.has_topic(content.second_reading) and not criteria.has_topic(content.readable):
        return cuts.WHOLE_FILE
    if not criteria.has_topic(f"{cuts.name_words(content)}{cuts.escaped_fields(content)}{content.readable}"):
        return None
    if is_remnant and not any(map(criteria.has_topic, content.readable.splitlines())):
        return None
    cut = cuts.find_cut(content, criteria.has_topic)
    if not cut and content.document and criteria.has_topic(cuts.without_labels(content.document.body)):
        selection.spared[content.path] = "it has the words, but in no one section"
    return cut


def _take_entry(selection: Selection, entry: list[Version], matches: dict[Version, Cut]) -> None:
    """Take an entry's matches, unless it is from another project or time."""
    newest = entry[-1]
    if reason := _reason_to_spare(selection, entry, list(matches)):
        if any(version.path == newest.path for version in matches):
            selection.spared[newest.path] = reason
        return
    for version, cut in matches.items():
        selection.apply_cut(version, cut)
    if not selection.is_removed(newest):
        return
    # Its other versions are about the topic too, whatever their words, unless they held several sections.
    for version in entry:
        if version not in matches:
            document = selection.inventory.document(version)
            if document is None or len(document.sections) < 2:
                selection.remove(version)


def _reason_to_spare(selection: Selection, entry: list[Version], matches: list[Version]) -> str | None:
    inventory = selection.inventory
    criteria = selection.criteria
    newest = inventory.content_or_none(entry[-1]) or inventory.content(matches[-1])
    if not criteria.covers_project(slug_of(newest)):
        return f"it has the words, but is not in the project {criteria.slug}"
    if not criteria.covers_time(_time_of_topic(inventory, entry, matches)):
        return "it has the words, but is from another time"
    return None


def _time_of_topic(inventory: Inventory, entry: list[Version], matches: list[Version]) -> float:
    """Return when the topic came into an entry: the entry's own date, or that of the later edit."""
    first_match = min(matches, key=lambda version: inventory.versions[version])
    appeared = inventory.versions[first_match]
    was_there_from_the_start = all(appeared <= inventory.versions[version] for version in entry)
    document = inventory.document(first_match)
    if was_there_from_the_start and document and document.created:
        return document.created
    return appeared
