"""The `handoff` commands: leave unfinished work for the next session, and pick it up.

A slot is the place of one handoff: the file `handoffs/SLUG/NAME.md`.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated

from vault_tools.core.blocks import Block, Fact, Line, Quote, Revision, Table
from vault_tools.core.fields import Fields
from vault_tools.core.requests import AllProjects, Arg, Content, Request
from vault_tools.core.results import Recalled, Written
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, StaleError
from vault_tools.services import loading, lookup
from vault_tools.text import dates
from vault_tools.text.phrases import phrase, sentences
from vault_tools.vault import limits, naming, paths
from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import project_repository
from vault_tools.vault.git.project_repository import Position
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.visibility import View

_DEFAULT_SLOT = "handoff"
# Enough of a project's commit to be unique in a large repository.
_COMMIT_CHARS = 10
_UNKNOWN_POSITION = Position(branch=None, commit=None)

SlotName = Annotated[str, Arg("another slot, for parallel work", "NAME")]
SlotBase = Annotated[str | None, Arg("the revision of the handoff that is in the slot", "REVISION")]


@dataclass(frozen=True)
class HandoffSummary:
    """A handoff without its text. `name` is that of its slot.

    `moved` says whether the repository has left `branch` or `commit`, and is null if that cannot be told.
    """

    path: str
    revision: str
    title: str
    kind: str
    name: str
    source: str | None
    written: str
    age: str
    pwd: str | None
    branch: str | None
    commit: str | None
    moved: bool | None
    branch_now: str | None
    commit_now: str | None


@dataclass(frozen=True)
class Handoff(HandoffSummary):
    """A handoff with its text."""

    text: str


@dataclass(frozen=True)
class Handoffs(Recalled):
    """The handoff in one slot. `files` is empty if the slot is."""

    files: list[Handoff]

    def blocks(self) -> Iterator[Block]:
        for handoff in self.files:
            facts: list[Fact] = [f"written {handoff.age} by {_describe_author(handoff)}"]
            if movement := _describe_movement(handoff):
                facts.append(movement)
            facts.append(Revision(handoff.revision))
            yield Quote(handoff.path, tuple(facts), handoff.text)
        if not self.files:
            yield Line("No handoff is waiting in this slot.")


@dataclass(frozen=True)
class HandoffList(Recalled):
    """The handoffs that wait."""

    files: list[HandoffSummary]

    def blocks(self) -> Iterator[Block]:
        if not self.files:
            yield Line("No handoff is waiting.")
            return
        yield Table(
            columns=("path", "title", "written", "by", "revision"),
            rows=[(file.path, file.title, file.age, file.source or "", file.revision) for file in self.files],
        )


@dataclass(frozen=True, kw_only=True)
class WriteHandoff(Fields, Request[Written]):
    """A handoff and the slot to put it in."""

    content: Content
    name: SlotName = _DEFAULT_SLOT
    base: SlotBase = None


@dataclass(frozen=True, kw_only=True)
class ReadHandoff(Request[Handoffs]):
    """The slot to read."""

    name: SlotName = _DEFAULT_SLOT


@dataclass(frozen=True, kw_only=True)
class ListHandoffs(Request[HandoffList]):
    """Whose handoffs to list."""

    all: AllProjects = False


@dataclass(frozen=True, kw_only=True)
class ClearHandoff(Request[Written]):
    """The slot to empty."""

    name: SlotName = _DEFAULT_SLOT
    base: SlotBase = None


def write(session: Session, request: WriteHandoff) -> Written:
    """Put a handoff in its slot. One from another folder is replaced only if its revision is given."""
    from vault_tools.services import storing

    limits.require_within("The handoff", len(request.content), limits.ENTRY_CHARS)
    path = _slot_path(session, request.name)
    if request.confidentiality == "restricted":
        session.warn(
            "A sealed handoff takes no slot. `memory restricted read` shows it; `memory retire` ends it."
        )
    data = _compose_file(session, request)
    folder = str(PurePosixPath(path).parent)
    with session.writer.locked():
        old = paths.read(session.vault.root, path)
        if request.base is None and old and old.strip():
            _require_same_folder(session, path, old)
        base = lookup.require_base(session, path, request.base, revision_of(old), needed=False)
        title = documents.parse(path, data).title
        if title == _DEFAULT_SLOT:
            # With no heading its title is the file's name, which tells nothing in `git log`.
            title = folder.removeprefix("handoffs/")
        return storing.store(session, path, base, data, [folder], verb="handoff", title=title)


def read(session: Session, request: ReadHandoff) -> Handoffs:
    """Return the handoff in one slot, and mention the other slots that are in use."""
    path = _slot_path(session, request.name)
    found = []
    other_slots = []
    for entry in _load_handoffs(session, session.view()):
        if entry.path == path:
            found.append(Handoff(**vars(_summarize(session, entry)), text=entry.text))
        else:
            other_slots.append(_slot_name(entry.path))
    if other_slots:
        session.warn(
            sentences(
                f"Other slots hold a handoff: {', '.join(other_slots)}.", phrase("Read one with {--name}.")
            )
        )
    return Handoffs(found)


def list_slots(session: Session, request: ListHandoffs) -> HandoffList:
    """Return a summary of the handoff in each slot that is in use."""
    entries = _load_handoffs(session, session.view(request.all))
    return HandoffList([_summarize(session, entry) for entry in entries])


def clear(session: Session, request: ClearHandoff) -> Written:
    """Remove the handoff in a slot."""
    from vault_tools.vault.change import Change

    path = _slot_path(session, request.name)
    old = paths.read(session.vault.root, path)
    if old is None:
        raise NotFoundError(
            f"There is no handoff in {path}.", "`memory handoff list` shows the slots in use."
        )
    base = lookup.require_base(session, path, request.base, revision_of(old), needed=False)
    label = path.removeprefix("handoffs/").removesuffix(".md").removesuffix(f"/{_DEFAULT_SLOT}")
    commit = session.write([Change(path, base, None)], f"clear handoff: {label}", [path])
    return Written(
        workspace=session.vault.workspace,
        path=path,
        revision=NEW,
        commit=commit,
        id=None,
        status="retired",
        conflicts=[],
    )


def _slot_path(session: Session, name: str) -> str:
    folder = f"handoffs/{session.project()}"
    return paths.resolve_within(session.vault.root, f"{folder}/{naming.slug(name, 'slot name')}.md", [folder])


def _slot_name(path: str) -> str:
    return PurePosixPath(path).stem


def _working_folder(session: Session) -> str | None:
    return str(session.checkout.root) if session.checkout else None


def _compose_file(session: Session, request: WriteHandoff) -> bytes:
    """Return a handoff's file, which records the folder, branch and commit that it was written at."""
    fields: dict[str, editing.FieldValue] = {"source": session.caller.source, "pwd": _working_folder(session)}
    if session.checkout:
        position = project_repository.position(session.checkout.root)
        fields["branch"] = position.branch
        fields["commit"] = position.commit
    parts = {"text": request.content.removesuffix("\n")}
    return editing.compose("handoff", "", parts, fields | request.front_matter()).encode()


