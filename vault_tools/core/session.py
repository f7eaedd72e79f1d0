"""What a handler works with: the vault, the project, and who is calling."""

import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from vault_tools.core import recognition, scope_errors, search_loading
from vault_tools.core.caller import Caller, Scope
from vault_tools.core.frontend_traits import TRAITS, FrontendTraits
from vault_tools.core.times import parse_time_option
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import bindings, machine_settings, stores, workspaces
from vault_tools.local.bindings import Checkout
from vault_tools.text.phrases import CommandName, phrase, sentences
from vault_tools.vault import layout, naming, pending_erasure, remote_records
from vault_tools.vault.vault import Vault
from vault_tools.vault.visibility import Purpose, View

if TYPE_CHECKING:
    from vault_tools.models.embedder import Embedder
    from vault_tools.search.file_index import FileIndex
    from vault_tools.search.index import SearchIndex
    from vault_tools.team.copy import TeamCopy
    from vault_tools.vault.change import Change
    from vault_tools.vault.writer import Writer


class CommandInfo(Protocol):
    """What a session needs to know of its row in the table."""

    @property
    def name(self) -> str: ...
    @property
    def level(self) -> str: ...
    @property
    def summary(self) -> str: ...
    @property
    def strict(self) -> str: ...
    def own_folders(self, slug: str | None) -> list[str]: ...


