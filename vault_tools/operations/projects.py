"""Projects: their folders on this machine, and whether they are paused."""

from collections import Counter
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.errors import NotFoundError, UsageError
from vault_tools.learning import notes
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Done, Result
from vault_tools.operations.session import Session
from vault_tools.vault import candidates, layout, naming, projects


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
            for slug in known_slugs(session)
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
    require_known(session, slug)
    with projects.editing_bindings(session.vault) as (_, paused):
        paused[:] = sorted({*paused} - {slug} if request.off else {*paused, slug})
    return Done(f"{slug} is {'active again' if request.off else 'paused on this machine'}.")


def known_slugs(session: Session) -> list[str]:
    """Over MCP a project needs no folder, so it may have nothing but candidates or notes."""
    proposed = (candidate.proposal.slug for candidate in candidates.waiting(session.vault.root))
    return sorted({*projects.slugs(session.vault), *filter(None, proposed), *notes.slugs(session.vault)})


def require_known(session: Session, slug: str) -> None:
    if slug not in known_slugs(session):
        raise NotFoundError(f"There is no project {slug}.", "`memory project list` shows them.")
