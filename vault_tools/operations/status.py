"""Where things stand, at a glance."""

from collections import Counter
from dataclasses import dataclass

from vault_tools.errors import VaultError
from vault_tools.exchange.sync import standing
from vault_tools.exchange.sync.standing import Standing
from vault_tools.operations import drafts, hook_notes, inbox
from vault_tools.operations.requests import AllProjects, Request
from vault_tools.operations.results import Result
from vault_tools.operations.session import Session
from vault_tools.vault import dates, layout, places, projects

_LISTED = 50


@dataclass(frozen=True)
class Injected:
    """`paths` are those of its entries that are still in view."""

    time: str
    event: str
    characters: int
    paths: list[str]


@dataclass(frozen=True)
class HookFailure:
    time: str
    event: str
    message: str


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
    sync: Standing | None
    last_injected: Injected | None
    last_hook_failure: HookFailure | None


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
    review, commit, uncommitted, sync = None, None, 0, None
    try:
        review = vault.rules().review
        if vault.has_history:
            repository = Repository(vault.root)
            commit, uncommitted = repository.head_id() or None, len(repository.differing())
            sync = standing.of(vault)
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
        sync=sync,
        last_injected=_last_injected(session, [card.path for card in cards]),
        last_hook_failure=_last_hook_failure(),
    )


def _last_injected(session: Session, in_view: list[str]) -> Injected | None:
    if not (noted := hook_notes.last_injection(session.vault)):
        return None
    given = set(noted["paths"])
    paths = [path for path in in_view if layout.is_guidance(path) and hook_notes.digest(path) in given]
    return Injected(dates.iso(noted["time"]), noted["event"], noted["size"], paths)


def _last_hook_failure() -> HookFailure | None:
    noted = hook_notes.last_failure()
    return HookFailure(dates.iso(noted["time"]), noted["event"], noted["message"]) if noted else None
