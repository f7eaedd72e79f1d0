"""Workspaces: separate vaults, each bound to the repositories below some folders."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Table
from vault_tools.core.requests import Arg, Request, Texts, texts
from vault_tools.core.results import Done, Result
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError
from vault_tools.local import machine_settings, workspaces
from vault_tools.services.workspace_setup import add_workspace
from vault_tools.vault import private_files


@dataclass(frozen=True)
class Space:
    name: str
    vault: str
    under: list[str]


@dataclass(frozen=True)
class Spaces(Result):
    workspaces: list[Space]

    def blocks(self) -> Iterator[Block]:
        rows: list[tuple[str, ...]] = [
            (s.name, s.vault, ", ".join(s.under) or "everything else") for s in self.workspaces
        ]
        yield Table(("workspace", "vault", "for folders below"), rows)


@dataclass(frozen=True)
class ListWorkspaces(Request[Spaces]):
    pass


@dataclass(frozen=True)
class Remove(Request[Done]):
    name: Annotated[str, Arg("the workspace", "NAME")]


@dataclass(frozen=True)
class Add(Request[Done]):
    name: Annotated[str, Arg("a new workspace, or one that gets another folder", "NAME")]
    _: KW_ONLY
    under: Annotated[Texts, Arg("every repository below this folder uses it; may be repeated", "FOLDER")]
    vault: Annotated[str | None, Arg("where its vault is; by default ~/.agents/memory-NAME", "FOLDER")] = None


def list_workspaces(session: Session, request: ListWorkspaces) -> Spaces:
    return Spaces(
        [Space(name, str(root), list(map(str, under))) for name, root, under in workspaces.known().values()]
    )


def add(session: Session, request: Add) -> Done:
    return Done(add_workspace(session, request.name, texts(request.under), request.vault))


def remove(session: Session, request: Remove) -> Done:
    with private_files.editing_json(machine_settings.settings_file()) as settings:
        if (row := settings.get("workspaces", {}).pop(request.name.lower(), None)) is None:
            raise NotFoundError(
                f"There is no added workspace {request.name}.", "`memory workspace list` shows them."
            )
    return Done(f"Its folders use the personal vault again. Its own vault stays in {row['vault']}.")
