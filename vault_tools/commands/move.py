"""`memory move`: move an entry to another project, or make it global."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Base, Entry, Reason, Request, SectionName
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import entry_changes, storing
from vault_tools.text.phrases import CommandName, phrase
from vault_tools.vault import layout, naming
from vault_tools.vault.format import editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.revisions import NEW

# What a section that becomes a file of its own does not take from its old file.
_OWN_FIELDS = ("id", "title", "kind")


@dataclass(frozen=True)
class Move(Request[Written]):
    """The arguments of `memory move`."""

    path: Entry
    _: KW_ONLY
    base: Base = None
    section: SectionName = None
    to: Annotated[str | None, Arg("the project to move it to", "SLUG")] = None
    global_: Annotated[bool, Arg("move it to global/, for every project")] = False
    reason: Reason = ""


def move(session: Session, request: Move) -> Written:
    """Move an entry, or one section of it, into a project's guidance or the global one, in one commit."""
    folder = _choose_folder(session, request)
    is_unfiled = request.path.lower().endswith(".md") and layout.area_of(request.path) == layout.UNFILED
    found = entry_changes.locate_changeable(session, request.path, request.section, request.base, is_unfiled)
    if found.section:
        path = f"{folder}/{naming.stem(found.title)}.md"
        data = _extract_section(found.document, found.section)
    else:
        path = f"{folder}/{layout.below_folder(found.path)}"
        data = found.data
        if path == found.path:
            hint = phrase("Name another project with {--to}, or pass {--global}.")
            raise UsageError(f"{found.path} is already there.", hint)
    # A preference's path is its key, so it cannot take another.
    if not layout.preference_key(path):
        path = naming.free_path(session.vault.root, path)
    return storing.store(
        session,
        path,
        NEW,
        data,
        within=[folder, found.path],
        reason=request.reason or f"From {found.path}.",
        also=[entry_changes.removal(found)],
    )


def _choose_folder(session: Session, request: Move) -> str:
    if bool(request.to) == request.global_:
        message = phrase("{command} needs one destination.", command=CommandName("move"))
        raise UsageError(message, phrase("Pass {--to} SLUG or {--global}."))
    if not request.to or request.to == "global":
        return layout.guidance_folder(None)
    slug = naming.slug(request.to)
    session.require_ours(slug)
    return layout.guidance_folder(slug)


def _extract_section(document: Document, section: Section) -> bytes:
    """Return a section as a file of its own. It keeps what its old file said about its audience."""
    inherited = {
        name: value
        for name, value in document.fields.items()
        if name not in _OWN_FIELDS and name.isidentifier()
    }
    body = document.text[section.start : section.end].rstrip() + "\n"
    return editing.under_fields(body, {"id": naming.new_id(), **inherited}).encode()
