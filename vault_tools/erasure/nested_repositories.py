"""Refuses an erasure whose text is in another repository inside the vault, whose history is not ours."""

from vault_tools.erasure import binary_files
from vault_tools.erasure.selection import Selection
from vault_tools.errors import VaultError
from vault_tools.vault import layout
from vault_tools.vault.git import nested
from vault_tools.vault.git.nested import Nested


def find_holding_text(selection: Selection) -> list[str]:
    """Return the folders of the nested repositories that have something which is to be erased."""
    repositories = nested.find(selection.inventory.vault.root)
    return [repository.path for repository in repositories if _holds_text(selection, repository)]


def find_obstacle(selection: Selection) -> VaultError | None:
    """Return the error that stops this erasure, if a nested repository does."""
    folders = find_holding_text(selection)
    if not folders:
        return None
    message = f"Nothing can be erased yet: the text is in another Git repository, at {', '.join(folders)}."
    hint = (
        "Its history is out of reach. Move that folder out of the vault (a submodule's history is in "
        ".git/modules), or delete it, and run this again."
    )
    return VaultError("not_erased", message, hint)


def _holds_text(selection: Selection, repository: Nested) -> bool:
    criteria = selection.criteria
    inside = f"{repository.path}/"
    taken_on_disk = selection.taken.keys() & selection.inventory.on_disk
    if any(version.path.startswith(inside) for version in taken_on_disk):
        return True
    slug = layout.slug_of(f"{inside}any.md")
    if slug and not criteria.covers_project(slug):
        return False
    for data in nested.contents(repository):
        text = binary_files.text_or_none(data) or binary_files.extract_text(data)
        if criteria.matches(text):
            return True
    return False
