"""`memory move`: move an entry to another project, or make it global."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Base, Entry, Reason, Request, SectionName
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import entry_changes, storing
from vault_tools.services.lookup import Located
from vault_tools.vault import layout, naming
from vault_tools.vault.format import editing
from vault_tools.vault.format.sections import Section
from vault_tools.vault.revisions import NEW


@dataclass(frozen=True)
class Move(Request[Written]):
    path: Entry
    _: KW_ONLY
    base: Base = None
    section: SectionName = None
    to: Annotated[str | None, Arg("the project to move it to", "SLUG")] = None
    global_: Annotated[bool, Arg("move it to global/, for every project")] = False
    reason: Reason = ""


def move(session: Session, request: Move) -> Written:
    to_global = request.global_ or request.to == "global"
    if not (to_global or request.to) or (request.global_ and request.to):
        raise UsageError("`move` needs one destination.", "Pass --to SLUG or --global.")
    slug = None if to_global else naming.slug(request.to or "")
    if slug:
        session.require_ours(slug)
    unfiled = request.path.lower().endswith(".md") and layout.area_of(request.path) == layout.UNFILED
    found = entry_changes.locate_changeable(session, request.path, request.section, request.base, unfiled)
    root, folder = session.vault.root, layout.guidance_folder(slug)
    name, data = layout.below_folder(found.path), found.data
    if found.section:
        name, data = f"{naming.stem(found.title)}.md", _alone(found, found.section)
    elif f"{folder}/{name}" == found.path:
        raise UsageError(
            f"{found.path} is already there.", "Name another project with --to, or pass --global."
        )
    path = f"{folder}/{name}"
    if not layout.preference_key(path):
        path = naming.free_path(root, path)
    within, reason = [folder, found.path], request.reason or f"From {found.path}."
    return storing.store(session, path, NEW, data, within, reason=reason, also=[entry_changes.removal(found)])


def _alone(found: Located, section: Section) -> bytes:
    """A section as a file of its own. It keeps what its old file said about its audience."""
    document = found.document
    inherited = [key for key in document.fields if key not in ("id", "title", "kind") and key.isidentifier()]
    fields = {
        "id": naming.new_id(),
        **{key: document.fields[key] for key in inherited},
    }
    return editing.under_fields(document.text[section.start : section.end].rstrip() + "\n", fields).encode()
