"""Finds the versions that `forget --path` names. An entry may be gone, so the whole history is searched."""

from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.erasure import targets
from vault_tools.erasure.inventory import Inventory, Version
from vault_tools.errors import NotFoundError
from vault_tools.services import entry_names, lookup
from vault_tools.vault import layout, paths
from vault_tools.vault.visibility import Access, visible

_SHOWN_PATH_CHARS = 200


class _Entry(NamedTuple):
    """The versions of an entry, with the path and the title of the last."""

    path: str
    title: str
    versions: list[Version]


def find_versions(session: Session, inventory: Inventory, typed: str, everywhere: bool) -> list[Version]:
    """Return every version of what a path, id or key names, or at a terminal a file name or a title.

    An id or a title names its own entry, and no other that has had the same path.
    """
    known = {version.path for version in inventory.versions}
    path = paths.clean(typed) if lookup.is_path(typed) else typed
    if path in known:
        return targets.versions_at(inventory, path)
    if not lookup.is_path(typed):
        if with_id := _find_by_id(inventory, typed):
            return with_id
        for slug in (session.slug, None):
            preference = layout.preference_path(slug, typed.lower())
            if preference in known:
                return targets.versions_at(inventory, preference)
    if session.caller.is_at_a_terminal and (named := _find_by_name(session, inventory, typed, everywhere)):
        return named
    hint = "`memory index --retired` lists removed entries. A folder has to be erased file by file."
    raise NotFoundError(f"The vault has never had a file {path[:_SHOWN_PATH_CHARS]!r}.", hint)


def _find_by_id(inventory: Inventory, entry_id: str) -> list[Version]:
    """Return the versions of the entry with this id. Of a file and its copy, that is the newer one."""
    with_id = [version for version in inventory.versions if inventory.id_of(version) == entry_id]
    if not with_id:
        return []
    # A candidate or a rejection may share the id of the entry that is meant.
    filed = [one for one in with_id if layout.area_of(one.path) not in (layout.INBOX, layout.RECORDS)]
    newest = (filed or with_id)[-1]
    entries = inventory.entries_of(version for version in with_id if version.path == newest.path)
    return [version for entry in entries for version in entry]


def _find_by_name(session: Session, inventory: Inventory, name: str, everywhere: bool) -> list[Version]:
    """Return the versions of the entry with this file name or title. Refuse a name that several files have.

    Retired and sealed entries count like the others, since erasing the wrong one cannot be undone.
    """
    view = session.lenient_view(everywhere or not session.slug, purpose="maintenance")
    named = []
    for versions in inventory.entries_of(inventory.versions):
        last = versions[-1]
        if visible(view, last.path, Access()) and (document := inventory.document(last)):
            entry = _Entry(path=last.path, title=document.title, versions=versions)
            if entry_names.find_among(name, [entry]):
                named.append(entry)
    one_for_each_file = {entry.path: entry for entry in named}.values()
    chosen_paths = entry_names.find_among(name, one_for_each_file)
    return [version for entry in named if entry.path in chosen_paths for version in entry.versions]
