"""Searches a vault again after an erasure, for anything that is left."""

from collections.abc import Iterator

from vault_tools.erasure import commit_messages, nested_repositories, planner, preview
from vault_tools.erasure.criteria import Criteria
from vault_tools.erasure.inventory import Inventory
from vault_tools.erasure.plan import Plan
from vault_tools.text.decoding import decode_unicode
from vault_tools.vault.git import references
from vault_tools.vault.git.repository import Repository


def find_residue(inventory: Inventory, plan: Plan) -> list[str]:
    """Return the places that the same search still finds, or that still have a version that was to go."""
    found = planner.select_again(inventory, plan.sought, remnants=plan.blobs)
    places = {version.path for version in found.taken}
    places.update(_not_rewritten(inventory, plan))
    places.update(_in_git_folder(inventory.repository, plan.sought))
    places.update(f"the repository in {path}" for path in nested_repositories.find_holding_text(found))
    if plan.ours:
        places.update(f"{path}, which cannot be opened" for path in found.unopened)
    return sorted(places) + preview.describe_others(found)


def _not_rewritten(inventory: Inventory, plan: Plan) -> Iterator[str]:
    """Yield what the plan names and the vault still has. This check depends on no search."""
    rewrite = plan.rewrite
    for version in inventory.versions:
        has_old_text = version.revision in rewrite.edits.get(version.path, ())
        has_old_name = bool(rewrite.names) and rewrite.path(version.path) != version.path
        if has_old_text or has_old_name:
            yield version.path
    erased = {revision for revisions in rewrite.edits.values() for revision in revisions}
    in_use = {version.revision for version in inventory.versions}
    for revision in erased - in_use:
        if inventory.repository.has(revision):
            yield f"the Git object {revision}"


def _in_git_folder(repository: Repository, criteria: Criteria) -> Iterator[str]:
    """Yield the reflogs that match, and those of Git's settings that do, which only a person may edit."""
    for commit, message in references.reflog_messages(repository):
        if commit_messages.reword_reflog_line(criteria, {}, commit, message) != message:
            yield "a reflog"
    folder = repository.folder
    for file in (folder / "config", *folder.glob("info/*"), *folder.glob("hooks/*")):
        if file.is_file() and file.suffix != ".sample":
            text = decode_unicode(file.read_bytes())
            if criteria.has_string(text) or criteria.has_quote(text):
                yield str(file)
