"""Changes to guidance that exists: replace a file, change one part, move it, retire it."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.errors import UsageError, VaultError
from vault_tools.operations import locating, storing
from vault_tools.operations.fields import Check, Fields, Title, check_field
from vault_tools.operations.locating import Located
from vault_tools.operations.requests import (
    AllowSecret,
    Arg,
    Base,
    Content,
    Entry,
    Reason,
    Request,
    SectionName,
)
from vault_tools.operations.results import Written
from vault_tools.operations.session import Session
from vault_tools.vault import documents, editing, layout, naming, paths
from vault_tools.vault.documents import Document
from vault_tools.vault.sections import Section
from vault_tools.vault.text import NEW, encode_like, revision_of
from vault_tools.vault.writer import Change


@dataclass(frozen=True)
class Save(Fields, Request[Written]):
    path: Annotated[str, Arg("where, such as projects/shop/testing.md", "PATH", ("--path",), 4096)]
    _: KW_ONLY
    base: Base = None
    content: Content
    reason: Reason
    allow_secret: AllowSecret = False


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


@dataclass(frozen=True)
class Move(Request[Written]):
    path: Entry
    _: KW_ONLY
    base: Base = None
    section: SectionName = None
    to: Annotated[str | None, Arg("the project to move it to", "SLUG")] = None
    global_: Annotated[bool, Arg("move it to global/, for every project")] = False
    reason: Reason = ""


@dataclass(frozen=True)
class Retire(Request[Written]):
    path: Entry
    _: KW_ONLY
    base: Base = None
    reason: Reason
    section: SectionName = None
    whole: Annotated[bool, Arg("remove a file of several lessons altogether")] = False


def save(session: Session, request: Save) -> Written:
    path, within = writable_path(session, request.path)
    old = paths.read(session.vault.root, path)
    base = locating.checked_base(session, path, request.base, revision_of(old))
    if old and old.strip():
        require_open(path, old)
    data = editing.with_fields(request.content, request.front_matter()).encode()
    return storing.store(
        session, path, base, data, within, reason=request.reason, allow_secret=request.allow_secret
    )


def set_parts(session: Session, request: Set) -> Written:
    found = _changeable(session, request.path, request.section, request.base)
    require_open(found.path, found.data)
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
        _folders_of(session),
        title=request.title or (found.section and found.title),
        reason=request.reason,
        allow_secret=request.allow_secret,
    )


def move(session: Session, request: Move) -> Written:
    to_global = request.global_ or request.to == "global"
    if not (to_global or request.to) or (request.global_ and request.to):
        raise UsageError("`move` needs one destination.", "Pass --to SLUG or --global.")
    slug = None if to_global else naming.slug(request.to or "")
    if slug:
        session.require_ours(slug)
    unfiled = request.path.lower().endswith(".md") and layout.area_of(request.path) == layout.UNFILED
    found = _changeable(session, request.path, request.section, request.base, unfiled)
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
    return storing.store(session, path, NEW, data, within, reason=reason, also=[removal(found)])


def retire(session: Session, request: Retire) -> Written:
    found = _changeable(session, request.path, request.section, request.base)
    if not request.whole:
        require_one_lesson(found, " To remove them all, pass --whole.")
    change = removal(found)
    if found.document.restricted:
        commit = session.write([change], "retire: a sealed entry", _folders_of(session))
    else:
        commit = session.write([change], f"retire: {found.title}", _folders_of(session), request.reason)
    revision = revision_of(change.data)
    return Written(session.vault.workspace, found.path, revision, commit, found.document.id, "retired", [])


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


def require_open(path: str, data: bytes) -> None:
    if b"sealed:" in data and documents.parse(path, data).sealed:
        raise VaultError("restricted", f"{path} is sealed.", f"Use `memory restricted edit {path}`.")


def writable_path(session: Session, typed: str) -> tuple[str, list[str]]:
    """The real path that `save` and `edit` would write, and the whitelist that it passed."""
    if not locating.is_path(typed):
        typed = locating.locate(session, typed, session.given_view(purpose="maintenance")).path
    path = paths.real(session.vault.root, typed)
    if layout.slug_of(path):
        session.project()
    within = [*session.guidance_folders, layout.README]
    allowed = path == layout.README or path.startswith(tuple(f"{folder}/" for folder in within[:-1]))
    if not allowed or not path.lower().endswith(".md") or layout.is_ignored(path):
        hint = f"Name a .md file under {' or '.join(f'{folder}/' for folder in within[:-1])}, or README.md."
        raise VaultError("bad_path", f"`{session.operation.name}` may not write {typed[:200]!r}.", hint)
    return path, within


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


def _folders_of(session: Session) -> list[str]:
    return [
        *session.guidance_folders,
        *(f"{area}/{session.slug}" for area in ("imports", "handoffs") if session.slug),
    ]


def _changeable(
    session: Session, typed: str, section: str | None, base: str | None, unfiled: bool = False
) -> Located:
    found = locating.locate(session, typed, session.given_view(unfiled, purpose="maintenance"), section)
    areas = (*layout.GUIDANCE, "imports", *[layout.UNFILED] * unfiled, *["handoffs"] * found.document.sealed)
    if layout.area_of(found.path) not in areas:
        hint = "It works on guidance and imported notes. Decisions never change, and handoffs are replaced."
        raise VaultError("bad_path", f"`{session.operation.name}` may not change {found.path}.", hint)
    locating.checked_base(session, found.path, base, found.document.revision)
    return found


def _alone(found: Located, section: Section) -> bytes:
    """A section as a file of its own. It keeps what its old file said about its audience."""
    document = found.document
    inherited = [key for key in document.fields if key not in ("id", "title", "kind") and key.isidentifier()]
    fields = {
        "id": naming.new_id(),
        **{key: document.fields[key] for key in inherited},
    }
    return editing.under_fields(document.text[section.start : section.end].rstrip() + "\n", fields).encode()
