"""`memory status`: show the state of the vault, the project and the hooks."""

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
from vault_tools.local import hook_state, stores
from vault_tools.services import team_notices, trigger_cache, trigger_counts
from vault_tools.services.inbox import waiting_candidates
from vault_tools.text import dates
from vault_tools.text.display import counted
from vault_tools.triggers import firing
from vault_tools.vault import app_dirs, layout
from vault_tools.vault.format.candidates import Candidate

# A folder of notes that was copied into the vault must not flood the overview.
_MAX_UNFILED = 50


@dataclass(frozen=True)
class Injected:
    """What a hook last told a model. `paths` are those of its entries that are still in view."""

    time: str
    event: str
    characters: int
    paths: list[str]

    def __str__(self) -> str:
        paths = ", ".join(self.paths) or "no entries"
        return f"{self.time}, {self.event}, {self.characters} characters: {paths}"


@dataclass(frozen=True)
class HookFailure:
    """The last failure of a hook, which kept silent about it at the time."""

    time: str
    event: str
    message: str

    def __str__(self) -> str:
        return f"{self.time}, {self.event}: {self.message}"


@dataclass(frozen=True)
class TriggerWeek:
    """The setting `triggers`, and what they did on this machine in the last seven days."""

    mode: str
    fired: int
    heeded: int
    overridden: int

    def __str__(self) -> str:
        totals = f"{self.fired} fired, {self.heeded} heeded, {self.overridden} overridden"
        return f"{self.mode}; in the last week {totals}"


@dataclass(frozen=True)
class Overview(Result):
    """The state of the vault.

    `entries` counts the files in view by kind. `unfiled` names the first fifty outside the layout.
    """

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
    trigger_week: TriggerWeek
    # Instruction files that have changed since their rules were imported.
    drifted: list[str]

    def blocks(self) -> Iterator[Block]:
        # The table keeps this order, and leaves out the facts that are empty.
        facts: dict[str, object] = {"vault": f"{self.vault} ({self.workspace})"}
        if not self.slug:
            facts["projects"] = ", ".join(self.projects)
        elif self.paused:
            facts["project"] = f"{self.slug} (paused)"
        else:
            facts["project"] = self.slug
        facts["entries"] = ", ".join(counted(count, kind) for kind, count in self.entries.items()) or "none"
        if self.candidates:
            facts["inbox"] = f"{self.candidates} waiting: `memory review`"
        if self.uncommitted:
            facts["uncommitted"] = f"{self.uncommitted} edited by hand: `memory commit`"
        if self.drifted:
            facts["changed_since_import"] = f"{', '.join(self.drifted)}: `memory import --discover --here`"
        yield facts_table(
            **facts,
            unfiled=", ".join(self.unfiled),
            unsaved=", ".join(self.unsaved),
            sync=self.sync,
            review=self.review,
            model="none (keywords only): `memory model fetch`" if self.model == "none" else self.model,
            triggers=self.trigger_week,
            last_injected=self.last_injected,
            last_hook_failure=self.last_hook_failure,
        )


@dataclass(frozen=True, kw_only=True)
class Status(Request[Overview]):
    """Whose entries to count."""

    all: AllProjects = False


@dataclass
class _VaultState:
    """The facts that come from vault.yaml and from Git, either of which may be damaged."""

    review: str | None = None
    commit: str | None = None
    uncommitted: int = 0
    sync: SyncStatus | None = None


def status(session: Session, request: Status) -> Overview:
    """Return the overview of the project, or of the whole workspace if no project is named."""
    vault = session.vault
    everywhere = request.all or not session.slug
    view = session.lenient_view(everywhere)
    files = session.file_index.files(view, layout.AREAS)
    paths = [file.path for file in files]
    unfiled = session.file_index.files(view._replace(all_projects=True), [layout.UNFILED])
    waiting = waiting_candidates(session, everywhere)
    state = _read_vault_state(session)
    if untrusted := team_notices.describe_untrusted(session):
        session.warn(untrusted)
    return Overview(
        workspace=vault.workspace,
        vault=str(vault.root),
        slug=session.slug,
        paused=session.is_paused,
        review=state.review,
        model=_check_model(session),
        commit=state.commit,
        entries=dict(sorted(Counter(file.kind for file in files).items())),
        projects=sorted({slug for slug in map(layout.slug_of, paths) if slug}),
        candidates=len(waiting),
        unfiled=[file.path for file in unfiled[:_MAX_UNFILED]],
        uncommitted=state.uncommitted,
        unsaved=sorted(str(file) for file in stores.UNSAVED_TEXT.path(vault).glob("*.md")),
        sync=state.sync,
        last_injected=_read_last_injection(session, paths),
        last_hook_failure=_read_last_hook_failure(),
        trigger_week=_read_trigger_week(session, everywhere),
        drifted=_find_drift(session, waiting),
    )


def _check_model(session: Session) -> str:
    """Return the name of the embedding model, and warn if it cannot be used."""
    from vault_tools.models.store import ModelStore

    model = ModelStore(app_dirs.models_folder()).describe(session.model_name)
    if model.problem:
        session.warn(f"Searching by keywords only. {model.problem}")
    return model.name


def _has_imports(session: Session, waiting: list[Candidate]) -> bool:
    """Return whether any guidance, expired or not, or any candidate came from an import."""
    files = session.file_index.files(session.lenient_view(purpose="maintenance"), layout.GUIDANCE)
    if any(file.imported for file in files):
        return True
    return any(candidate.file.field("imported_from") for candidate in waiting)


def _find_drift(session: Session, waiting: list[Candidate]) -> list[str]:
    """Return the instruction files that have changed since their rules were imported."""
    # The comparison loads the importers and parses all guidance, so the index is asked first.
    if not session.slug or not _has_imports(session, waiting):
        return []
    from vault_tools.services import rule_updates

    try:
        return rule_updates.find_drift(session)
    except VaultError as error:
        session.warn(str(error))
        return []


def _read_trigger_week(session: Session, everywhere: bool) -> TriggerWeek:
    try:
        mode = trigger_cache.trigger_mode()
    except VaultError as error:
        session.warn(str(error))
        mode = firing.OFF
    totals = trigger_counts.last_week(session.vault, None if everywhere else session.slug)
    return TriggerWeek(mode=mode, **totals._asdict())


def _read_vault_state(session: Session) -> _VaultState:
    """Return as much as can be read. A fault is a warning, since this is where a person looks for it."""
    from vault_tools.vault.git import left_out
    from vault_tools.vault.git.repository import Repository

    vault = session.vault
    state = _VaultState()
    try:
        state.review = vault.settings().review
        if vault.has_history:
            repository = Repository(vault.root)
            state.uncommitted = len(set(repository.differing()) - left_out.paths(repository))
            state.commit = repository.head_id() or None
            state.sync = sync_status.read(vault)
    except VaultError as error:
        session.warn(str(error))
    return state


def _read_last_injection(session: Session, in_view: list[str]) -> Injected | None:
    """Return the last injection. Only digests of its paths are kept, so they are matched to those in view."""
    noted = hook_state.last_injection(session.vault)
    if not noted:
        return None
    digests = set(noted["paths"])
    paths = [path for path in in_view if layout.is_guidance(path) and hook_state.digest(path) in digests]
    return Injected(
        time=dates.iso(noted["time"]), event=noted["event"], characters=noted["size"], paths=paths
    )


def _read_last_hook_failure() -> HookFailure | None:
    noted = hook_state.last_failure()
    if not noted:
        return None
    return HookFailure(time=dates.iso(noted["time"]), event=noted["event"], message=noted["message"])
