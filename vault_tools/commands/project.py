"""The `project` commands: list, bind, unbind, pause and rename projects."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.core import recognition
from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Done, Result
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, UsageError
from vault_tools.local import bindings, stores
from vault_tools.services import project_remotes, projects
from vault_tools.services.project_rename import ProjectRename
from vault_tools.text.phrases import CommandName, phrase
from vault_tools.vault import layout, naming, remote_records
from vault_tools.vault.write_checks import ANYWHERE


@dataclass(frozen=True)
class Project:
    """One project, with the folders that are bound to it on this machine."""

    slug: str
    entries: int
    folders: list[str]
    paused: bool


@dataclass(frozen=True)
class Projects(Result):
    """Every project of the workspace."""

    projects: list[Project]

    def blocks(self) -> Iterator[Block]:
        """Show a row for each project."""
        if not self.projects:
            yield Line("No projects yet.")
            return
        rows: list[tuple[str, ...]] = []
        for project in self.projects:
            name = f"{project.slug} (paused)" if project.paused else project.slug
            rows.append((name, str(project.entries), ", ".join(project.folders)))
        yield Table(("project", "entries", "folders"), rows)


@dataclass(frozen=True)
class ListProjects(Request[Projects]):
    """The request of `project list`."""


@dataclass(frozen=True)
class Binding(Request[Done]):
    """The request of `project bind` and `project unbind`, whose folder and project are the scope's."""


@dataclass(frozen=True)
class Pause(Request[Done]):
    """The request of `project pause`."""

    name: Annotated[
        str | None, Arg("the project", "SLUG", cli_note="by default that of --slug or --here")
    ] = None
    _: KW_ONLY
    off: Annotated[bool, Arg("resume it")] = False


@dataclass(frozen=True)
class Rename(Request[Done]):
    """The request of `project rename`."""

    old: Annotated[str, Arg("the project's slug", "OLD")]
    new: Annotated[str, Arg("its new slug; an existing one merges the two", "NEW")]


def list_projects(session: Session, request: ListProjects) -> Projects:
    """List the projects, with their folders and how many entries each has."""
    bound = bindings.load(session.vault)
    files = session.file_index.files(session.lenient_view(True), ["projects"])
    counts = Counter(layout.slug_of(file.path) for file in files)
    listed = []
    for slug in projects.known_slugs(session):
        folders = sorted(_list_folders(bound, slug))
        listed.append(Project(slug=slug, entries=counts[slug], folders=folders, paused=slug in bound.paused))
    return Projects(listed)


def bind(session: Session, request: Binding) -> Done:
    """Bind the scope's repository to its slug on this machine."""
    slug = session.project()
    assert session.checkout
    folder = session.checkout.home
    if not folder.is_dir():
        raise NotFoundError(f"{folder} is not a folder.", phrase("Check {--pwd}."))
    with bindings.editing_bindings(session.vault) as bound:
        bound.folders[str(folder)] = slug
        bound.named.append(slug)
    if session.bound and session.bound != slug:
        project_remotes.remove_records(session, project_remotes.records_of_checkout(session, session.bound))
    if session.vault.has_history:
        session.record_remote()
    _warn_of_subfolder(session)
    return Done(f"{folder} is bound to {slug}.")


def _warn_of_subfolder(session: Session) -> None:
    assert session.checkout
    named = Path(os.path.realpath(session.scope.pwd or os.getcwd()))
    if named != session.checkout.root:
        below = named.relative_to(session.checkout.root).as_posix()
        session.warn(
            f"This binds the whole repository, and not only {below}. "
            f"To keep a lesson to that folder, give it the trigger `path:{below}/**`."
        )


def unbind(session: Session, request: Binding) -> Done:
    """Unbind the folder that is named, or with only a slug all of that project's folders."""
    named = str(session.checkout.home) if session.checkout else session.slug
    if not named:
        message = phrase("{command} needs a folder or a project.", command=CommandName("project unbind"))
        raise UsageError(message, phrase("Pass {--here}, {--pwd} or {--slug}."))
    records = _find_remote_records(session, named)
    with bindings.editing_bindings(session.vault) as bound:
        if session.checkout:
            folders = [folder for folder in bound.folders if folder == named]
        else:
            folders = _list_folders(bound, named)
        if not folders and not records:
            raise NotFoundError(f"{named} has no binding.", "`memory project list` shows them.")
        for folder in folders:
            del bound.folders[folder]
    project_remotes.remove_records(session, records)
    return Done(f"Unbound {', '.join(folders) or named}. The entries stay.")


def _find_remote_records(session: Session, named: str) -> list[str]:
    """Return the records by which what is unbound would still be recognised."""
    if session.checkout is None:
        return remote_records.paths_of_project(session.vault.root, named)
    slug = recognition.project_of(session.vault, session.checkout)
    return project_remotes.records_of_checkout(session, slug) if slug else []


def pause(session: Session, request: Pause) -> Done:
    """Pause a project on this machine, or resume it."""
    slug = naming.slug(request.name or session.slug or session.project())
    projects.require_known(session, slug)
    with bindings.editing_bindings(session.vault) as bound:
        if request.off:
            bound.paused[:] = sorted(set(bound.paused) - {slug})
            return Done(f"{slug} is active again.")
        bound.paused[:] = sorted({*bound.paused, slug})
        return Done(f"{slug} is paused on this machine.")


def rename(session: Session, request: Rename) -> Done:
    """Rename a project, in the vault and in this machine's stores. Onto an existing slug, it merges."""
    old = naming.slug(request.old)
    new = naming.slug(request.new)
    if old == new:
        raise UsageError(f"The project is already called {new}.", "Give another slug.")
    projects.require_known(session, old)
    session.require_ours(new)
    with session.writer.locked():
        is_merge = new in projects.known_slugs(session)
        planned = ProjectRename(session, old, new)
        if planned.changes:
            verb = "merge" if is_merge else "rename"
            session.write(planned.changes, f"{verb} project: {old} to {new}", ANYWHERE)
        stores.rename_project(session.vault, old, new)
    outcome = f"part of {new}" if is_merge else new
    return Done(f"{old} is now {outcome}. Files moved: {len(planned.moved)}.")


def _list_folders(bound: bindings.Bindings, slug: str) -> list[str]:
    return [folder for folder, bound_slug in bound.folders.items() if bound_slug == slug]
