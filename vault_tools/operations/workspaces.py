"""Workspaces: separate vaults, each bound to the repositories below some folders."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.operations.requests import Arg, Request, Texts, texts
from vault_tools.operations.results import Done, Result
from vault_tools.operations.session import Session
from vault_tools.vault import layout, naming, paths, places, projects, workspaces
from vault_tools.vault.text import revision_of
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Change, Message, Writer


@dataclass(frozen=True)
class Space:
    name: str
    vault: str
    under: list[str]


@dataclass(frozen=True)
class Spaces(Result):
    workspaces: list[Space]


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
    name, spaces = naming.slug(request.name, "workspace name"), workspaces.known()
    if name == workspaces.PERSONAL:
        raise UsageError(
            "personal is the workspace of every folder that has no other.", "Choose another name."
        )
    earlier = spaces.pop(name, None)
    default = earlier.root if earlier else places.agents_home() / f"memory-{name}"
    root, under = (
        workspaces.absolute(request.vault or default),
        list(map(workspaces.absolute, texts(request.under))),
    )
    for other in spaces.values():
        if root.is_relative_to(other.root) or other.root.is_relative_to(root):
            raise VaultError(
                "bad_path", f"{root} overlaps the vault of {other.name}.", "Choose a separate --vault."
            )
        if taken := set(under) & set(other.under):
            raise VaultError(
                "bad_path", f"{min(taken)} already belongs to {other.name}.", "Choose another folder."
            )
    for folder in under:
        if not folder.is_dir():
            session.warn(f"{folder} does not exist yet.")
        for bound, slug in projects.bindings(spaces[workspaces.PERSONAL].vault).folders.items():
            if workspaces.absolute(bound).is_relative_to(folder):
                session.warn(
                    f"{bound} no longer sees the personal project {slug}. Its entries were not moved."
                )
    _create(session, Vault(root, name))
    with places.editing_json(workspaces.settings_file()) as settings:
        folders = sorted(map(str, {*under, *(earlier.under if earlier else ())}))
        settings.setdefault("workspaces", {})[name] = {"vault": str(root), "under": folders}
    return Done(f"Repositories below {', '.join(folders)} now use the workspace {name}, in {root}.")


def remove(session: Session, request: Remove) -> Done:
    with places.editing_json(workspaces.settings_file()) as settings:
        if (row := settings.get("workspaces", {}).pop(request.name.lower(), None)) is None:
            raise NotFoundError(
                f"There is no added workspace {request.name}.", "`memory workspace list` shows them."
            )
    return Done(f"Its folders use the personal vault again. Its own vault stays in {row['vault']}.")


def _create(session: Session, vault: Vault) -> None:
    """A new vault starts with the rules of the present one, so that strict review is not lost on the way."""
    is_new, writer = not vault.exists, Writer(vault)
    with writer.locked():
        if is_new and session.vault.exists:
            base = revision_of(paths.read(vault.root, layout.SETTINGS))
            rules = Change(layout.SETTINGS, base, session.vault.settings_text().encode())
            writer.write(
                [rules], Message(f"config: the rules of {session.vault.workspace}"), [layout.SETTINGS]
            )
