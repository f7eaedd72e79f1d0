"""Files that are in the branch and were not written to this disk.

Git's index marks them as `skip-worktree`, so that neither we nor `git commit -a` take them for deleted.
"""

from collections.abc import Mapping
from pathlib import Path

from vault_tools.vault import disk
from vault_tools.vault.git import committing, failures, index_format, program
from vault_tools.vault.git.merge_commits import File
from vault_tools.vault.git.repository import Repository

# Git writes this version of the index unless an entry needs a mark, so most need not be parsed.
_UNMARKED_INDEX = b"DIRC\0\0\0\2"


def stage(repository: Repository, work_folder: Path, files: Mapping[str, File]) -> None:
    """Put these files into Git's index together with their mark. The caller holds the index lock."""
    if not files:
        return
    index = repository.folder / "index"
    copy = committing.copy_index(index, work_folder)
    entries = "".join(f"{file.mode:o} {file.revision}\t{path}\0" for path, file in files.items())
    _run(repository, "update-index", "-z", "--index-info", index=copy, stdin=entries)
    names = "".join(f"{path}\0" for path in files)
    _run(repository, "update-index", "-z", "--skip-worktree", "--stdin", index=copy, stdin=names)
    disk.replace(index, copy.read_bytes())
    copy.unlink()


def paths(repository: Repository) -> set[str]:
    """Return the paths that have the mark. It runs no program, since reads ask too."""
    try:
        index = (repository.folder / "index").read_bytes()
    except FileNotFoundError:
        return set()
    if index.startswith(_UNMARKED_INDEX):
        return set()
    with repository.explained():
        # libgit2 names the fault of a damaged index.
        repository.git.index.read()
    return index_format.find_skip_worktree(index)


def _run(repository: Repository, *arguments: str, index: Path, stdin: str) -> None:
    done = program.run(repository.root, *arguments, index=index, stdin=stdin)
    if done.returncode:
        raise failures.explain(repository.root, done.stderr.strip())
