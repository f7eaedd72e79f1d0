"""What a handler works with: the vault, the project, and who is calling."""

import os
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vault_tools.errors import UsageError, VaultError
from vault_tools.vault import layout, naming, places, projects, unfinished, workspaces
from vault_tools.vault.visibility import Purpose, View

if TYPE_CHECKING:
    from vault_tools.models.embedder import Embedder
    from vault_tools.operations.shelf import Shelf
    from vault_tools.operations.table import Operation
    from vault_tools.search.library import Library
    from vault_tools.vault.writer import Change, Writer

AT_A_TERMINAL = "at a terminal"
# Set inside the resident process, whose sessions share one loaded model and index.
SHELF: "ContextVar[Shelf | None]" = ContextVar("shelf", default=None)


class Scope(NamedTuple):
    """With `global_ok`, a read that names no project sees `global/` alone instead of being an error."""

    vault: str | None = None
    workspace: str | None = None
    pwd: str | None = None
    slug: str | None = None
    here: bool = False
    global_ok: bool = False
    no_llm: bool = False


class Caller(NamedTuple):
    """`confirmed` says how a person said yes to this very call, if one did.

    `ask(question, hidden)` gets a line from the person, where there is a terminal to ask at.
    """

    way: str
    source: str
    confirmed: str | None = None
    progress: Callable[[str, int, int], None] = lambda label, done, total: None
    ask: Callable[[str, bool], str] | None = None


