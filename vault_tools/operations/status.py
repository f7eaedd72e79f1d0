"""Where things stand, at a glance."""

from collections import Counter
from dataclasses import dataclass

from vault_tools.errors import VaultError
from vault_tools.operations import drafts, inbox
from vault_tools.operations.requests import AllProjects, Request
from vault_tools.operations.results import Result
from vault_tools.operations.session import Session
from vault_tools.vault import layout, places, projects

_LISTED = 50


@dataclass(frozen=True)
class Overview(Result):
    """`entries` counts the files in view by kind. `unfiled` names the first fifty outside the layout."""

    workspace: str
    vault: str
    slug: str | None
    paused: bool
    review: str | None
    model: str
    commit: str | None
    entries: dict[str, int]
    projects: list[str]
    candidates: int
    unfiled: list[str]
    uncommitted: int
    unsaved: list[str]


@dataclass(frozen=True, kw_only=True)
class Status(Request[Overview]):
    all: AllProjects = False


def status(session: Session, request: Status) -> Overview:
    """With no project named, of the whole workspace."""
    from vault_tools.models.store import ModelStore
    from vault_tools.vault.git.repository import Repository

    vault, everywhere = session.vault, request.all or not session.slug
    view = session.given_view(everywhere)
    cards = session.library.cards(view, layout.AREAS)
    unfiled = session.library.cards(view._replace(all_projects=True), [layout.UNFILED])
    review, commit, uncommitted = None, None, 0
    try:
        review = vault.rules().review
        if vault.has_history:
            repository = Repository(vault.root)
            commit, uncommitted = repository.head_id() or None, len(repository.differing())
    except VaultError as error:
        session.warn(str(error))
    return Overview(
        workspace=vault.workspace,
        vault=str(vault.root),
        slug=session.slug,
        paused=session.slug in projects.bindings(vault).paused,
        review=review,
        model=ModelStore(places.models_folder()).describe(session.model_name).name,
        commit=commit,
        entries=dict(sorted(Counter(card.kind for card in cards).items())),
        projects=sorted({slug for card in cards if (slug := layout.slug_of(card.path))}),
        candidates=len(inbox.in_scope(session, everywhere)),
        unfiled=[card.path for card in unfiled[:_LISTED]],
        uncommitted=uncommitted,
        unsaved=sorted(map(str, (vault.state / drafts.FOLDER).glob("*.md"))),
    )
