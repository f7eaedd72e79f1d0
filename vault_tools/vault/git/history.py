"""Reads the past: the versions of a file, the files that were removed, and what a commit changed."""

from collections.abc import Iterator
from typing import NamedTuple

import pygit2
from pygit2.enums import SortMode

from vault_tools.vault import commit_message
from vault_tools.vault.commit_message import Message
from vault_tools.vault.git.committing import COMMITTER
from vault_tools.vault.git.repository import Repository, TreeReader
from vault_tools.vault.revisions import NEW


class Step(NamedTuple):
    """What one commit did to one path. Either revision may be `new`, for no file."""

    path: str
    before: str
    after: str
    commit: str
    time: int
    author: str
    message: Message

    @property
    def subject(self) -> str:
        """The first line of the commit's message."""
        return self.message.subject

    @property
    def reason(self) -> str:
        """The commit's message between its subject and our trailers."""
        return self.message.reason


def versions(repository: Repository, path: str) -> list[Step]:
    """Return each change to a file, oldest first, under its earlier names too."""
    found = []
    for commit in _commits(repository):
        listed = _listed_paths(commit)
        if listed and path not in listed:
            continue
        for step in _steps(commit, [path]):
            found.append(step)
            path = _earlier_path(commit, step)
    return found[::-1]


def removals(repository: Repository) -> list[Step]:
    """Return the step that removed each path that is gone from HEAD, newest first."""
    at_head = repository.head_files()
    seen: set[str] = set()
    last_steps = []
    for commit in _commits(repository):
        touched = _touched_paths(commit)
        gone = [path for path in touched if path not in seen and at_head.revision(path) == NEW]
        if gone:
            last_steps += _steps(commit, gone)
        seen.update(touched)
    return [step for step in last_steps if step.after == NEW]


def steps_of(repository: Repository, commit: str) -> list[Step]:
    """Return everything that one commit changed, or nothing if there is no such commit."""
    found = _find_commit(repository, commit)
    return _steps(found, _touched_paths(found)) if found else []


def steps_by_commit(repository: Repository) -> Iterator[list[Step]]:
    """Yield everything that each commit changed, newest first."""
    for commit in _commits(repository):
        yield _steps(commit, _touched_paths(commit))


def commits_since(repository: Repository, commit: str | None) -> Iterator[tuple[Message, list[str]]]:
    """Yield the message and the paths of each commit that `commit` does not include, newest first."""
    for later in _commits(repository, after=commit):
        yield commit_message.parse(later.message), _touched_paths(later)


def last_changes(repository: Repository, since: float) -> dict[str, int]:
    """Return when each path was last changed, for those that were changed after `since`."""
    times: dict[str, int] = {}
    for commit in _commits(repository):
        if commit.commit_time < since:
            break
        for path in _touched_paths(commit):
            times.setdefault(path, commit.commit_time)
    return times


def revision_at(repository: Repository, commit: str, path: str) -> str:
    """Return a file's revision in a commit, or `new` if there is no such file or commit."""
    found = _find_commit(repository, commit)
    return TreeReader(found.tree).revision(path) if found else NEW


def _find_commit(repository: Repository, name: str) -> pygit2.Commit | None:
    try:
        return repository.git.revparse_single(name).peel(pygit2.Commit)
    except (KeyError, ValueError, pygit2.GitError):
        return None


def _commits(repository: Repository, after: str | None = None) -> Iterator[pygit2.Commit]:
    """Yield HEAD's commits, newest first, without those that the commit `after` includes."""
    head = repository.head()
    if head is None:
        return
    walker = repository.git.walk(head.id, SortMode.TOPOLOGICAL | SortMode.TIME)
    if after and after in repository.git:
        walker.hide(after)
    yield from walker


def _listed_paths(commit: pygit2.Commit) -> list[str]:
    """Return the paths that one of our own commits lists, which spares comparing two large trees."""
    if (commit.committer.name, commit.committer.email) != COMMITTER:
        return []
    return commit_message.listed_paths(commit.message)


def _touched_paths(commit: pygit2.Commit) -> list[str]:
    """Return the paths that a commit lists, or else those in which it differs from its first parent."""
    if listed := _listed_paths(commit):
        return listed
    diff = commit.tree.diff_to_tree(commit.parents[0].tree) if commit.parents else commit.tree.diff_to_tree()
    return [delta.new_file.raw_path.decode(errors="replace") for delta in diff.deltas]


def _steps(commit: pygit2.Commit, paths: list[str]) -> list[Step]:
    """Return what a commit did to these paths. A merge that takes one parent's version does nothing."""
    tree = TreeReader(commit.tree)
    parents = [TreeReader(parent.tree) for parent in commit.parents] or [TreeReader(None)]
    message = commit_message.parse(commit.message)
    steps = []
    for path in paths:
        revision = tree.revision(path)
        earlier = [parent.revision(path) for parent in parents]
        if revision not in earlier:
            step = Step(
                path=path,
                before=earlier[0],
                after=revision,
                commit=str(commit.id),
                time=commit.author.time,
                author=commit.author.name,
                message=message,
            )
            steps.append(step)
    return steps


def _earlier_path(commit: pygit2.Commit, step: Step) -> str:
    """Return the path that a file had before a step. It was moved if the commit removed the same bytes."""
    if step.before == NEW:
        for other in _steps(commit, _touched_paths(commit)):
            if other.before == step.after and other.after == NEW:
                return other.path
    return step.path
