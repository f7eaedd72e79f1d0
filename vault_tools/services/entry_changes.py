"""Finds the entry that a command would change, and checks that it may."""

from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, UsageError, VaultError
from vault_tools.services import entry_names, lookup
from vault_tools.services.lookup import Located
from vault_tools.text.decoding import encode_like
from vault_tools.text.phrases import CommandName, phrase, sentences
from vault_tools.vault import layout, paths
from vault_tools.vault.change import Change
from vault_tools.vault.format import documents, editing


def locate_changeable(
    session: Session, typed: str, section: str | None, base: str | None, unfiled: bool = False
) -> Located:
    """Return the entry that `set`, `move` or `retire` names, if it may be changed and is at `base`.

    With `unfiled`, it may be a file outside the vault's folders.
    """
    view = session.lenient_view(everywhere=unfiled, purpose="maintenance")
    found = lookup.locate(session, typed, view, section)
    areas = [*layout.GUIDANCE, "imports"]
    if unfiled:
        areas.append(layout.UNFILED)
    if found.document.sealed:
        # The handoff commands cannot see a sealed handoff.
        areas.append("handoffs")
    if layout.area_of(found.path) not in areas:
        command = CommandName(session.command.name)
        message = phrase("{command} may not change {path}.", command=command, path=found.path)
        hint = "It works on guidance and imported notes. Decisions never change, and handoffs are replaced."
        raise VaultError("bad_path", message, hint)
    lookup.require_base(session, found.path, base, found.document.revision)
    return found


def changeable_folders(session: Session) -> list[str]:
    """Return the folders in which `set` and `retire` may write."""
    folders = list(session.guidance_folders)
    if session.slug:
        folders += [f"imports/{session.slug}", f"handoffs/{session.slug}"]
    return folders


def writable_path(session: Session, typed: str) -> tuple[str, list[str]]:
    """Return the real path that `save` or `edit` would write, and the whitelist that it passed."""
    if not lookup.is_path(typed):
        typed = lookup.locate(session, typed, session.lenient_view(purpose="maintenance")).path
    elif session.caller.is_at_a_terminal and layout.area_of(typed) == layout.UNFILED:
        named = entry_names.find_current(session, typed, session.lenient_view(purpose="maintenance"))
        typed = next(named, typed)
    path = paths.resolve(session.vault.root, typed)
    if layout.slug_of(path):
        # If no project is named, that is the error to give.
        session.project()
    prefixes = tuple(f"{folder}/" for folder in session.guidance_folders)
    is_whitelisted = path == layout.README or path.startswith(prefixes)
    if not is_whitelisted or not path.lower().endswith(".md") or layout.is_ignored(path):
        command = CommandName(session.command.name)
        message = phrase("{command} may not write {path!r}.", command=command, path=typed[:ECHOED_CHARS])
        hint = f"Name a .md file under {' or '.join(prefixes)}, or README.md."
        raise VaultError("bad_path", message, hint)
    return path, [*session.guidance_folders, layout.README]


def removal(found: Located) -> Change:
    """Return the change that takes out the section, if one is named, and else the whole file."""
    rest = None
    if found.section:
        rest = encode_like(found.data, editing.without(found.document, found.section))
    return Change(found.path, found.document.revision, rest)


def require_one_lesson(found: Located, further_hint: str = "") -> None:
    """Refuse a file of several lessons unless one is named, since the others would go with it."""
    if any(section.kind == "lesson" for section in found.document.sections):
        try:
            found.one_section()
        except UsageError as error:
            raise UsageError(error.message, sentences(error.hint, further_hint)) from None


def require_unsealed(path: str, data: bytes) -> None:
    """Refuse a sealed entry, which only the `restricted` commands may change."""
    # Looking for the field first lets an editor open a file that cannot be parsed.
    if b"sealed:" in data and documents.parse(path, data).sealed:
        raise VaultError("restricted", f"{path} is sealed.", f"Use `memory restricted edit {path}`.")
