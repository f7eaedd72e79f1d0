"""The errors for a call that names no project, or one of another workspace."""

from pathlib import Path
from typing import TYPE_CHECKING

from vault_tools.core import recognition
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import bindings, workspaces
from vault_tools.text.phrases import CommandName, options, phrase
from vault_tools.vault.vault import Vault

if TYPE_CHECKING:
    from vault_tools.core.session import Session

# More projects than this would drown the hint that lists them.
_LISTED_PROJECTS = 20


def missing_project_error(session: "Session") -> UsageError:
    """Return the error for a command that needs a project, with what this caller must add to name one."""
    if session.traits.passes_json_keys:
        needed = "pwd and slug" if session.traits.takes_folder else "slug"
        hint = _list_projects(session.vault) or "Any short name starts a project."
    else:
        given = {"--pwd": session.checkout, "--slug": session.slug}
        needed = options([flag for flag, value in given.items() if not value], " and ")
        hint = _suggest_command(session)
    command = CommandName(session.command.name)
    message = phrase("{command} acts on a project and needs {needed}.", command=command, needed=needed)
    return UsageError(message, hint)


def require_in_workspace(vault: Vault, slug: str) -> None:
    """Refuse to start, in this vault, a project that lives in another workspace."""
    known = workspaces.load_all()
    if len(known) < 2 or known[vault.workspace].root != vault.root:
        return
    owners = [name for name, workspace in known.items() if slug in bindings.slugs(workspace.vault)]
    if not owners or vault.workspace in owners:
        return
    raise VaultError(
        "wrong_scope",
        f"The project {slug} is in the workspace {owners[0]}, not in {vault.workspace}.",
        f"Work from a folder of {owners[0]}, or use another slug. For a separate project of the same "
        f"name, run `memory project bind --here --slug {slug}` first.",
    )


def _suggest_command(session: "Session") -> str:
    """Return a hint with the options that would name the current folder and its project."""
    import shlex

    checkout = session.checkout or bindings.checkout_of(Path.cwd())
    slug = session.slug
    if not slug:
        vault = workspaces.choose(session.scope.vault, checkout, None)
        slug = recognition.project_of(vault, checkout)
        if not slug and (question := recognition.by_remote(vault, checkout).question):
            return question
    flags = f"--pwd {shlex.quote(str(checkout.root))} --slug {slug or 'NAME'}"
    hint = f"Run `memory {session.command.name} ... {flags}`."
    if not slug and (projects := _list_projects(session.vault)):
        hint += f" {projects}"
    return hint


def _list_projects(vault: Vault) -> str:
    """Return a sentence that names the vault's projects, or nothing if it has none."""
    slugs = bindings.slugs(vault)[:_LISTED_PROJECTS]
    return f"The projects so far: {', '.join(slugs)}." if slugs else ""
