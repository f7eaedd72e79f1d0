"""New guidance: `capture` and `remember` when the person asked, `propose` when they did not."""

import os
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.errors import UsageError, VaultError
from vault_tools.operations import conflicts, reading, storing
from vault_tools.operations.fields import Check, Fields, Title, check_field
from vault_tools.operations.requests import AllowSecret, Arg, Request, Texts, texts
from vault_tools.operations.results import Conflict, Written
from vault_tools.operations.session import Session
from vault_tools.vault import documents, editing, layout, naming, paths, projects
from vault_tools.vault.documents import Document
from vault_tools.vault.text import NEW, revision_of
from vault_tools.vault.visibility import visible

_LASTING = ("id", "confidentiality", "tags", "aliases", "pinned")
_PREMISE = Arg("when it applies")
_GUIDANCE = Arg("what to do")
_WHY = Arg("what happened that taught it")
Key = Annotated[str | None, Arg("make it the preference of this key, such as output:style", "KEY")]


@dataclass(frozen=True, kw_only=True)
class NewEntry(Fields, Request[Written]):
    title: Title = None
    check: Check = None
    global_: Annotated[bool, Arg("for every project, not only this one")] = False


@dataclass(frozen=True, kw_only=True)
class Capture(NewEntry):
    premise: Annotated[str, _PREMISE]
    guidance: Annotated[str, _GUIDANCE]
    why: Annotated[str, _WHY]
    allow_secret: AllowSecret = False


@dataclass(frozen=True)
class Remember(NewEntry):
    text: Annotated[str, Arg("the fact or preference")]
    _: KW_ONLY
    key: Key = None
    allow_secret: AllowSecret = False


@dataclass(frozen=True, kw_only=True)
class Propose(NewEntry):
    premise: Annotated[str, _PREMISE] = ""
    guidance: Annotated[str, _GUIDANCE] = ""
    why: Annotated[str, _WHY] = ""
    text: Annotated[str, Arg("a plain fact, in place of the three parts")] = ""
    key: Key = None
    steps: Annotated[
        Texts, Arg("a step, which makes it a procedure; may be repeated", flags=("--step",))
    ] = ()


def capture(session: Session, request: Capture) -> Written:
    parts = {"premise": request.premise, "guidance": request.guidance, "why": request.why}
    return _add(session, draft(session, request, parts), request.allow_secret)


def remember(session: Session, request: Remember) -> Written:
    return _add(session, draft(session, request, {"text": request.text}, request.key), request.allow_secret)


def propose(session: Session, request: Propose) -> Written:
    parts = _procedure(request) if request.steps else _lesson_or_fact(request)
    if session.slug in projects.bindings(session.vault).paused:
        hint = f"Carry on without it. The person can run `memory project pause {session.slug} --off`."
        raise VaultError("paused", f"The project {session.slug} is paused, so nothing is proposed.", hint)
    session.only_proposes = True
    return _add(
        session, draft(session, request, parts, request.key, kind="procedure" if request.steps else None)
    )


def draft(
    session: Session,
    request: NewEntry,
    parts: dict[str, str],
    key: str | None = None,
    kind: str | None = None,
) -> Document:
    """The new entry, at the path that it would like to have."""
    slug = None if request.global_ else session.project()
    kind = kind or ("preference" if key is not None else "fact" if "text" in parts else "lesson")
    words = parts.get("guidance") or parts["text"]
    title = (request.title or "").strip() or ("" if key else naming.title_from(words))
    fields = {"source": session.caller.source, **check_field(request.check), **request.front_matter()}
    path = f"{layout.guidance_folder(slug)}/{naming.stem(title)}.md"
    if key is not None:
        path = layout.preference_path(slug, naming.preference_key(key))
        if (earlier := next(reading.readable(session, [path]), None)) and not earlier.restricted:
            fields = lasting_fields(session, earlier) | fields
    return documents.parse(path, editing.compose(kind, title, parts, fields).encode())


