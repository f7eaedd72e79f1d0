"""Turns what a caller typed (a path, id, key or name, perhaps with a section) into an entry in view."""

import re
from itertools import chain
from typing import NamedTuple

from vault_tools.core.results import SHORT_REVISION
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError, UsageError, VaultError
from vault_tools.services import entry_names
from vault_tools.text.phrases import CommandName, phrase
from vault_tools.vault import layout, paths, preference_override
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.visibility import Access, View, visible

_MAX_LISTED_SECTIONS = 30


class Located(NamedTuple):
    """An entry that was found, its bytes, and the section that was named, if any."""

    document: Document
    data: bytes
    section: Section | None

    @property
    def path(self) -> str:
        """The path of the file."""
        return self.document.path

    @property
    def title(self) -> str:
        """The title of the named section, or else of the file."""
        return (self.section or self.document).title

    def one_section(self) -> Section:
        """Return the section that is meant. In a file of several, it has to have been named."""
        if self.section is None and len(self.document.sections) > 1:
            raise UsageError(f"{self.path} has several sections.", _section_hint(self.document))
        return self.section or self.document.sections[0]


def locate(session: Session, typed: str, view: View, section: str | None = None) -> Located:
    """Return the entry that `typed` names, or raise NotFoundError.

    A view for maintenance finds withheld files too, to act on them by name.
    """
    name, section = split_section(typed, section)
    for path in chain(possible_paths(session, name, view), entry_names.find_current(session, name, view)):
        if not visible(view, path, Access()):
            continue
        data = paths.read(session.root_of(path) if view.team else session.vault.root, path)
        if data is None:
            continue
        document = documents.parse(path, data)
        if view.purpose == "maintenance" or visible(view, path, document.access):
            return Located(document=document, data=data, section=find_section(document, section))
    raise not_found_error(typed)


def split_section(typed: str, section: str | None) -> tuple[str, str | None]:
    """Return the name and the section in `PATH.md#SECTION`, or else both arguments as they are."""
    found = re.fullmatch(r"(?P<path>.+?\.md)#(?P<section>.+)", typed, re.IGNORECASE)
    if found:
        return found["path"], found["section"]
    return typed, section


def find_section(document: Document, name: str | None) -> Section | None:
    """Return the section called `name`, or None if the whole file is meant."""
    if name is None:
        return None
    if len(document.sections) == 1 and name.casefold() == document.title.casefold():
        return None
    for section in document.sections:
        if section.name and section.name.casefold() == name.casefold():
            return section
    raise NotFoundError(f"{document.path} has no section {name!r}.", _section_hint(document))


def is_path(name: str) -> bool:
    """Return whether `name` is written like a path, and so is neither an id nor a key."""
    return bool(re.search(r"[/\\]|^\.|\.md$", name, re.IGNORECASE))


def possible_paths(session: Session, name: str, view: View) -> list[str]:
    """Return the paths that `name` could mean, best first. None of them need exist."""
    if is_path(name):
        return _resolve_path(session, name, view)
    preferences = _preference_paths(session, name, view)
    # No id has a colon, so such a key needs no index.
    if ":" in name:
        return preferences
    with_id = [file.path for file in session.index.lookup(view, (*layout.AREAS, layout.UNFILED), id=name)]
    if len(with_id) > 1:
        raise UsageError(f"The id {name} is in several files.", f"Name one: {', '.join(with_id)}.")
    if with_id or not layout.is_preference_key(name):
        return with_id
    # A sealed file is not in the index, but has its id in its name.
    sealed = [f"{folder}/sealed-{name}.md" for folder in session.guidance_folders]
    return [*preferences, *sealed]


def expand_revision(base: str, current: str) -> str:
    """Return `current` if `base` is the start of it that a terminal shows, or else `base` in lower case."""
    base = base.lower()
    if len(base) >= SHORT_REVISION and current.startswith(base):
        return current
    return base


def require_base(session: Session, path: str, base: str | None, current: str, needed: bool = True) -> str:
    """Return the revision `current`, once the caller has shown by `base` that it is the one they saw.

    `base` may be left out if it is not `needed`, or by a person at a terminal.
    """
    from vault_tools.vault.change import stale_error

    if base is None and needed and not session.caller.is_at_a_terminal:
        raise UsageError(
            phrase("{command} needs {--base}.", command=CommandName(session.command.name)),
            phrase("Pass the revision that `memory read` shows, or {--base:new} for a new file."),
        )
    if base is not None and expand_revision(base, current) != current:
        raise stale_error(path, base.lower(), current)
    return current


def not_found_error(typed: str) -> VaultError:
    """Return the error for an entry that is missing or hidden, which look the same."""
    if layout.is_team(typed):
        return NotFoundError(
            f"{typed[:ECHOED_CHARS]!r} is not a team's lesson that this command can use.",
            "`memory team list --here` shows those in force, and a read of one has to name the project's "
            "folder. To change one, edit it in the repository; `memory team mute` stops it for you alone.",
        )
    return NotFoundError(
        f"There is no entry {typed[:ECHOED_CHARS]!r} in view.",
        "`memory index` lists the entries, and `memory index --retired` those that were removed. "
        "`memory index --hidden` lists those withheld.",
    )


def _resolve_path(session: Session, typed: str, view: View) -> list[str]:
    """Return the real path in a list, which is empty unless it is that of a Markdown file."""
    path = paths.resolve(session.vault.root, typed)
    if layout.slug_of(path) and not view.all_projects:
        # With no project named, the error that asks for one helps more than "not found".
        session.project()
    if not path.lower().endswith(".md"):
        return []
    return [path]


def _preference_paths(session: Session, name: str, view: View) -> list[str]:
    if not layout.is_preference_key(name):
        return []
    by_precedence = preference_override.paths_by_precedence(view.slug, name.lower())
    found = [paths.resolve(session.vault.root, path) for path in by_precedence]
    if view.team:
        found.append(f"{layout.TEAM}/{layout.below_folder(by_precedence[0])}")
    return found


def _section_hint(document: Document) -> str:
    names = [repr(section.name) for section in document.sections[:_MAX_LISTED_SECTIONS] if section.name]
    if not names:
        return "It is a single entry: leave the section out."
    return phrase("Name one with {--section}: {names}.", names=", ".join(names))
