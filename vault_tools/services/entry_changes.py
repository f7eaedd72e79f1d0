"""Finds the entry that a command would change, and checks that it may."""

from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.services import lookup
from vault_tools.services.lookup import Located
from vault_tools.text.decoding import encode_like
from vault_tools.vault import layout, paths
from vault_tools.vault.format import documents, editing
from vault_tools.vault.writer import Change


def removal(found: Located) -> Change:
    """Takes out the section if one is meant, and the file if nothing else is in it."""
    if found.section is None:
        return Change(found.path, found.document.revision, None)
    rest = encode_like(found.data, editing.without(found.document, found.section))
    return Change(found.path, found.document.revision, rest)


def require_one_lesson(found: Located, otherwise: str = "") -> None:
    """A search hit names a file and a section; acting on the file alone would take its neighbours too."""
    if any(section.kind == "lesson" for section in found.document.sections):
        try:
            found.one_section()
        except UsageError as error:
            raise UsageError(error.message, error.hint + otherwise) from None


def require_unsealed(path: str, data: bytes) -> None:
    if b"sealed:" in data and documents.parse(path, data).sealed:
        raise VaultError("restricted", f"{path} is sealed.", f"Use `memory restricted edit {path}`.")


def writable_path(session: Session, typed: str) -> tuple[str, list[str]]:
    """The real path that `save` and `edit` would write, and the whitelist that it passed."""
    if not lookup.is_path(typed):
        typed = lookup.locate(session, typed, session.lenient_view(purpose="maintenance")).path
    path = paths.real(session.vault.root, typed)
    if layout.slug_of(path):
        session.project()
    within = [*session.guidance_folders, layout.README]
    allowed = path == layout.README or path.startswith(tuple(f"{folder}/" for folder in within[:-1]))
    if not allowed or not path.lower().endswith(".md") or layout.is_ignored(path):
        hint = f"Name a .md file under {' or '.join(f'{folder}/' for folder in within[:-1])}, or README.md."
        raise VaultError("bad_path", f"`{session.command.name}` may not write {typed[:200]!r}.", hint)
    return path, within


def changeable_folders(session: Session) -> list[str]:
    return [
        *session.guidance_folders,
        *(f"{area}/{session.slug}" for area in ("imports", "handoffs") if session.slug),
    ]


def locate_changeable(
    session: Session, typed: str, section: str | None, base: str | None, unfiled: bool = False
) -> Located:
    found = lookup.locate(session, typed, session.lenient_view(unfiled, purpose="maintenance"), section)
    areas = (*layout.GUIDANCE, "imports", *[layout.UNFILED] * unfiled, *["handoffs"] * found.document.sealed)
    if layout.area_of(found.path) not in areas:
        hint = "It works on guidance and imported notes. Decisions never change, and handoffs are replaced."
        raise VaultError("bad_path", f"`{session.command.name}` may not change {found.path}.", hint)
    lookup.checked_base(session, found.path, base, found.document.revision)
    return found