@dataclass
class _Log:
    """What has happened during a call. It only grows."""

    warnings: list[str] = field(default_factory=list)
    written_vaults: set[Path] = field(default_factory=set)
    done_once: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Session:
    """One call of one command. `open_session` makes it, and no handler can change it."""

    command: CommandInfo
    scope: Scope
    caller: Caller
    vault: Vault
    checkout: Checkout | None
    slug: str | None
    # The project that the checkout was bound to when the call began.
    bound: str | None
    _log: _Log = field(default_factory=_Log)

    def with_vault(self, vault: Vault) -> "Session":
        """Return a session of the same call that acts on another vault."""
        return replace(self, vault=vault)

    def in_project(self, pwd: Path, slug: str) -> "Session":
        """Return a session of the same call that acts on a folder and a project that it did not name."""
        scope = self.scope._replace(pwd=str(pwd), slug=slug, here=False)
        return replace(open_session(self.command, scope, self.caller), _log=self._log)

    # What has happened so far

    @property
    def warnings(self) -> tuple[str, ...]:
        """The notes for the call's result."""
        return tuple(self._log.warnings)

    def warn(self, message: str) -> None:
        """Add a note to the call's result, once."""
        if message not in self._log.warnings:
            self._log.warnings.append(message)

    @property
    def wrote(self) -> bool:
        """Whether this call has written to the vault."""
        return self.vault.root in self._log.written_vaults

    def is_first_time(self, action: str) -> bool:
        """Return True only the first time in this call that `action` is asked about."""
        is_first = action not in self._log.done_once
        self._log.done_once.add(action)
        return is_first

    # Who is calling

    @property
    def traits(self) -> FrontendTraits:
        """The traits of the frontend that the call came through."""
        return TRAITS[self.caller.frontend]

    def lacks_a_yes(self) -> bool:
        """Return whether a change to guidance would need a confirmation that no person has given."""
        if self.caller.confirmed:
            return False
        return self.traits.always_needs_yes or self.vault.settings().review == "strict"

    @property
    def only_proposes(self) -> bool:
        """Whether what this command would save has to wait in the inbox, for want of a yes."""
        return self.command.strict == "proposes" and self.lacks_a_yes()

    @property
    def why_unconfirmed(self) -> str:
        """The start of a sentence that says why the caller's word is not enough."""
        if self.traits.always_needs_yes:
            return "The person has not confirmed it"
        return "This vault has `review: strict`"

    def require_a_yes(self) -> None:
        """Refuse the call if it lacks a person's confirmation."""
        if self.lacks_a_yes():
            message = phrase(
                "{why}, so {command} needs a person's yes.",
                why=self.why_unconfirmed,
                command=CommandName(self.command.name),
            )
            hint = "Ask the person to run this command in their own terminal."
            raise VaultError("needs_person", message, hint)

    # Where the call acts

    @property
    def is_paused(self) -> bool:
        """Whether the person has paused the project on this machine."""
        return self.slug in bindings.load(self.vault).paused

    def project(self) -> str:
        """Return the slug, for a command that cannot do without one."""
        if self.slug and (self.checkout or self.scope.slug_suffices or not self.traits.takes_folder):
            return self.slug
        raise scope_errors.missing_project_error(self)

    def view(self, everywhere: bool = False, as_of: str | None = None, purpose: Purpose = "recall") -> View:
        """Return what this call may see. Unless that is `everywhere`, the call needs a project or a team."""
        if not everywhere and not self.scope.global_ok and not self.team:
            self.project()
        return self.lenient_view(everywhere, as_of, purpose)

    def lenient_view(
        self, everywhere: bool = False, as_of: str | None = None, purpose: Purpose = "recall"
    ) -> View:
        """Return what this call may see, which is `global/` alone if it names no project."""
        if self.slug and not everywhere:
            # A slug alone does not name a project.
            self.project()
        # Maintenance changes entries, and the team's are changed in their own repository.
        team = None if purpose == "maintenance" else self.team
        return View(
            slug=self.slug,
            all_projects=everywhere,
            as_of=parse_time_option(as_of, "--as-of") if as_of else time.time(),
            purpose=purpose,
            erasing=pending_erasure.withheld_paths(self.vault.root),
            team=str(team.root) if team else None,
        )

    @cached_property
    def team(self) -> "TeamCopy | None":
        """The copy of the team's lessons that are in force in this checkout, if any can be."""
        if not self.checkout or not os.path.exists(stores.TEAM_CHOICES.path(self.vault)):
            return None
        from vault_tools.team import copy

        return copy.current(self.vault, self.checkout, self.slug, self.warn)

    def root_of(self, path: str) -> Path:
        """Return the folder from which a read takes `path`: the vault, or the copy of the team's lessons."""
        if layout.is_team(path) and self.team:
            return self.team.root
        return self.vault.root

    @property
    def guidance_folders(self) -> list[str]:
        """The folders of the guidance that applies here: the global one, and the project's."""
        folders = ["global"]
        if self.slug:
            folders.append(layout.guidance_folder(self.project()))
        return folders

    @property
    def vault_roots(self) -> list[Path]:
        """The folder of this vault, and those of all workspaces."""
        return [self.vault.root, *(workspace.root for workspace in workspaces.load_all().values())]

    def require_ours(self, slug: str) -> None:
        """Refuse to start here a project that lives in another workspace."""
        scope_errors.require_in_workspace(self.vault, slug)

    def bind(self) -> None:
        """Bind the call's folder to its project on this machine, unless it is bound already."""
        if self.slug and self.checkout and not self.bound:
            # The write is acknowledged; a sandbox that keeps us out of the state folder must not undo that.
            with suppress(OSError), bindings.editing_bindings(self.vault) as stored:
                stored.folders.setdefault(str(self.checkout.home), self.slug)

    def record_remote(self) -> None:
        """Record the checkout's remote as the project's, in a commit of its own, unless that is known."""
        from vault_tools.vault.change import Change
        from vault_tools.vault.commit_message import Message
        from vault_tools.vault.git import project_repository
        from vault_tools.vault.revisions import NEW

        remote = project_repository.remotes(self.checkout.root).own if self.checkout else None
        if not remote or not self.slug:
            return
        others = remote_records.projects_with(self.vault.root, remote)
        if self.slug in others:
            return
        if others:
            self.warn(f"{remote} is also the remote of the project {others[0]}, so a new clone will ask.")
        change = Change(remote_records.path_of(self.slug, remote), NEW, remote_records.render(remote))
        message = Message(
            f"project: a remote of {self.slug}", "", source=self.caller.source, approval="not needed"
        )
        # Nobody asked for this write, so its failure is not theirs. The next write tries again.
        with suppress(VaultError):
            self.writer.write([change], message, [remote_records.FOLDER], False)

    # Searching. The model and the index are slow to import, so each is loaded when it is first used.

    @cached_property
    def model_name(self) -> str | None:
        """The embedding model that the person chose, if they chose one."""
        return os.environ.get("AGENT_MEMORY_MODEL") or machine_settings.load().get("model")

    @cached_property
    def embedder(self) -> "Embedder | None":
        """The embedding model, or None if search has to run on keywords."""
        try:
            return search_loading.load_embedder(self.model_name)
        except VaultError as error:
            self.warn(sentences("Searching by keywords only.", error.message, error.hint))
            return None

    @cached_property
    def index(self) -> "SearchIndex":
        """The vault's search index."""
        return search_loading.open_index(self.vault, self.embedder, self.caller.progress)

    @cached_property
    def file_index(self) -> "FileIndex":
        """The same index for a call that may only list files, and so need not load the model."""
        from vault_tools.search.file_index import FileIndex

        if search_loading.WARM_CACHE.get():
            return self.index
        return FileIndex(self.vault.root, self.vault.cache, self.caller.progress)

    # Writing

    @cached_property
    def writer(self) -> "Writer":
        """The vault's writer. Reads never load it, since it imports Git."""
        from vault_tools.vault.writer import Writer

        return Writer(self.vault)

    def write(
        self,
        changes: "Sequence[Change]",
        subject: str,
        within: Collection[str],
        reason: str = "",
        allow_secret: bool = False,
        proposes: bool = False,
        review: str | None = None,
    ) -> str:
        """Make one commit in the caller's name, and return its id. The first from a folder binds it.

        `proposes` says that the changes wait for a yes. `review` is the decision that they carry out.
        """
        from vault_tools.vault.commit_message import Message

        if self.slug:
            self.require_ours(self.slug)
        if self.command.level != "P":
            # No person sees this call, so its row decides where it may write, whatever its handler asks for.
            within = self.command.own_folders(self.slug)
        message = Message(
            subject,
            reason,
            source=self.caller.source,
            approval="not yet" if proposes else self._describe_approval(allow_secret),
            review=review,
            allows_secret=allow_secret,
        )
        commit = self.writer.write(changes, message, within, allow_secret)
        self._log.written_vaults.add(self.vault.root)
        self.bind()
        if self.bound in (None, self.slug) and not any(map(_moves_a_remote, changes)):
            self.record_remote()
        return commit

    def _describe_approval(self, allow_secret: bool) -> str:
        """Return how a person agreed to this call, for a commit's `Approved:` trailer."""
        approval = "not needed"
        if self.command.level == "P":
            approval = self.caller.confirmed or self.traits.approval
        if allow_secret:
            approval += ", with --allow-secret"
        return approval


