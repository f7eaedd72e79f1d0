"""Turns what a caller typed (a path, an id or a key, perhaps with a section) into an entry in view."""

import re
from typing import NamedTuple

from vault_tools.core.caller import AT_A_TERMINAL
from vault_tools.core.results import SHORT_REVISION
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.vault import layout, paths
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.visibility import Access, View, visible


class Located(NamedTuple):
    document: Document
    data: bytes
    section: Section | None

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def title(self) -> str:
        return (self.section or self.document).title

    def one_section(self) -> Section:
        """The section that is meant. In a file of several, it has to be named."""
        if self.section is None and len(self.document.sections) > 1:
            raise UsageError(f"{self.path} has several sections.", _naming_hint(self.document))
        return self.section or self.document.sections[0]


def locate(session: Session, typed: str, view: View, section: str | None = None) -> Located:
    """Maintenance finds withheld files too, to act on them by name."""
    name, section = split_section(typed, section)
    for path in paths_for(session, name, view):
        if not visible(view, path, Access()) or (data := paths.read(session.vault.root, path)) is None:
            continue
        document = documents.parse(path, data)
        if view.purpose == "maintenance" or visible(view, path, document.access):
            return Located(document, data, section_of(document, section))
    raise not_found(typed)


def split_section(typed: str, section: str | None) -> tuple[str, str | None]:
    found = re.fullmatch(r"(.+?\.md)#(.+)", typed, re.IGNORECASE)
    return (found[1], found[2]) if found else (typed, section)


def section_of(document: Document, name: str | None) -> Section | None:
    if name is None or (len(document.sections) == 1 and name.casefold() == document.title.casefold()):
        return None
    for section in document.sections:
        if section.name and section.name.casefold() == name.casefold():
            return section
    raise NotFoundError(f"{document.path} has no section {name!r}.", _naming_hint(document))


def is_path(name: str) -> bool:
    return bool(re.search(r"[/\\]|^\.|\.md$", name, re.IGNORECASE))


def paths_for(session: Session, name: str, view: View) -> list[str]:
    """The paths that `name` could mean, best first. None of them need exist."""
    root = session.vault.root
    if is_path(name):
        path = paths.real(root, name)
        if layout.slug_of(path) and not view.all_projects:
            session.project()
        return [path] if path.lower().endswith(".md") else []
    owners = [view.slug, None] if view.slug else [None]
    is_key = layout.is_preference_key(name)
    keyed = (
        [paths.real(root, layout.preference_path(slug, name.lower())) for slug in owners] if is_key else []
    )
    if ":" in name:
        return keyed
    cards = session.index.lookup(view, (*layout.AREAS, layout.UNFILED), id=name)
    if len(cards) > 1:
        raise UsageError(
            f"The id {name} is in several files.", f"Name one: {', '.join(c.path for c in cards)}."
        )
    sealed = [f"{folder}/sealed-{name}.md" for folder in session.guidance_folders] if is_key else []
    return [card.path for card in cards] or [*keyed, *sealed]


def in_full(base: str, current: str) -> str:
    """A terminal shows only the start of a revision, and that stands for the whole."""
    return current if len(base) >= SHORT_REVISION and current.startswith(base.lower()) else base.lower()


def checked_base(session: Session, path: str, base: str | None, current: str, needed: bool = True) -> str:
    """`current`, once the caller has shown that it is what they saw."""
    from vault_tools.vault.writer import stale_error

    if base is None and needed and session.caller.confirmed != AT_A_TERMINAL:
        hint = "Pass the revision that `memory read` shows, or `--base new` for a new file."
        raise UsageError(f"`{session.command.name}` needs --base.", hint)
    if base is not None and in_full(base, current) != current:
        raise stale_error(path, base.lower(), current)
    return current


def not_found(typed: str) -> VaultError:
    hint = "`memory index` lists the entries, and `memory index --retired` those that were removed."
    hint += " `memory index --hidden` lists those withheld."
    return NotFoundError(f"There is no entry {typed[:200]!r} in view.", hint)


def _naming_hint(document: Document) -> str:
    names = ", ".join(repr(section.name) for section in document.sections[:30] if section.name)
    return f"Name one with --section: {names}." if names else "It is a single entry: leave the section out."