class Session:
    def __init__(self, operation: "Operation", scope: Scope, caller: Caller) -> None:
        self.operation, self.scope, self.caller = operation, scope, caller
        self.warnings: list[str] = []
        self.wrote = False
        self.only_proposes = False
        if scope.here and scope.pwd:
            raise UsageError("--here and --pwd both name the folder.", "Pass one of them.")
        if scope.pwd is not None and (not os.path.isabs(scope.pwd) or "\0" in scope.pwd):
            raise UsageError(
                f"--pwd must be an absolute path, not {scope.pwd!r}.",
                "Write it out from the root. For the current folder, pass --here.",
            )
        pwd = os.getcwd() if scope.here else scope.pwd
        self.checkout = projects.checkout_of(Path(pwd)) if pwd else None
        self.vault = workspaces.choose(
            scope.vault, self.checkout, scope.workspace and scope.workspace.lower()
        )
        self.bound = projects.bound_slug(self.vault, self.checkout) if self.checkout else None
        self.slug = naming.slug(scope.slug) if scope.slug is not None else self.bound if scope.here else None
        if self.checkout and self.slug and self.bound not in (None, self.slug):
            self.warn(f"{self.checkout.home} is bound to the project {self.bound}, not {self.slug}.")

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def project(self) -> str:
        """The slug, for a command that cannot do without one."""
        # No MCP tool takes a folder, so there a project may have none.
        if self.slug and (self.checkout or self.caller.way == "mcp"):
            return self.slug
        if self.caller.way in ("task", "mcp"):
            needed = "slug" if self.caller.way == "mcp" else "pwd and slug"
            known = projects.slugs(self.vault)[:20]
            hint = (
                f"The projects so far: {', '.join(known)}." if known else "Any short name starts a project."
            )
            raise UsageError(f"`{self.operation.name}` acts on a project and needs {needed}.", hint)
        import shlex

        checkout = self.checkout or projects.checkout_of(Path.cwd())
        slug = self.slug or projects.bound_slug(workspaces.choose(self.scope.vault, checkout, None), checkout)
        flags = f"--pwd {shlex.quote(str(checkout.root))} --slug {slug or 'NAME'}"
        hint = f"Run `memory {self.operation.name} ... {flags}`."
        if not slug and (known := projects.slugs(self.vault)):
            hint += f" The projects so far: {', '.join(known[:20])}."
        missing = " and ".join(["--pwd"] * (not self.checkout) + ["--slug"] * (not self.slug))
        raise UsageError(f"`{self.operation.name}` acts on a project and needs {missing}.", hint)

    def lacks_a_yes(self) -> bool:
        return not self.caller.confirmed and (
            self.caller.way == "mcp" or self.vault.rules().review == "strict"
        )

    @property
    def why_unconfirmed(self) -> str:
        return (
            "The person has not confirmed it"
            if self.caller.way == "mcp"
            else "This vault has `review: strict`"
        )

    def require_a_yes(self) -> None:
        if self.lacks_a_yes():
            message = f"{self.why_unconfirmed}, so `{self.operation.name}` needs a person's yes."
            raise VaultError(
                "needs_person", message, "Ask the person to run this command in their own terminal."
            )

    def view(self, everywhere: bool = False, as_of: str | None = None, purpose: Purpose = "recall") -> View:
        """The project's view, which needs a project unless it is of `everywhere`."""
        if not everywhere and (self.slug or not self.scope.global_ok):
            self.project()
        return self.given_view(everywhere, as_of, purpose)

    def given_view(
        self, everywhere: bool = False, as_of: str | None = None, purpose: Purpose = "recall"
    ) -> View:
        """The view of whatever project was named; of `global/` alone if none was."""
        slug = self.project() if self.slug and not everywhere else self.slug
        when = moment(as_of, "--as-of") if as_of else time.time()
        return View(slug, everywhere, when, purpose, unfinished.withheld(self.vault.root))

    @property
    def guidance_folders(self) -> list[str]:
        return ["global", *([layout.guidance_folder(self.project())] if self.slug else [])]

    @property
    def vault_roots(self) -> list[Path]:
        """This vault's, and those of all workspaces."""
        return [self.vault.root, *(space.root for space in workspaces.known().values())]

    @cached_property
    def model_name(self) -> str | None:
        return os.environ.get("AGENT_MEMORY_MODEL") or workspaces.settings().get("model")

    @cached_property
    def embedder(self) -> "Embedder | None":
        from vault_tools.models.store import ModelStore

        try:
            if shelf := SHELF.get():
                return shelf.embedder(self.model_name)
            return ModelStore(places.models_folder()).embedder(self.model_name)
        except VaultError as error:
            self.warn(f"Searching by keywords only. {error}")
            return None

    @cached_property
    def library(self) -> "Library":
        from vault_tools.search.library import Library

        if shelf := SHELF.get():
            return shelf.library(self.vault, self.embedder)
        return Library(self.vault.root, self.vault.cache, self.embedder, self.caller.progress)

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
    ) -> str:
        """One commit, through the one writer. The first from a folder binds it to its project."""
        from vault_tools.vault.writer import Message

        if self.slug:
            self.require_ours(self.slug)
        trusted = "in the client" if self.caller.way == "cli" else f"by the {self.caller.way} caller"
        approval = (self.caller.confirmed or trusted) if self.operation.level == "P" else "not needed"
        approval = "not yet" if self.only_proposes else approval + ", with --allow-secret" * allow_secret
        commit = self.writer.write(
            changes, Message(subject, reason, self.caller.source, approval), within, allow_secret
        )
        self.wrote = True
        self.bind()
        return commit

    def bind(self) -> None:
        if self.slug and self.checkout and not self.bound:
            # The write is acknowledged; a sandbox that keeps us out of the state folder must not undo that.
            with suppress(OSError), projects.editing_bindings(self.vault) as bindings:
                self.bound = bindings.folders.setdefault(str(self.checkout.home), self.slug)

    def require_ours(self, slug: str) -> None:
        """Refuse to start here a project that lives in another workspace."""
        spaces = workspaces.known()
        if len(spaces) < 2 or spaces[self.vault.workspace].root != self.vault.root:
            return
        owners = [name for name, space in spaces.items() if slug in projects.slugs(space.vault)]
        if owners and self.vault.workspace not in owners:
            raise VaultError(
                "wrong_scope",
                f"The project {slug} is in the workspace {owners[0]}, not in {self.vault.workspace}.",
                f"Work from a folder of {owners[0]}, or use another slug. For a separate project of the same "
                f"name, run `memory project bind --here --slug {slug}` first.",
            )


def moment(typed: str, flag: str, end_of_day: bool = False) -> float:
    from vault_tools.vault import dates

    try:
        return dates.parse(typed, end_of_day=end_of_day)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}.", "Write it as 2026-03-01 or 2026-03-01T09:30:00Z.") from None
