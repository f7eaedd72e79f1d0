"""Chooses the versions that an erasure takes: by topic, by path, or for quoting what is taken."""

from collections.abc import Collection, Iterator

from vault_tools.erasure import cuts, receipts, tombstones
from vault_tools.erasure.contents import Content, envelope_of
from vault_tools.erasure.inventory import Version
from vault_tools.erasure.selection import Selection
from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.vault import bundled_files, layout
from vault_tools.vault.format import candidates
from vault_tools.vault.revisions import revision_of

_SETTINGS = (layout.SETTINGS, ".gitignore", ".gitattributes")


def is_ours(path: str) -> bool:
    """Tombstones and receipts hold nobody's text, and must outlast every erasure."""
    return path.startswith((f"{tombstones.FOLDER}/", f"{receipts.FOLDER}/"))


def searched(draft: Selection, label: str) -> Iterator[tuple[Version, Content]]:
    """Each version that may hold a person's text. One that cannot be opened is noted, never passed over."""
    inventory, rules = draft.inventory, revision_of(bundled_files.template("vault/README.md").encode())
    for done, version in enumerate(inventory.born):
        inventory.progress(label, done, len(inventory.born))
        if draft.is_removed(version) or is_ours(version.path) or version.revision == rules:
            continue
        try:
            yield version, inventory.content(version)
        except VaultError:
            envelope = envelope_of(version.path, inventory.data(version))
            target = (envelope and envelope.field("candidate_target")) or version.path
            if draft.sought.slug in (None, layout.slug_of(target)) and version.path not in draft.unopened:
                draft.unopened.append(version.path)


def slug_of(content: Content) -> str | None:
    """A candidate and a rejection belong to the project that they were meant for."""
    entry = content.envelope or content.document
    if entry and layout.area_of(content.path) in (layout.INBOX, layout.RECORDS):
        return candidates.read(entry).proposal.slug
    return layout.slug_of(content.path)


def by_topic(draft: Selection, remnants: Collection[str] = ()) -> None:
    """If an entry's newest version is about the topic, its other versions are too, whatever their words.

    `remnants` are what is left of long files. One may now be short enough to count as a single section,
    although the words in it are as far apart as they were, so these are searched line by line.
    """
    inventory, sought, found = draft.inventory, draft.sought, dict[Version, cuts.Cut]()
    for version, content in searched(draft, "Searching"):
        if version.path not in _SETTINGS and sought.may_have_topic(cuts.name_of(content) + content.readable):
            if version.revision in remnants and not any(map(sought.has_topic, content.readable.splitlines())):
                continue
            if cut := cuts.cut(content, sought.has_topic):
                found[version] = cut
            elif content.document and sought.has_topic(cuts.prose(content.document.body)):
                draft.spared[version.path] = "it has the words, but in no one section"
    while found:
        entry = inventory.entry_of(next(iter(found)))
        matches = {version: found.pop(version) for version in entry if version in found}
        if reason := _out_of_scope(draft, entry, list(matches)):
            draft.spared |= {version.path: reason for version in matches if version.path == entry[-1].path}
            continue
        for version, cut in matches.items():
            take(draft, version, cut)
        for version in entry if draft.is_removed(entry[-1]) else ():
            opened = inventory.opened(version)
            if version not in matches and not (opened and opened.document and opened.document.sections[1:]):
                draft.remove(version)


def take(draft: Selection, version: Version, cut: cuts.Cut) -> None:
    if cut.text is None:
        draft.remove(version)
    else:
        draft.replace(version, draft.inventory.content(version), cut.text, cut.parts)


def _out_of_scope(draft: Selection, entry: list[Version], matches: list[Version]) -> str | None:
    """An entry's time is when the topic came into it: its own date, or that of the later edit."""
    inventory, sought = draft.inventory, draft.sought
    if sought.slug not in (None, slug_of(inventory.opened(entry[-1]) or inventory.content(matches[-1]))):
        return f"it has the words, but is not in the project {sought.slug}"
    first = min(matches, key=inventory.born.__getitem__)
    document, moment = inventory.content(first).document, inventory.born[first]
    if document and document.created and moment <= min(map(inventory.born.__getitem__, entry)):
        moment = document.created
    return None if sought.covers(sought.slug, moment) else "it has the words, but is from another time"


def by_path(draft: Selection, path: str) -> None:
    """The entries that ended at this path, under all their names; or else those that once had it."""
    inventory = draft.inventory
    if is_ours(path) or path in _SETTINGS:
        raise UsageError(f"{path} is part of the vault itself.", "To take a string out of it, use --text.")
    entries: list[list[Version]] = []
    for version in inventory.born:
        if version.path == path and not any(version in entry for entry in entries):
            entries.append(inventory.entry_of(version))
    if not entries:
        hint = "`memory index --retired` lists removed entries. A folder has to be erased file by file."
        raise NotFoundError(f"The vault has never had a file {path[:200]!r}.", hint)
    for entry in [entry for entry in entries if entry[-1].path == path] or entries:
        for version in entry:
            draft.remove(version)


def with_originals(draft: Selection) -> None:
    """An imported original goes with the note that makes it searchable, which has its name and `.md`."""
    inventory, is_blanking = draft.inventory, bool(draft.sought.blanks)
    taken = {version.path for version in draft.taken if layout.area_of(version.path) == "imports"}
    for version in inventory.born if taken else ():
        if f"{version.path}.md" in taken and not version.path.endswith(".md"):
            if not is_blanking or inventory.content(version).text is None:
                draft.remove(version)
        elif version.path.removesuffix(".md") in taken and version.path not in taken and not is_blanking:
            draft.remove(version)
