"""Finds references that Git cannot follow. A file-syncing program leaves such copies, as `main 2`."""

import pygit2

from vault_tools.errors import VaultError
from vault_tools.vault.git.repository import Repository


def find(repository: Repository) -> list[VaultError]:
    """Return an error for each reference that has a name which Git refuses, or that names no object."""
    errors = []
    loose = set()
    for file in sorted((repository.folder / "refs").rglob("[!.]*")):
        name = file.relative_to(repository.folder).as_posix()
        if file.is_file() and file.suffix != ".lock":
            loose.add(name)
            if fault := _find_fault(repository, name):
                errors.append(_error(repository, name, fault, f"Move the file {file} out of the vault"))
    for name in repository.git.references:
        if name not in loose and (fault := _find_fault(repository, name)):
            fix = f"Delete its line from {repository.folder / 'packed-refs'}"
            errors.append(_error(repository, name, fault, fix))
    return errors


def _find_fault(repository: Repository, name: str) -> str | None:
    if not pygit2.reference_is_valid_name(name):
        return "has a name that Git does not allow"
    try:
        target = repository.git.references[name].target
    except (KeyError, ValueError, pygit2.GitError):
        return "cannot be read"
    if isinstance(target, pygit2.Oid) and target not in repository.git:
        return "names no object"
    return None


def _error(repository: Repository, name: str, fault: str, fix: str) -> VaultError:
    hint = f"{fix}, and keep programs that sync folders away from .git."
    if name == repository.branch:
        hint = f"It is the vault's branch. `{repository.command('fsck --lost-found')}` finds its commits."
    return VaultError("git_failed", f"The reference '{name}' {fault}, so Git cannot fetch.", hint)
