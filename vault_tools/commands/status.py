"""Where things stand, at a glance."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, facts_table
from vault_tools.core.requests import AllProjects, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.exchange.sync import sync_status
from vault_tools.exchange.sync.sync_status import SyncStatus
from vault_tools.local import bindings, hook_state
from vault_tools.services import unsaved_text
from vault_tools.services.inbox import waiting_candidates
from vault_tools.text import dates
from vault_tools.text.display import counted
from vault_tools.vault import app_dirs, layout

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
    sync: SyncStatus | None
    last_injected: Injected | None
    last_hook_failure: HookFailure | None

    def blocks(self) -> Iterator[Block]:
        given, failure = self.last_injected, self.last_hook_failure
        paths = ", ".join(given.paths) if given and given.paths else "no entries"
        yield facts_table(
            vault=f"{self.vault} ({self.workspace})",
            project=self.slug and self.slug + " (paused)" * self.paused,
            projects=not self.slug and ", ".join(self.projects),
            entries=", ".join(counted(count, kind) for kind, count in self.entries.items()) or "none",
            inbox=self.candidates and f"{self.candidates} waiting: `memory review`",
            uncommitted=self.uncommitted and f"{self.uncommitted} edited by hand: `memory commit`",
            unfiled=", ".join(self.unfiled),
            unsaved=", ".join(self.unsaved),
            sync=self.sync,
            review=self.review,
            model="none (keywords only): `memory model fetch`" if self.model == "none" else self.model,
            last_injected=given and f"{given.time}, {given.event}, {given.characters} characters: {paths}",
            last_hook_failure=failure and f"{failure.time}, {failure.event}: {failure.message}",
        )


@dataclass(frozen=True, kw_only=True)
class Status(Request[Overview]):
    all: AllProjects = False


def status(session: Session, request: Status) -> Overview:
    """With no project named, of the whole workspace."""
    from vault_tools.models.store import ModelStore
    from vault_tools.vault.git.repository import Repository

    vault, everywhere = session.vault, request.all or not session.slug
    view = session.lenient_view(everywhere)
    cards = session.index.files(view, layout.AREAS)
    unfiled = session.index.files(view._replace(all_projects=True), [layout.UNFILED])
    review, commit, uncommitted, sync = None, None, 0, None
    try:
        review = vault.settings().review
        if vault.has_history:
            repository = Repository(vault.root)
            commit, uncommitted = repository.head_id() or None, len(repository.differing())
            sync = sync_status.read(vault)
    except VaultError as error:
        session.warn(str(error))
    return Overview(
        workspace=vault.workspace,
        vault=str(vault.root),
        slug=session.slug,
        paused=session.slug in bindings.bindings(vault).paused,
        review=review,
        model=ModelStore(app_dirs.models_folder()).describe(session.model_name).name,
        commit=commit,
        entries=dict(sorted(Counter(card.kind for card in cards).items())),
        projects=sorted({slug for card in cards if (slug := layout.slug_of(card.path))}),
        candidates=len(waiting_candidates(session, everywhere)),
        unfiled=[card.path for card in unfiled[:_LISTED]],
        uncommitted=uncommitted,
        unsaved=sorted(map(str, (vault.state / unsaved_text.FOLDER).glob("*.md"))),
        sync=sync,
        last_injected=_last_injected(session, [card.path for card in cards]),
        last_hook_failure=_last_hook_failure(),
    )


def _last_injected(session: Session, in_view: list[str]) -> Injected | None:
    if not (noted := hook_state.last_injection(session.vault)):
        return None
    given = set(noted["paths"])
    paths = [path for path in in_view if layout.is_guidance(path) and hook_state.digest(path) in given]
    return Injected(dates.iso(noted["time"]), noted["event"], noted["size"], paths)


def _last_hook_failure() -> HookFailure | None:
    noted = hook_state.last_failure()
    return HookFailure(dates.iso(noted["time"]), noted["event"], noted["message"]) if noted else None
