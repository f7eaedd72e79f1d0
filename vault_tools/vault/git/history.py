"""Reads the past: the versions of a file, the files that were removed, and what a commit changed."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pygit2
from pygit2.enums import SortMode

from vault_tools.vault.git.committing import COMMITTER
from vault_tools.vault.git.repository import Repository, revision_in
from vault_tools.vault.revisions import NEW


class Step(NamedTuple):
    """What one commit did to one path. Either revision may be `new`, for no file."""

    path: str
    before: str
    after: str
    commit: str
    time: int
    author: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def reason(self) -> str:
        paragraphs = self.message.strip().split("\n\n")[1:]
        return "\n\n".join(paragraph for paragraph in paragraphs if not paragraph.startswith("Source: "))


def versions(repository: Repository, path: str) -> list[Step]:
    """Each change to the file, oldest first, under its earlier names too."""
    found = []
    for commit in _commits(repository):
        listed = _listed(commit)
        if (listed is None or path in listed) and (step := _step(commit, path)):
            found.append(step)
            if step.before == NEW:
                moved = (
                    other for other in _steps(commit) if (other.before, other.after) == (step.after, NEW)
                )
                path = next(moved, step).path
    return found[::-1]


def removals(repository: Repository) -> list[Step]:
    """For each path that is gone from HEAD, the step that removed it. Newest first."""
    head, seen, found = repository.head(), set(), []
    now = _lookup(head.tree if head else None)
    for commit in _commits(repository):
        touched = _touched(commit)
        if gone := [path for path in touched if path not in seen and now(path) == NEW]:
            found += _steps(commit, gone)
        seen.update(touched)
    return [step for step in found if step.after == NEW]


def steps_of(repository: Repository, commit: str) -> list[Step]:
    """Everything that one commit changed; nothing if there is no such commit."""
    try:
        return _steps(repository.git.revparse_single(commit).peel(pygit2.Commit))
    except (KeyError, ValueError, pygit2.GitError):
        return []


def subjects_since(repository: Repository, commit: str | None) -> Iterator[tuple[str, list[str]]]:
    """The subject and paths of each commit that `commit` does not include, newest first."""
    for later in _commits(repository, hiding=commit):
        yield later.message.partition("\n")[0], _touched(later)


def last_changes(repository: Repository, since: float) -> dict[str, int]:
    """When each path was last changed, for those changed after `since`."""
    found: dict[str, int] = {}
    for commit in _commits(repository):
        if commit.commit_time < since:
            break
        for path in _touched(commit):
            found.setdefault(path, commit.commit_time)
    return found


def revision_at(repository: Repository, commit: str, path: str) -> str:
    try:
        return revision_in(repository.git.revparse_single(commit).peel(pygit2.Commit).tree, path)
    except (KeyError, ValueError, pygit2.GitError):
        return NEW


def _commits(repository: Repository, hiding: str | None = None) -> Iterator[pygit2.Commit]:
    if head := repository.head():
        walker = repository.git.walk(head.id, SortMode.TOPOLOGICAL | SortMode.TIME)
        if hiding and hiding in repository.git:
            walker.hide(hiding)
        yield from walker


def _listed(commit: pygit2.Commit) -> list[str] | None:
    """The paths that our own commits name, which spares reading two large trees for each."""
    if (commit.committer.name, commit.committer.email) != COMMITTER:
        return None
    trailers = commit.message.rpartition("\n\n")[2].split("\n")
    return [line.removeprefix("Path: ") for line in trailers if line.startswith("Path: ")] or None


def _touched(commit: pygit2.Commit) -> list[str]:
    if listed := _listed(commit):
        return listed
    diff = commit.tree.diff_to_tree(commit.parents[0].tree) if commit.parents else commit.tree.diff_to_tree()
    return [delta.new_file.raw_path.decode(errors="replace") for delta in diff.deltas]


def _steps(commit: pygit2.Commit, paths: list[str] | None = None) -> list[Step]:
    trees = _trees(commit)
    return [step for path in paths or _touched(commit) if (step := _step(commit, path, trees))]


def _trees(commit: pygit2.Commit) -> list[Callable[[str], str]]:
    return [_lookup(commit.tree), *(_lookup(parent.tree) for parent in commit.parents)]


def _lookup(tree: pygit2.Tree | None) -> Callable[[str], str]:
    """Holds on to each folder, since libgit2 would parse a large one again for every path in it."""
    folders = {"": tree}

    def revision(path: str) -> str:
        folder, _, name = path.rpartition("/")
        if folder not in folders:
            found = tree[folder] if tree is not None and folder in tree else None
            folders[folder] = found if isinstance(found, pygit2.Tree) else None
        return revision_in(folders[folder], name)

    return revision


def _step(commit: pygit2.Commit, path: str, trees: list[Callable[[str], str]] | None = None) -> Step | None:
    after, *earlier = (revision(path) for revision in trees or _trees(commit))
    earlier = earlier or [NEW]
    if after in earlier:
        return None
    return Step(
        path, earlier[0], after, str(commit.id), commit.author.time, commit.author.name, commit.message
    )
