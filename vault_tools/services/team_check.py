"""Tests the team's lessons as they are in a working tree, for a project's CI."""

from collections.abc import Iterator
from pathlib import Path

from vault_tools.guards.premises.evaluation import evaluate, find_problem
from vault_tools.guards.premises.project_files import FolderTree
from vault_tools.services.premise_report import Checked
from vault_tools.team import versions
from vault_tools.triggers import explaining
from vault_tools.vault.format.documents import Document
from vault_tools.vault.visibility import View, visible


def check_folder(root: Path, as_of: float) -> list[Checked]:
    """Return the outcome of each check, and a failure for each file or trigger that cannot be used."""
    tree = FolderTree(root)
    view = View(slug=None, all_projects=False, as_of=as_of)
    outcomes = []
    for version in versions.in_working_tree(root).values():
        if problem := version.find_problem():
            outcomes.append(_failure(version.path, "file", problem))
            continue
        entry = version.parse()
        for trigger in entry.when:
            if problem := explaining.problem(trigger):
                outcomes.append(_failure(entry.path, trigger, problem))
        if visible(view, entry.path, entry.access):
            outcomes += _test_premises(entry, tree)
    return outcomes


def _test_premises(entry: Document, tree: FolderTree) -> Iterator[Checked]:
    for section in entry.sections:
        if section.check:
            state, detail = evaluate(section.check, tree)
            # Nobody may have trusted the file, so its title is not given.
            yield Checked(
                path=entry.path,
                section=section.name,
                title="",
                test=section.check,
                check="fails" if find_problem(section.check) else state,
                check_detail=detail,
            )


def _failure(path: str, test: str, reason: str) -> Checked:
    return Checked(path=path, section=None, title="", test=test, check="fails", check_detail=reason)