def _require_same_folder(session: Session, path: str, old: bytes) -> None:
    """Refuse to replace a handoff from another folder, which is likely to be someone's parallel work."""
    if documents.parse(path, old).field("pwd") == _working_folder(session):
        return
    revision = revision_of(old)
    hint = phrase(
        "Read it, then replace it with {--base:{revision}}, or take a slot with {--name}.", revision=revision
    )
    raise StaleError(f"{path} holds a handoff from another folder.", hint, revision)


def _load_handoffs(session: Session, view: View) -> Iterator[Document]:
    return loading.load_visible(session, view, loading.paths_in(session, view, ["handoffs"]))


def _summarize(session: Session, entry: Document) -> HandoffSummary:
    written = entry.created or (session.vault.root / entry.path).stat().st_mtime
    then = Position(branch=entry.field("branch"), commit=entry.field("commit"))
    now = _find_position_now(session, entry)
    moved = None
    if _is_known(then) and _is_known(now):
        moved = now != then
    return HandoffSummary(
        path=entry.path,
        revision=entry.revision,
        title=entry.title,
        kind=entry.kind,
        name=_slot_name(entry.path),
        source=entry.field("source"),
        written=dates.iso(written),
        age=dates.age(time.time() - written),
        pwd=entry.field("pwd"),
        branch=then.branch,
        commit=then.commit,
        moved=moved,
        branch_now=now.branch,
        commit_now=now.commit,
    )


def _find_position_now(session: Session, entry: Document) -> Position:
    """Return the present branch and commit of the repository that a handoff was written in."""
    position = _UNKNOWN_POSITION
    if pwd := entry.field("pwd"):
        position = project_repository.position(Path(pwd))
    if not _is_known(position) and session.checkout and entry.path.startswith(f"handoffs/{session.slug}/"):
        # It was written on another machine, or in a worktree that is gone, so this checkout is compared.
        position = project_repository.position(session.checkout.root)
    return position


def _is_known(position: Position) -> bool:
    return bool(position.branch or position.commit)


def _describe_author(handoff: HandoffSummary) -> str:
    if not handoff.source or handoff.source == "manual":
        return "hand"
    return handoff.source


def _describe_movement(handoff: HandoffSummary) -> str | None:
    if not handoff.branch and not handoff.commit:
        return None
    then = _describe_position(handoff.branch, handoff.commit)
    if handoff.moved is None:
        return f"on {then}"
    if handoff.moved:
        now = _describe_position(handoff.branch_now, handoff.commit_now)
        return f"the repository has moved since: from {then} to {now}"
    return f"the repository is still on {then}"


def _describe_position(branch: str | None, commit: str | None) -> str:
    short_commit = commit[:_COMMIT_CHARS] if commit else "no commit"
    return f"{branch or 'detached HEAD'} at {short_commit}"
