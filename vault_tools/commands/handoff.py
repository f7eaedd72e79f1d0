"""Unfinished work, left in a slot for whoever comes next."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Quote, Table
from vault_tools.core.fields import Fields
from vault_tools.core.requests import AllProjects, Arg, Content, Request
from vault_tools.core.results import Recalled, Written
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, StaleError
from vault_tools.services import loading, lookup
from vault_tools.services.loading import load_visible
from vault_tools.text import dates
from vault_tools.vault import limits, naming, paths
from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import project_repository
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.visibility import View

Name = Annotated[str, Arg("another slot, for parallel work", "NAME")]
SlotBase = Annotated[str | None, Arg("the revision of the handoff that is in the slot", "REVISION")]


@dataclass(frozen=True)
class Slot:
    """`moved` says whether the repository has left `branch` or `commit`; None if that cannot be told."""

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
class Handoff(Slot):
    text: str


@dataclass(frozen=True)
class Handoffs(Recalled):
    files: list[Handoff]

    def blocks(self) -> Iterator[Block]:
        for file in self.files:
            facts = (
                f"written {file.age} by {'hand' if file.source in (None, '', 'manual') else file.source}",
                _movement(file),
                f"revision {file.revision}",
            )
            yield Quote(file.path, tuple(filter(None, facts)), file.text)
        if not self.files:
            yield Line("No handoff is waiting in this slot.")


@dataclass(frozen=True)
class Slots(Recalled):
    files: list[Slot]

    def blocks(self) -> Iterator[Block]:
        rows: list[tuple[str, ...]] = [
            (s.path, s.title, s.age, s.source or "", s.revision) for s in self.files
        ]
        yield (
            Table(("path", "title", "written", "by", "revision"), rows)
            if rows
            else Line("No handoff is waiting.")
        )


@dataclass(frozen=True, kw_only=True)
class WriteHandoff(Fields, Request[Written]):
    content: Content
    name: Name = "handoff"
    base: SlotBase = None


@dataclass(frozen=True, kw_only=True)
class ReadHandoff(Request[Handoffs]):
    name: Name = "handoff"


@dataclass(frozen=True, kw_only=True)
class ListHandoffs(Request[Slots]):
    all: AllProjects = False


@dataclass(frozen=True, kw_only=True)
class ClearHandoff(Request[Written]):
    name: Name = "handoff"
    base: SlotBase = None


def write(session: Session, request: WriteHandoff) -> Written:
    from vault_tools.services import storing

    limits.require_within("The handoff", len(request.content), limits.ENTRY_CHARS)
    path = _path(session, request.name)
    if request.confidentiality == "restricted":
        session.warn(
            "A sealed handoff takes no slot. `memory restricted read` shows it; `memory retire` ends it."
        )
    here = session.checkout and str(session.checkout.root)
    fields = {"source": session.caller.source, "pwd": here}
    if here:
        fields |= project_repository.position(Path(here))._asdict()
    text = editing.compose(
        "handoff", "", {"text": request.content.removesuffix("\n")}, fields | request.front_matter()
    )
    with session.writer.locked():
        old = paths.read(session.vault.root, path)
        if request.base is None and old and old.strip() and documents.parse(path, old).field("pwd") != here:
            hint = f"Read it, then replace it with `--base {revision_of(old)}`, or take a slot with --name."
            raise StaleError(f"{path} holds a handoff from another folder.", hint, revision_of(old))
        base = lookup.checked_base(session, path, request.base, revision_of(old), needed=False)
        folder = path.rpartition("/")[0]
        title = documents.parse(path, text.encode()).title
        title = folder.partition("/")[2] if title == "handoff" else title
        return storing.store(session, path, base, text.encode(), [folder], verb="handoff", title=title)


def read(session: Session, request: ReadHandoff) -> Handoffs:
    path = _path(session, request.name)
    waiting = _in_view(session, session.view())
    found = [
        Handoff(**vars(_slot(session, entry)), text=entry.text) for entry in waiting if entry.path == path
    ]
    if others := [_name(entry) for entry in waiting if entry.path != path]:
        session.warn(f"Other slots hold a handoff: {', '.join(others)}. Read one with --name.")
    return Handoffs(found)


def list_slots(session: Session, request: ListHandoffs) -> Slots:
    return Slots([_slot(session, entry) for entry in _in_view(session, session.view(request.all))])


def clear(session: Session, request: ClearHandoff) -> Written:
    from vault_tools.vault.writer import Change

    path = _path(session, request.name)
    if (old := paths.read(session.vault.root, path)) is None:
        raise NotFoundError(
            f"There is no handoff in {path}.", "`memory handoff list` shows the slots in use."
        )
    subject = f"clear handoff: {path.removeprefix('handoffs/').removesuffix('.md').removesuffix('/handoff')}"
    base = lookup.checked_base(session, path, request.base, revision_of(old), needed=False)
    commit = session.write([Change(path, base, None)], subject, [path])
    return Written(session.vault.workspace, path, NEW, commit, None, "retired", [])


def _in_view(session: Session, view: View) -> list[Document]:
    return list(load_visible(session, view, loading.paths_in(session, view, ["handoffs"])))


def _path(session: Session, name: str) -> str:
    return paths.real(session.vault.root, f"handoffs/{session.project()}/{naming.slug(name, 'slot name')}.md")


def _name(entry: Document) -> str:
    return entry.path.rpartition("/")[2][:-3]


def _slot(session: Session, entry: Document) -> Slot:
    written = entry.created or (session.vault.root / entry.path).stat().st_mtime
    pwd, then = entry.field("pwd"), project_repository.Position(entry.field("branch"), entry.field("commit"))
    now = project_repository.position(Path(pwd)) if pwd else project_repository.Position(None, None)
    if not any(now) and session.checkout and entry.path.startswith(f"handoffs/{session.slug}/"):
        # Written on another machine, or in a worktree that is gone: this checkout is the one to compare.
        now = project_repository.position(session.checkout.root)
    moved = now != then if any(then) and any(now) else None
    when = dates.iso(written), dates.age(time.time() - written)
    head = entry.path, entry.revision, entry.title, entry.kind, _name(entry), entry.field("source")
    return Slot(*head, *when, pwd, *then, moved, *now)


def _movement(slot: Slot) -> str:
    then = f"{slot.branch or 'detached HEAD'} at {(slot.commit or 'no commit')[:10]}"
    now = f"{slot.branch_now or 'detached HEAD'} at {(slot.commit_now or 'no commit')[:10]}"
    if slot.moved is None:
        return f"on {then}" if slot.branch or slot.commit else ""
    return (
        f"the repository has moved since: from {then} to {now}"
        if slot.moved
        else f"the repository is still on {then}"
    )
