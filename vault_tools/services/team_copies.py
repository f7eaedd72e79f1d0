"""Finds the team's copies of what `forget` erases. They are in other repositories, which it never changes."""

from collections.abc import Iterator
from pathlib import Path

from vault_tools.core.session import Session
from vault_tools.erasure.selection import Selection
from vault_tools.local import bindings
from vault_tools.team import choices, versions
from vault_tools.vault.git import project_repository


def describe_copies(session: Session, selection: Selection) -> list[str]:
    """Return a phrase for each shared file that has the id of a target, or what the erasure looks for."""
    roots = {*choices.repositories(session.vault), *map(Path, bindings.load(session.vault).folders)}
    if session.checkout:
        roots.add(session.checkout.root)
    ids = set(filter(None, map(selection.inventory.id_of, selection.taken)))
    return [
        f"the team's copy {root / path}, with its history in that repository and its clones"
        for root in sorted(roots)
        for path in sorted(set(_matching_paths(root, selection, ids)))
    ]


def _matching_paths(root: Path, selection: Selection, ids: set[str]) -> Iterator[str]:
    on_branch = versions.on_branch(project_repository.reviewed_branch(root))
    criteria = selection.criteria
    for version in (*on_branch.values(), *versions.in_working_tree(root).values()):
        text = (version.data or b"").decode(errors="replace")
        entry = version.parse_if_usable()
        has_id = entry is not None and entry.id in ids
        if has_id or criteria.has_topic(text) or criteria.has_string(text):
            yield version.path
