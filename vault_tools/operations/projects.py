"""Projects: their folders on this machine, and their names."""

from collections import Counter
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.errors import NotFoundError, UsageError
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Done, Result
from vault_tools.operations.session import Session
from vault_tools.vault import candidates, layout, naming, paths, projects
from vault_tools.vault.text import NEW, revision_of
from vault_tools.vault.writer import ANYWHERE, Change


@dataclass(frozen=True)
class Project:
    slug: str
    entries: int
    folders: list[str]
    paused: bool


@dataclass(frozen=True)
class Projects(Result):
    projects: list[Project]


@dataclass(frozen=True)
class ListProjects(Request[Projects]):
    pass


@dataclass(frozen=True)
class Binding(Request[Done]):
    pass


@dataclass(frozen=True)
class Rename(Request[Done]):
    old: Annotated[str, Arg("the project's slug", "OLD")]
    new: Annotated[str, Arg("its new slug; an existing one merges the two", "NEW")]


@dataclass(frozen=True)
class Pause(Request[Done]):
    name: Annotated[str | None, Arg("the project; by default that of --slug or --here", "SLUG")] = None
    _: KW_ONLY
    off: Annotated[bool, Arg("resume it")] = False


def list_projects(session: Session, request: ListProjects) -> Projects:
    folders, paused = projects.bindings(session.vault)
    counts = Counter(
        layout.slug_of(card.path) for card in session.library.cards(session.given_view(True), ["projects"])
    )
    return Projects(
        [
            Project(slug, counts[slug], sorted(f for f in folders if folders[f] == slug), slug in paused)
            for slug in projects.slugs(session.vault)
        ]
    )


def bind(session: Session, request: Binding) -> Done:
    slug = session.project()
    assert session.checkout
    if not session.checkout.home.is_dir():
        raise NotFoundError(f"{session.checkout.home} is not a folder.", "Check --pwd.")
    with projects.editing_bindings(session.vault) as bindings:
        bindings.folders[str(session.checkout.home)] = slug
    session.warnings.clear()
    return Done(f"{session.checkout.home} is bound to {slug}.")


def unbind(session: Session, request: Binding) -> Done:
    """The folder that is named; with only a slug, all of that project's."""
    if not (session.checkout or session.slug):
        raise UsageError("`project unbind` needs a folder or a project.", "Pass --here, --pwd or --slug.")
    with projects.editing_bindings(session.vault) as (folders, _):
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
    _require_known(session, slug)
    with projects.editing_bindings(session.vault) as (_, paused):
        paused[:] = sorted({*paused} - {slug} if request.off else {*paused, slug})
    return Done(f"{slug} is {'active again' if request.off else 'paused on this machine'}.")


def rename(session: Session, request: Rename) -> Done:
    old, new = naming.slug(request.old), naming.slug(request.new)
    if old == new:
        raise UsageError(f"The project is already called {new}.", "Give another slug.")
    _require_known(session, old)
    session.require_ours(new)
    with session.writer.locked():
        verb = "merge" if new in projects.slugs(session.vault) else "rename"
        changes, moved = _moves(session, old, new)
        for candidate in candidates.waiting(session.vault.root):
            if candidate.proposal.slug == old:
                target = candidate.proposal.target
                data = candidates.retargeted(
                    candidate, moved.get(target, f"projects/{new}/{layout.below_folder(target)}")
                )
                changes.append(Change(candidate.file.path, candidate.file.revision, data))
        if changes:
            session.write(changes, f"{verb} project: {old} to {new}", ANYWHERE)
        with projects.editing_bindings(session.vault) as (folders, paused):
            folders.update({folder: new for folder, slug in folders.items() if slug == old})
            paused[:] = sorted({new if slug == old else slug for slug in paused})
    return Done(f"{old} is now {'part of ' * (verb == 'merge')}{new}. Files moved: {len(moved)}.")


def _moves(session: Session, old: str, new: str) -> tuple[list[Change], dict[str, str]]:
    """Where both projects have a file of one name, both stay."""
    root, changes, moved, taken = session.vault.root, [], {}, set[str]()
    for area in (*layout.PROJECT_AREAS, candidates.rejections_folder(old).removesuffix(f"/{old}")):
        for top in (top for top in (root / area).glob("*") if top.name.lower() == old):
            names = (file.relative_to(top).as_posix() for file in sorted(top.rglob("*")) if file.is_file())
            for below in (name for name in names if not layout.is_ignored(name)):
                source, target = f"{area}/{top.name}/{below}", f"{area}/{new}/{below}"
                data, other = paths.read(root, source), paths.read(root, target)
                if other != data:
                    if (free := naming.free_path(root, target, taken)) != target:
                        session.warn(f"Both had {below}; the one from {old} is now {free}.")
                    changes.append(Change(target := free, NEW, data))
                changes.append(Change(source, revision_of(data), None))
                moved[source] = target
                taken.add(target)
    return changes, moved


def _require_known(session: Session, slug: str) -> None:
    if slug not in projects.slugs(session.vault):
        raise NotFoundError(f"There is no project {slug}.", "`memory project list` shows them.")
