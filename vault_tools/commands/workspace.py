"""The `workspace` commands: separate vaults, each bound to the repositories below some folders."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Table
from vault_tools.core.requests import REPEATABLE, Arg, Request, Texts, texts
from vault_tools.core.results import Done, Result
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError
from vault_tools.local import machine_settings, workspaces
from vault_tools.services.workspace_setup import add_workspace


@dataclass(frozen=True)
class ListedWorkspace:
    """One workspace: its vault's folder, and the folders whose repositories use it."""

    name: str
    vault: str
    under: list[str]


@dataclass(frozen=True)
class Workspaces(Result):
    """Every workspace of this machine."""

    workspaces: list[ListedWorkspace]

    def blocks(self) -> Iterator[Block]:
        """Show a row for each workspace."""
        rows: list[tuple[str, ...]] = []
        for workspace in self.workspaces:
            rows.append((workspace.name, workspace.vault, ", ".join(workspace.under) or "everything else"))
        yield Table(("workspace", "vault", "for folders below"), rows)


@dataclass(frozen=True)
class ListWorkspaces(Request[Workspaces]):
    """The request of `workspace list`."""


@dataclass(frozen=True)
class Add(Request[Done]):
    """The request of `workspace add`."""

    name: Annotated[str, Arg("a new workspace, or one that gets another folder", "NAME")]
    _: KW_ONLY
    under: Annotated[Texts, Arg("every repository below this folder uses it", "FOLDER", cli_note=REPEATABLE)]
    vault: Annotated[str | None, Arg("where its vault is; by default ~/.agents/memory-NAME", "FOLDER")] = None


@dataclass(frozen=True)
class Remove(Request[Done]):
    """The request of `workspace remove`."""

    name: Annotated[str, Arg("the workspace", "NAME")]


def list_workspaces(session: Session, request: ListWorkspaces) -> Workspaces:
    """List the workspaces, the personal one first."""
    listed = []
    for workspace in workspaces.load_all().values():
        under = [str(folder) for folder in workspace.under]
        listed.append(ListedWorkspace(name=workspace.name, vault=str(workspace.root), under=under))
    return Workspaces(listed)


def add(session: Session, request: Add) -> Done:
    """Create a workspace, or bind more folders to one."""
    return Done(add_workspace(session, request.name, texts(request.under), request.vault))


def remove(session: Session, request: Remove) -> Done:
    """Unbind a workspace's folders. Its vault stays on disk."""
    with machine_settings.editing() as settings:
        removed = settings.get("workspaces", {}).pop(request.name.lower(), None)
        if removed is None:
            message = f"There is no added workspace {request.name}."
            raise NotFoundError(message, "`memory workspace list` shows them.")
    root = workspaces.absolute(removed["vault"])
    return Done(f"Its folders use the personal vault again. Its own vault stays in {root}.")
