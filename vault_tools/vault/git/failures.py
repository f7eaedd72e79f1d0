"""Turns what libgit2 says into errors that name the way out."""

import os
import sys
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
    if "not owned by current user" in reason:
        return other_owner_error(root)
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


def has_other_owner(root: Path) -> bool:
    """Return whether the folder belongs to another user. On Windows only libgit2 can tell."""
    return sys.platform != "win32" and os.path.exists(root) and root.stat().st_uid != os.geteuid()


def other_owner_error(root: Path) -> WriteError:
    """Return the error for a vault that Git does not trust, or that may not be written, for its owner."""
    import shlex

    trust = shlex.join(["git", "config", "--global", "--add", "safe.directory", str(root)])
    hint = (
        f'If it is yours, take it back: `sudo chown -R "$USER" {shlex.quote(str(root))}`. '
        f"If it is shared on purpose, get the right to write to it, and run `{trust}`."
    )
    return WriteError("git_failed", f"The vault at {root} belongs to another user.", hint)


def command_line(root: Path, arguments: str) -> str:
    """Return a `git` command for the repository at `root`, as a person would type it."""
    import shlex

    return f"git -C {shlex.quote(str(root))} {arguments}"
