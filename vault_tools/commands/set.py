"""`memory set`: change one part or field of an entry."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.fields import Check, Fields, Title, check_field
from vault_tools.core.requests import AllowSecret, Arg, Base, Entry, Reason, Request, SectionName
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import entry_changes, storing
from vault_tools.text.decoding import encode_like
from vault_tools.vault import naming
from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section


@dataclass(frozen=True)
class Set(Fields, Request[Written]):
    path: Entry
    _: KW_ONLY
    base: Base = None
    section: SectionName = None
    premise: Annotated[str | None, Arg("a lesson's new premise")] = None
    guidance: Annotated[str | None, Arg("a lesson's new guidance")] = None
    why: Annotated[str | None, Arg("a lesson's new why")] = None
    text: Annotated[str | None, Arg("the new text of a fact, preference or note")] = None
    title: Title = None
    check: Check = None
    reason: Reason = ""
    allow_secret: AllowSecret = False


def set_parts(session: Session, request: Set) -> Written:
    found = entry_changes.locate_changeable(session, request.path, request.section, request.base)
    entry_changes.require_unsealed(found.path, found.data)
    document, fields = found.document, {**check_field(request.check), **request.front_matter()}
    given = {"premise": request.premise, "guidance": request.guidance, "why": request.why}
    parts = {name: value for name, value in given.items() if value is not None}
    wording = [value for value in (*parts.values(), request.text, request.title) if value is not None]
    if not (wording or fields) or not all(value.strip() for value in wording):
        raise UsageError(
            "`set` needs something to change, and no part may be blank.", "See `memory set --help`."
        )
    if found.section and fields:
        hint = "Leave out the section to set it for the whole file, or first `memory move` the section."
        raise UsageError(f"`{next(iter(fields))}` would apply to all of {found.path}.", hint)
    text = document.text
    if wording:
        text = _reworded(document, found.one_section(), parts, request)
    data = encode_like(found.data, editing.with_fields(text, fields))
    return storing.store(
        session,
        found.path,
        document.revision,
        data,
        entry_changes.changeable_folders(session),
        title=request.title or (found.section and found.title),
        reason=request.reason,
        allow_secret=request.allow_secret,
    )


def _reworded(document: Document, section: Section, parts: dict[str, str], request: Set) -> str:
    if request.text and (parts or "guidance" in section.parts):
        hint = "Change a lesson with --premise, --guidance and --why, or replace the file with `memory save`."
        raise UsageError("--text is for a fact, a preference or a note.", hint)
    text, title = document.text, request.title
    if parts:
        text = editing.with_parts(document, section, parts)
    elif request.text:
        text = editing.with_body(document, section, request.text)
    said = section.parts["guidance"].value if "guidance" in section.parts else document.body
    if not title and (words := request.guidance or request.text) and section.title == naming.title_from(said):
        # A title that was made from the old words would go on giving the old advice.
        title = naming.title_from(words) if section.name is None else None
    if not title:
        return text
    edited = documents.parse(document.path, text.encode())
    position = min(document.sections.index(section), len(edited.sections) - 1)
    return editing.with_title(edited, edited.sections[position], title)
