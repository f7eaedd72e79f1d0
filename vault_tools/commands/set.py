"""`memory set`: change one part or field of an entry."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.fields import Check, Fields, Title, check_field
from vault_tools.core.requests import AllowSecret, Arg, Base, Entry, Reason, Request, SectionName
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import entry_changes, storing, trigger_advice
from vault_tools.text.decoding import encode_like
from vault_tools.text.phrases import CommandName, SeeHelp, phrase, sentences
from vault_tools.vault import naming
from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section


@dataclass(frozen=True)
class Set(Fields, Request[Written]):
    """The arguments of `memory set`."""

    path: Entry
    _: KW_ONLY
    base: Base = None
    section: SectionName = None
    premise: Annotated[str | None, Arg("a lesson's new premise", is_prose=True)] = None
    guidance: Annotated[str | None, Arg("a lesson's new guidance", is_prose=True)] = None
    why: Annotated[str | None, Arg("a lesson's new why", is_prose=True)] = None
    text: Annotated[str | None, Arg("the new text of a fact, preference or note", is_prose=True)] = None
    title: Title = None
    check: Check = None
    reason: Reason = ""
    allow_secret: AllowSecret = False


def set_parts(session: Session, request: Set) -> Written:
    """Change the parts and fields that the request gives, and leave every other line as it is."""
    found = entry_changes.locate_changeable(session, request.path, request.section, request.base)
    entry_changes.require_unsealed(found.path, found.data)
    fields = {**check_field(request.check), **request.front_matter()}
    given = (*_collect_lesson_parts(request).values(), request.text, request.title)
    new_words = [value for value in given if value is not None]
    has_blank = any(not value.strip() for value in new_words)
    if has_blank or not (new_words or fields):
        command = CommandName("set")
        message = phrase("{command} needs something to change, and no part may be blank.", command=command)
        raise UsageError(message, sentences(SeeHelp("set")))
    if found.section and fields:
        hint = "Leave out the section to set it for the whole file, or first `memory move` the section."
        raise UsageError(f"`{next(iter(fields))}` would apply to all of {found.path}.", hint)

    text = found.document.text
    if new_words:
        text = _reword(found.document, found.one_section(), request)
    data = encode_like(found.data, editing.with_our_fields(text, fields))
    trigger_advice.warn_of_losses(session, found.path, found.data, data)
    section_title = found.section.title if found.section else None
    return storing.store(
        session,
        found.path,
        found.document.revision,
        data,
        entry_changes.changeable_folders(session),
        title=request.title or section_title,
        reason=request.reason,
        allow_secret=request.allow_secret,
    )


def _collect_lesson_parts(request: Set) -> dict[str, str]:
    """Return those of a lesson's three parts that the request gives."""
    parts = {"premise": request.premise, "guidance": request.guidance, "why": request.why}
    return {name: value for name, value in parts.items() if value is not None}


def _reword(document: Document, section: Section, request: Set) -> str:
    """Return the file's text with the request's parts, text and title in one section."""
    parts = _collect_lesson_parts(request)
    if request.text and (parts or "guidance" in section.parts):
        hint = phrase(
            "Change a lesson with {--premise}, {--guidance} and {--why}, "
            "or replace the file with `memory save`."
        )
        raise UsageError(phrase("{--text} is for a fact, a preference or a note."), hint)
    text = document.text
    if parts:
        text = editing.with_parts(document, section, parts)
    elif request.text:
        text = editing.with_body(document, section, request.text)

    title = request.title or _choose_new_title(document, section, request.guidance or request.text)
    if not title:
        return text
    edited = documents.parse(document.path, text.encode())
    # The new text may have left the file with fewer sections.
    position = min(document.sections.index(section), len(edited.sections) - 1)
    return editing.with_title(edited, edited.sections[position], title)


def _choose_new_title(document: Document, section: Section, new_words: str | None) -> str | None:
    """Return a new title if the old one was made from the old words, and would go on giving their advice.

    A named section keeps its title, since that is how it is found.
    """
    if not new_words or section.name is not None:
        return None
    old_words = section.parts["guidance"].value if "guidance" in section.parts else document.body
    if section.title != naming.title_from(old_words):
        return None
    return naming.title_from(new_words)