def lasting_fields(session: Session, earlier: Document) -> dict[str, editing.FieldValue]:
    """A preference's new value changes the words, not who may read them or how they are found."""
    is_current = visible(session.given_view(), earlier.path, earlier.standing)
    lasting = [*_LASTING, *["valid_until"] * is_current]
    fields: dict[str, editing.FieldValue] = {**earlier.fields, "pinned": earlier.pinned}
    return {name: fields[name] for name in lasting if fields.get(name)}


def _lesson_or_fact(request: Propose) -> dict[str, str]:
    lesson = {"premise": request.premise, "guidance": request.guidance, "why": request.why}
    missing = [f"--{name}" for name, value in lesson.items() if not value.strip()]
    is_fact = bool(request.text.strip())
    if len(missing) != (3 if is_fact else 0) or (request.key and not is_fact):
        problem = (
            f"needs {', '.join(missing)}" if missing and not is_fact else "takes a lesson or a text, not both"
        )
        raise UsageError(f"`propose` {problem}.", "Pass --premise, --guidance and --why, or only --text.")
    return {"text": request.text} if is_fact else lesson


def _procedure(request: Propose) -> dict[str, str]:
    from vault_tools.learning import procedures

    steps = [step for step in texts(request.steps) if step.strip()]
    if not steps or not (request.title or "").strip() or request.guidance or request.text or request.key:
        hint = "Pass --title and a --step for each step; --premise and --why may be added."
        raise UsageError("A procedure has a title and steps, and no guidance, text or key.", hint)
    return {"text": procedures.body(request.premise, steps, request.why)}


def _add(session: Session, entry: Document, allow_secret: bool = False) -> Written:
    # Load the library, and build a missing index, before the lock is taken: others should not wait for that.
    if session.library and not os.path.isdir(session.vault.cache):
        _twin(session, entry)
    with session.writer.locked() as repository:
        if twin := _twin(session, entry):
            session.warn(f"Nothing was written. To change it, use `memory set {twin.path}`.")
            same = [Conflict(twin.path, "duplicate")]
            workspace = session.vault.workspace
            return Written(
                workspace, twin.path, twin.revision, repository.head_id(), twin.id, "duplicate", same
            )
        path, base = entry.path, NEW
        if entry.kind != "preference":
            path = naming.free_path(session.vault.root, path)
        else:
            base = revision_of(paths.read(session.vault.root, paths.real(session.vault.root, path)))
        entry = entry._replace(path=path)
        if session.only_proposes:
            from vault_tools.operations import inbox

            if allow_secret:
                session.require_a_yes()
            written = inbox.queue(session, entry, base, conflicts.of_entry(session, entry))
            if session.operation.level == "P":
                session.warn(
                    f"{session.why_unconfirmed}, so the entry waits for `memory review`."
                    if layout.area_of(written.path) == layout.INBOX
                    else f"{session.why_unconfirmed}. The person can save it from their own terminal."
                )
            return written
        within = session.guidance_folders
        return storing.store(session, path, base, entry.text.encode(), within, allow_secret=allow_secret)


def _twin(session: Session, entry: Document) -> Document | None:
    """An entry that already says the same to the same audience."""
    fingerprint = entry.sections[0].fingerprint
    view = session.given_view()._replace(slug=layout.slug_of(entry.path))
    if entry.kind == "preference":
        found = [entry.path]
    else:
        everything = view._replace(purpose="maintenance")
        found = [
            card.path for card in session.library.lookup(everything, layout.GUIDANCE, fingerprint=fingerprint)
        ]
    for other in reading.readable(session, found):
        in_force = visible(view, other.path, other.standing) or other.standing == entry.standing
        if in_force and any(section.fingerprint == fingerprint for section in other.sections):
            if not entry.restricted:
                return other
            session.warn(f"{other.path} says the same in plain text. `memory restricted seal` seals it.")
    return None
