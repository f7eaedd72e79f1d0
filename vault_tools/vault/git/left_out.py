"""Files that are in the branch and were not written to this disk.

Git's index marks them as `skip-worktree`, so that neither we nor `git commit -a` take them for deleted.
"""

from collections.abc import Mapping
from pathlib import Path

from vault_tools.vault import disk
from vault_tools.vault.git import committing, failures, program
from vault_tools.vault.git.merge_commits import File
from vault_tools.vault.git.repository import Repository

# Git writes this version of the index unless an entry needs a mark, so it spares most vaults a process.
_UNMARKED_INDEX = b"DIRC\0\0\0\2"
_MARKED = "S "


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
    """Return the paths that have the mark."""
    try:
        with open(repository.folder / "index", "rb") as index:
            if index.read(len(_UNMARKED_INDEX)) == _UNMARKED_INDEX:
                return set()
    except FileNotFoundError:
        return set()
    lines = _run(repository, "ls-files", "-t", "-z").split("\0")
    return {line.removeprefix(_MARKED) for line in lines if line.startswith(_MARKED)}


def _run(repository: Repository, *arguments: str, index: Path | None = None, stdin: str = "") -> str:
    done = program.run(repository.root, *arguments, index=index, stdin=stdin)
    if done.returncode:
        raise failures.explain(repository.root, done.stderr.strip())
    return done.stdout