def _moves_a_remote(change: "Change") -> bool:
    """Return whether a change is to a record of a remote, as when a project is renamed."""
    return change.path.startswith(f"{remote_records.FOLDER}/")


def open_session(command: CommandInfo, scope: Scope, caller: Caller) -> Session:
    """Return the session of a call, with the checkout, the vault and the project that `scope` names."""
    checkout = _named_checkout(scope)
    vault = workspaces.choose(scope.vault, checkout, scope.workspace and scope.workspace.lower())
    notice = _follow_vault(vault, scope.vault)
    slug = None if scope.slug is None else naming.slug(scope.slug)
    bound = None
    if checkout:
        checkout = recognition.owning_checkout(vault, checkout, slug)
        bound = bindings.bound_slug(vault, checkout)
        if slug is None and (scope.here or scope.from_binding):
            slug = bound or recognition.by_remote(vault, checkout).slug
    session = Session(command, scope, caller, vault, checkout=checkout, slug=slug, bound=bound)
    if notice:
        session.warn(notice)
    return session


def _follow_vault(vault: Vault, typed: str | None) -> str | None:
    """Bring this machine's stores up to date with where the vault is. Return what a person should know."""
    found = vault.identity
    if found.standing not in ("listed", "copy") and vault.has_history:
        from vault_tools.local import adoption

        adoption.try_to_settle(vault, typed)
    return found.notice


def _named_checkout(scope: Scope) -> Checkout | None:
    """Return the checkout that holds the folder which `scope` names, if it names one."""
    if scope.here and scope.pwd:
        raise UsageError(phrase("{--here} and {--pwd} both name the folder."), "Pass one of them.")
    if scope.pwd is not None and (not os.path.isabs(scope.pwd) or "\0" in scope.pwd):
        raise UsageError(
            phrase("{--pwd} must be an absolute path, not {pwd!r}.", pwd=scope.pwd),
            sentences("Write it out from the root.", phrase("For the current folder, pass {--here}.")),
        )
    folder = os.getcwd() if scope.here else scope.pwd
    return bindings.checkout_of(Path(folder)) if folder else None
