"""Turns what libgit2 says into errors that name the way out."""

from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import WriteError


class _Unsupported(NamedTuple):
    """A feature of Git that libgit2 lacks: the sign of it in an error, and the arguments that undo it."""

    sign: str
    problem: str
    fix: str


_UNSUPPORTED = (
    _Unsupported("refstorage", "keeps its references in a reftable", "refs migrate --ref-format=files"),
    _Unsupported("'link'", "has a split index", "update-index --no-split-index"),
    _Unsupported("'sdir'", "has a sparse index", "sparse-checkout disable"),
)
_SIGNS_OF_DAMAGED_INDEX = ("invalid data in index", "corrupted index", "failed to read index")


def explain(root: Path, reason: str) -> WriteError:
    """Return the error to raise where libgit2 failed with `reason` in the repository at `root`."""
    if "object format" in reason or "objectformat" in reason:
        return WriteError(
            "git_failed",
            f"The repository at {root} uses SHA-256, which is not supported.",
            "Copy its files, without .git, to a new folder and use that as the vault.",
        )
    for feature in _UNSUPPORTED:
        if feature.sign in reason.lower():
            message = f"The repository at {root} {feature.problem}, which is not supported."
            return WriteError("git_failed", message, f"Run `{command_line(root, feature.fix)}`.")
    if any(sign in reason.lower() for sign in _SIGNS_OF_DAMAGED_INDEX):
        hint = f"Delete {root / '.git' / 'index'}, which holds only what was staged, and try again."
        return WriteError("git_failed", f"Git's index in {root} is damaged: {reason}.", hint)
    hint = f"Check that the disk has room and is writable, then run `{command_line(root, 'fsck')}`."
    return WriteError("git_failed", f"Git failed in {root}: {reason}.", hint)


def command_line(root: Path, arguments: str) -> str:
    """Return a `git` command for the repository at `root`, as a person would type it."""
    import shlex

    return f"git -C {shlex.quote(str(root))} {arguments}"
