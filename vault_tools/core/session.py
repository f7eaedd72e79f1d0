"""What a handler works with: the vault, the project, and who is calling."""

import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from vault_tools.core.caller import Caller, Scope
from vault_tools.core.frontend_traits import TRAITS, FrontendTraits
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import bindings, machine_settings, workspaces
from vault_tools.local.bindings import Checkout
from vault_tools.vault import app_dirs, layout, naming, pending_erasure
from vault_tools.vault.vault import Vault
from vault_tools.vault.visibility import Purpose, View

if TYPE_CHECKING:
    from vault_tools.models.embedder import Embedder
    from vault_tools.search.index import SearchIndex
    from vault_tools.search.warm_cache import WarmCache
    from vault_tools.vault.writer import Change, Writer

# Set inside the resident process, whose sessions share one loaded model and index.
WARM_CACHE: "ContextVar[WarmCache | None]" = ContextVar("warm_cache", default=None)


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

    @property
    def traits(self) -> FrontendTraits:
        """The traits of the frontend that the call came through."""
        return TRAITS[self.caller.frontend]

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._log.warnings)

    def warn(self, message: str) -> None:
        """Add a note to the call's result, once."""
        if message not in self._log.warnings:
            self._log.warnings.append(message)

    @property
    def wrote(self) -> bool:
        return self.vault.root in self._log.written_vaults

    def is_first_time(self, action: str) -> bool:
        """Return True only the first time in this call that `action` is asked about."""
        is_first = action not in self._log.done_once
        self._log.done_once.add(action)
        return is_first

    @property
    def only_proposes(self) -> bool:
        """Whether what this command would save has to wait in the inbox, for want of a yes."""
        return self.command.strict == "proposes" and self.lacks_a_yes()

    def project(self) -> str:
        """The slug, for a command that cannot do without one."""
        # No MCP tool takes a folder, so there a project may have none.
        if self.slug and (self.checkout or self.caller.frontend == "mcp"):
            return self.slug
        if self.caller.frontend in ("task", "mcp"):
            needed = "slug" if self.caller.frontend == "mcp" else "pwd and slug"
            known = bindings.slugs(self.vault)[:20]
            hint = (
                f"The projects so far: {', '.join(known)}." if known else "Any short name starts a project."
            )
            raise UsageError(f"`{self.command.name}` acts on a project and needs {needed}.", hint)
        import shlex

        checkout = self.checkout or bindings.checkout_of(Path.cwd())
        slug = self.slug or bindings.bound_slug(workspaces.choose(self.scope.vault, checkout, None), checkout)
        flags = f"--pwd {shlex.quote(str(checkout.root))} --slug {slug or 'NAME'}"
        hint = f"Run `memory {self.command.name} ... {flags}`."
        if not slug and (known := bindings.slugs(self.vault)):
            hint += f" The projects so far: {', '.join(known[:20])}."
        missing = " and ".join(["--pwd"] * (not self.checkout) + ["--slug"] * (not self.slug))
        raise UsageError(f"`{self.command.name}` acts on a project and needs {missing}.", hint)

    def lacks_a_yes(self) -> bool:
        return not self.caller.confirmed and (
            self.caller.frontend == "mcp" or self.vault.settings().review == "strict"
        )

    @property
    def why_unconfirmed(self) -> str:
        return (
            "The person has not confirmed it"
            if self.caller.frontend == "mcp"
            else "This vault has `review: strict`"
        )

    def require_a_yes(self) -> None:
        if self.lacks_a_yes():
            message = f"{self.why_unconfirmed}, so `{self.command.name}` needs a person's yes."
            raise VaultError(
                "needs_person", message, "Ask the person to run this command in their own terminal."
            )

    def view(self, everywhere: bool = False, as_of: str | None = None, purpose: Purpose = "recall") -> View:
        """The project's view, which needs a project unless it is of `everywhere`."""
        if not everywhere and (self.slug or not self.scope.global_ok):
            self.project()
        return self.lenient_view(everywhere, as_of, purpose)

    def lenient_view(
        self, everywhere: bool = False, as_of: str | None = None, purpose: Purpose = "recall"
    ) -> View:
        """The view of whatever project was named; of `global/` alone if none was."""
        slug = self.project() if self.slug and not everywhere else self.slug
        when = moment(as_of, "--as-of") if as_of else time.time()
        return View(slug, everywhere, when, purpose, pending_erasure.withheld(self.vault.root))

    @property
    def guidance_folders(self) -> list[str]:
        return ["global", *([layout.guidance_folder(self.project())] if self.slug else [])]

    @property
    def vault_roots(self) -> list[Path]:
        """This vault's, and those of all workspaces."""
        return [self.vault.root, *(space.root for space in workspaces.known().values())]

    @cached_property
    def model_name(self) -> str | None:
        return os.environ.get("AGENT_MEMORY_MODEL") or machine_settings.load().get("model")

    @cached_property
    def embedder(self) -> "Embedder | None":
        from vault_tools.models.store import ModelStore

        try:
            if cache := WARM_CACHE.get():
                return cache.embedder(self.model_name)
            return ModelStore(app_dirs.models_folder()).embedder(self.model_name)
        except VaultError as error:
            self.warn(f"Searching by keywords only. {error}")
            return None

    @cached_property
    def index(self) -> "SearchIndex":
        from vault_tools.search.index import SearchIndex

        if cache := WARM_CACHE.get():
            return cache.library(self.vault, self.embedder)
        return SearchIndex(self.vault.root, self.vault.cache, self.embedder, self.caller.progress)

    @cached_property
    def writer(self) -> "Writer":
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
    ) -> str:
        """One commit, through the one writer. The first from a folder binds it to its project."""
        from vault_tools.vault.writer import Message

        if self.slug:
            self.require_ours(self.slug)
        trusted = (
            "in the client" if self.caller.frontend == "cli" else f"by the {self.caller.frontend} caller"
        )
        approval = (self.caller.confirmed or trusted) if self.command.level == "P" else "not needed"
        approval = "not yet" if proposes else approval + ", with --allow-secret" * allow_secret
        commit = self.writer.write(
            changes, Message(subject, reason, self.caller.source, approval), within, allow_secret
        )
        self._log.written_vaults.add(self.vault.root)
        self.bind()
        return commit

    def bind(self) -> None:
        if self.slug and self.checkout and not self.bound:
            # The write is acknowledged; a sandbox that keeps us out of the state folder must not undo that.
            with suppress(OSError), bindings.editing_bindings(self.vault) as stored:
                stored.folders.setdefault(str(self.checkout.home), self.slug)

    def require_ours(self, slug: str) -> None:
        """Refuse to start here a project that lives in another workspace."""
        spaces = workspaces.known()
        if len(spaces) < 2 or spaces[self.vault.workspace].root != self.vault.root:
            return
        owners = [name for name, space in spaces.items() if slug in bindings.slugs(space.vault)]
        if owners and self.vault.workspace not in owners:
            raise VaultError(
                "wrong_scope",
                f"The project {slug} is in the workspace {owners[0]}, not in {self.vault.workspace}.",
                f"Work from a folder of {owners[0]}, or use another slug. For a separate project of the same "
                f"name, run `memory project bind --here --slug {slug}` first.",
            )


