"""The `project` commands: list, bind, unbind, rename and pause projects."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Done, Result
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, UsageError
from vault_tools.local import bindings
from vault_tools.local.bindings import editing_bindings
from vault_tools.services import project_rename, projects
from vault_tools.services.projects import known_slugs, require_known
from vault_tools.vault import layout, naming
from vault_tools.vault.writer import ANYWHERE


@dataclass(frozen=True)
class Project:
    slug: str
    entries: int
    folders: list[str]
    paused: bool


@dataclass(frozen=True)
class Projects(Result):
    projects: list[Project]

    def blocks(self) -> Iterator[Block]:
        rows: list[tuple[str, ...]] = [
            (p.slug + " (paused)" * p.paused, str(p.entries), ", ".join(p.folders)) for p in self.projects
        ]
        yield Table(("project", "entries", "folders"), rows) if rows else Line("No projects yet.")


@dataclass(frozen=True)
class ListProjects(Request[Projects]):
    pass


@dataclass(frozen=True)
class Binding(Request[Done]):
    pass


@dataclass(frozen=True)
class Pause(Request[Done]):
    name: Annotated[str | None, Arg("the project; by default that of --slug or --here", "SLUG")] = None
    _: KW_ONLY
    off: Annotated[bool, Arg("resume it")] = False


def list_projects(session: Session, request: ListProjects) -> Projects:
    folders, paused = bindings.bindings(session.vault)
    counts = Counter(
        layout.slug_of(card.path) for card in session.index.files(session.lenient_view(True), ["projects"])
    )
    return Projects(
        [
            Project(slug, counts[slug], sorted(f for f in folders if folders[f] == slug), slug in paused)
            for slug in projects.known_slugs(session)
        ]
    )


def bind(session: Session, request: Binding) -> Done:
    slug = session.project()
    assert session.checkout
    if not session.checkout.home.is_dir():
        raise NotFoundError(f"{session.checkout.home} is not a folder.", "Check --pwd.")
    with editing_bindings(session.vault) as bindings:
        bindings.folders[str(session.checkout.home)] = slug
    return Done(f"{session.checkout.home} is bound to {slug}.")


def unbind(session: Session, request: Binding) -> Done:
    """The folder that is named; with only a slug, all of that project's."""
    if not (session.checkout or session.slug):
        raise UsageError("`project unbind` needs a folder or a project.", "Pass --here, --pwd or --slug.")
    with bindings.editing_bindings(session.vault) as (folders, _):
        here = session.checkout and str(session.checkout.home)
        gone = [folder for folder in folders if (folder == here if here else folders[folder] == session.slug)]
        if not gone:
            raise NotFoundError(
                f"{here or session.slug} has no binding.", "`memory project list` shows them."
            )
        for folder in gone:
            del folders[folder]
    return Done(f"Unbound {', '.join(gone)}. The entries stay.")


def pause(session: Session, request: Pause) -> Done:
    slug = naming.slug(request.name or session.slug or session.project())
    projects.require_known(session, slug)
    with bindings.editing_bindings(session.vault) as (_, paused):
        paused[:] = sorted({*paused} - {slug} if request.off else {*paused, slug})
    return Done(f"{slug} is {'active again' if request.off else 'paused on this machine'}.")


@dataclass(frozen=True)
class Rename(Request[Done]):
    old: Annotated[str, Arg("the project's slug", "OLD")]
    new: Annotated[str, Arg("its new slug; an existing one merges the two", "NEW")]


def rename(session: Session, request: Rename) -> Done:
    old, new = naming.slug(request.old), naming.slug(request.new)
    if old == new:
        raise UsageError(f"The project is already called {new}.", "Give another slug.")
    require_known(session, old)
    session.require_ours(new)
    with session.writer.locked():
        verb = "merge" if new in known_slugs(session) else "rename"
        changes, moved = project_rename.move_files(session, old, new)
        if changes := [*changes, *project_rename.retarget_candidates(session, old, new, moved)]:
            session.write(changes, f"{verb} project: {old} to {new}", ANYWHERE)
        project_rename.rename_on_this_machine(session.vault, old, new)
    return Done(f"{old} is now {'part of ' * (verb == 'merge')}{new}. Files moved: {len(moved)}.")
