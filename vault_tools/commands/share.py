"""`memory share`: move an entry into the project's own repository, for the team."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Base, Entry, Request
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import bindings
from vault_tools.services import check_advice, entry_changes, team_review
from vault_tools.services.lookup import Located
from vault_tools.team import sharing, versions
from vault_tools.team.lessons import TeamLessons
from vault_tools.team.versions import Version
from vault_tools.vault import layout, limits
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import project_repository


@dataclass(frozen=True)
class Shared(Written):
    """An entry that is now at `path` in the project's repository. `commit` is the vault's, if it changed."""

    shared_from: str

    def blocks(self) -> Iterator[Block]:
        verb = "Moved" if self.commit else "Copied"
        yield Line(f"{verb} {self.shared_from} to {self.path}, where it is in force for you.", "green")
        yield Line(
            "Nothing was staged. The team gets it once you commit it and it reaches the default branch."
        )


@dataclass(frozen=True)
class Share(Request[Shared]):
    """The arguments of `memory share`."""

    path: Entry
    _: KW_ONLY
    base: Base = None
    keep: Annotated[bool, Arg("keep your own entry too; for you it takes the place of the team's")] = False


def share(session: Session, request: Share) -> Shared:
    """Write a tidy copy of an entry into the team's folder, and remove the entry from the vault."""
    root = team_review.require_repository(session).root
    found = _locate(session, request)
    entry = _shared_entry(session, found.document)
    check_advice.warn_if_failing(session, found.document)

    # The copy is on disk and in force before the entry goes, so an interruption loses nothing.
    sharing.place(root, entry.path, entry.text.encode())
    team_review.record_acceptance(session, [entry])
    commit = ""
    if not request.keep:
        _keep_project_named(session, found.path)
        removal = entry_changes.removal(found)
        commit = session.write(
            [removal], f"share: {entry.title}", session.guidance_folders, f"Now {entry.path}."
        )
        if not layout.slug_of(found.path):
            session.warn("Your other projects no longer have it. `memory rollback` brings it back.")
    if project_repository.is_ignored(root, entry.path):
        session.warn(f"Git ignores {entry.path} here. Mend .gitignore, or the team will not get it.")
    return Shared(
        workspace=session.vault.workspace,
        path=entry.path,
        revision=entry.revision,
        commit=commit,
        id=entry.id,
        status="active",
        conflicts=[],
        shared_from=found.path,
    )


def _keep_project_named(session: Session, path: str) -> None:
    """Record that a person has seen the entry's slug, which hooks need once its last entry has gone."""
    slug = layout.slug_of(path)
    with bindings.editing_bindings(session.vault) as bound:
        if slug and slug not in bound.named:
            bound.named.append(slug)


def _locate(session: Session, request: Share) -> Located:
    found = entry_changes.locate_changeable(session, request.path, None, request.base)
    if not layout.is_guidance(found.path):
        hint = "Only what a person has said yes to is shared. Capture what it teaches, and share that."
        raise VaultError("bad_path", f"{found.path} is not guidance.", hint)
    if found.section:
        hint = "`memory move PATH --section NAME` gives a section a file of its own."
        raise UsageError("Only a whole file can be shared.", hint)
    sharing.require_shareable(found.document)
    return found


def _shared_entry(session: Session, own: Document) -> Document:
    """Return the team's version of an entry, at a path where it replaces nobody's work."""
    root = team_review.require_repository(session).root
    data = sharing.shared_text(own, root).encode()
    limits.require_within(own.path, len(data), versions.FILE_BYTES, "bytes")
    path = f"{layout.TEAM}/{layout.below_folder(own.path)}"
    new = Version(path, data).parse()
    if not versions.is_lesson_path(path) or _is_taken(team_review.open_lessons(session), new):
        message = f"{path} is taken by another file, or has changes that you have not reviewed."
        hint = "Edit that file in the repository, or rename it. `memory review --here` shows such changes."
        raise VaultError("bad_path", message, hint)
    return new


def _is_taken(lessons: TeamLessons, new: Document) -> bool:
    """Return whether the path holds anything but this lesson, in a version that Git or the person has."""
    on_disk = lessons.in_working_tree.get(new.path)
    existing = on_disk or lessons.reviewed.get(new.path)
    if existing is None or existing.revision == new.revision:
        return False
    entry = existing.parse_if_usable()
    is_same_lesson = entry is not None and new.id is not None and entry.id == new.id
    return not is_same_lesson or on_disk in lessons.waiting()