def open_session(command: CommandInfo, scope: Scope, caller: Caller) -> Session:
    """Work out the checkout, the vault and the project that `scope` names."""
    if scope.here and scope.pwd:
        raise UsageError("--here and --pwd both name the folder.", "Pass one of them.")
    if scope.pwd is not None and (not os.path.isabs(scope.pwd) or "\0" in scope.pwd):
        raise UsageError(
            f"--pwd must be an absolute path, not {scope.pwd!r}.",
            "Write it out from the root. For the current folder, pass --here.",
        )
    pwd = os.getcwd() if scope.here else scope.pwd
    checkout = bindings.checkout_of(Path(pwd)) if pwd else None
    vault = workspaces.choose(scope.vault, checkout, scope.workspace and scope.workspace.lower())
    bound = bindings.bound_slug(vault, checkout) if checkout else None
    slug = None
    if scope.slug is not None:
        slug = naming.slug(scope.slug)
    elif scope.here or scope.from_binding:
        slug = bound
    return Session(command, scope, caller, vault, checkout, slug, bound)


def moment(typed: str, flag: str, end_of_day: bool = False) -> float:
    from vault_tools.text import dates

    try:
        return dates.parse(typed, end_of_day=end_of_day)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}.", "Write it as 2026-03-01 or 2026-03-01T09:30:00Z.") from None
