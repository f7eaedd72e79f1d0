"""The vault's one remote: fetching, pushing, and what it held at the last sync."""

import json
import time
from collections.abc import Collection
from typing import NamedTuple

import pygit2

from vault_tools.errors import VaultError
from vault_tools.vault import disk
from vault_tools.vault.git import program
from vault_tools.vault.git.repository import Repository

NAME = "origin"
INCOMING = "refs/agent-memory/incoming"

_HEADS = "refs/heads/"
# Git has started a repository on either of these, by version and setting.
_USUAL_BRANCHES = ("main", "master")
_NO_OBJECT = "0" * 40
_NO_UPKEEP = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
# What `git push` says when the remote has commits that we have not fetched.
_SIGNS_OF_MOVED_REMOTE = (
    "fetch first",
    "non-fast-forward",
    "stale info",
    "cannot lock ref",
    "failed to update ref",
)
# So few digits of an erased commit's id tell look-alikes apart, and cannot confirm a guessed text.
_ERASED_ID_DIGITS = 3
_QUOTED_OUTPUT_CHARS = 600


class Branch(NamedTuple):
    """A branch of the remote. It has no `tip` if the first push has yet to create it."""

    name: str
    tip: str | None


class Remote:
    """The remote `origin`."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        name = "main" if self._git.head_is_detached else repository.branch.removeprefix(_HEADS)
        self.own_branch = name
        # The person's own `git fetch` moves the tracking reference; only sync moves the private one.
        self.markers = (f"refs/agent-memory/synced/{name}", f"refs/remotes/{NAME}/{name}")
        self.record = repository.folder / "agent-memory" / "synced.json"
        self._erased_ids = self.record.with_name("remote-holds-erased-text")

    @property
    def _git(self) -> pygit2.Repository:
        """The repository's present handle. It is not kept, since an erasure opens the repository anew."""
        return self._repository.git

    @property
    def url(self) -> str | None:
        """The remote's address, or None if the vault has no remote."""
        key = f"remote.{NAME}.url"
        return str(self._git.config[key]) if key in self._git.config else None

    def set_url(self, url: str) -> None:
        """Set the remote's address, and forget what was known of another remote."""
        if self.url == url:
            return
        if self.url is None:
            fetched = f"+refs/heads/*:refs/remotes/{NAME}/*"
            self._repository.configure({f"remote.{NAME}.url": url, f"remote.{NAME}.fetch": fetched})
            return
        self._repository.configure({f"remote.{NAME}.url": url})
        for name in self.markers:
            self._drop(name)
        for file in (self.record, self._erased_ids):
            disk.remove(file)

    def known(self) -> list[str]:
        """Return commits that the remote has had, as an erasure here may since have rewritten them."""
        commits = (self._target(name) for name in self.markers)
        return list(dict.fromkeys(commit for commit in commits if commit))

    def unsynced(self) -> int:
        """Return how many of our commits the remote is not known to have."""
        head = self._repository.head()
        if head is None:
            return 0
        walker = self._git.walk(head.id)
        for commit in self.known():
            walker.hide(commit)
        return sum(1 for _ in walker)

    @property
    def must_be_rewritten(self) -> bool:
        """Whether the remote still holds history that was erased here."""
        return self._erased_ids.exists()

    def note_erasure(self, commits: list[str]) -> None:
        """Record that an erasure has rewritten these commits, so the remote must be rewritten too."""
        prefixes = self._erased_prefixes() + [commit[:_ERASED_ID_DIGITS] for commit in commits]
        disk.replace(self._erased_ids, " ".join(prefixes).encode())

    def may_have_been(self, commit: str) -> bool:
        """Return whether `commit` may be one of those given to `note_erasure`."""
        return commit[:_ERASED_ID_DIGITS] in self._erased_prefixes()

    def branches(self) -> list[Branch]:
        """Ask the remote for the vault's branches. The first is the one on which all machines meet.

        That is its default branch, or else `main`, `master` or the first by name. The others have one of
        the usual names or our own, and are kept equal to it.
        """
        references = self._list_references()
        heads = {
            name.removeprefix(_HEADS): tip for name, tip in references.items() if name.startswith(_HEADS)
        }
        default = references.get("HEAD", "").removeprefix(_HEADS)
        preferred = (name for name in (default, *_USUAL_BRANCHES, *sorted(heads)) if name in heads)
        shared = next(preferred, self.own_branch)
        if self._is_beside(shared):
            return [Branch(self.own_branch, heads.get(self.own_branch))]
        others = (heads.keys() & {*_USUAL_BRANCHES, self.own_branch}) - {shared}
        return [Branch(name, heads.get(name)) for name in (shared, *sorted(others))]

    def unmerged_branches(self) -> list[str]:
        """Return the remote's other usual branches that had, at some fetch, commits which we lack."""
        head = self._repository.head_id()
        tips = {name: self._target(f"refs/remotes/{NAME}/{name}") for name in _USUAL_BRANCHES}
        return [
            name
            for name, tip in tips.items()
            if head and name != self.own_branch and not self._is_beside(name) and not self.includes(head, tip)
        ]

    def includes(self, commit: str, earlier: str | None) -> bool:
        """Return whether the history of `commit` has all that the history of `earlier` has."""
        if earlier is None or earlier == commit:
            return True
        return self._repository.has(earlier) and self._git.descendant_of(commit, earlier)

    def fetch(self, branch: str) -> str:
        """Fetch a branch's newest commit to INCOMING, and return it."""
        self.drop_incoming()
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
        problem = self._run("fetch", *options, NAME, f"+{_HEADS}{branch}:{INCOMING}")
        fetched = self.incoming
        if problem or fetched is None:
            raise self._error("fetch", problem)
        return fetched

    @property
    def incoming(self) -> str | None:
        """The commit that was fetched and is not yet merged, if there is one."""
        return self._target(INCOMING)

    def drop_incoming(self) -> None:
        """Forget what was fetched."""
        self._drop(INCOMING)

    def other_references(self, synced: Collection[str]) -> list[str]:
        """Ask the remote for its branches and tags other than the `synced` branches."""
        return sorted(self._list_references().keys() - {"HEAD", *(_HEADS + name for name in synced)})

    def push(self, branch: str, commit: str, replacing: str | None = None) -> bool:
        """Push `commit`, and return False if the remote has moved.

        The remote is overwritten only while it is still at `replacing`.
        """
        options = ["--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"]
        if replacing:
            options.append(f"--force-with-lease={_HEADS}{branch}:{replacing}")
        problem = self._run("push", *options, NAME, f"{commit}:{_HEADS}{branch}")
        if problem and not any(sign in problem for sign in _SIGNS_OF_MOVED_REMOTE):
            raise self._error("push", problem)
        return not problem

    def note_shared(self, commit: str) -> None:
        """Record that the remote has `commit`."""
        for name in self.markers:
            self._git.references.create(name, pygit2.Oid(hex=commit), force=True)

    def note_synced(self, commit: str) -> None:
        """Record that a sync has ended with both sides at `commit`."""
        self.note_shared(commit)
        self.drop_incoming()
        disk.replace(self.record, json.dumps({"time": time.time()}).encode(), by_file=True)
        disk.remove(self._erased_ids)

    def _is_beside(self, branch: str) -> bool:
        """Return whether the person has that branch here too, and has chosen to be on an unusual one."""
        is_unusual = self.own_branch not in (branch, *_USUAL_BRANCHES)
        return is_unusual and self._target(_HEADS + branch) is not None

    def _list_references(self) -> dict[str, str]:
        """Ask the remote for the commit of each reference, and for the name of the one that HEAD is."""
        done = program.run(self._repository.root, "ls-remote", "--symref", NAME)
        if done.returncode:
            raise self._error("fetch", done.stderr)
        found: dict[str, str] = {}
        for line in done.stdout.splitlines():
            target, _, name = line.partition("\t")
            if target == _NO_OBJECT:
                # Git cuts the name at a space, so it may be that of a sound branch.
                message = f"The remote has a broken reference, whose name starts with {name}."
                hint = "Run `git fsck` in the remote's repository, and move away the file that it names."
                raise VaultError("remote_failed", message, hint)
            if not name.endswith("^{}"):
                found.setdefault(name, target.removeprefix("ref: "))
        return found

    def _erased_prefixes(self) -> list[str]:
        if not self.must_be_rewritten:
            return []
        return self._erased_ids.read_text().split()

    def _target(self, name: str) -> str | None:
        reference = self._git.references.get(name)
        return None if reference is None else str(reference.resolve().target)

    def _drop(self, name: str) -> None:
        if self._target(name):
            self._git.references.delete(name)
            disk.sync_tree(self._repository.folder / "refs")

    def _run(self, *arguments: str) -> str:
        """Run Git, and return its output if it failed, or else an empty text."""
        done = program.run(self._repository.root, *_NO_UPKEEP, *arguments)
        return f"{done.stdout}\n{done.stderr}" if done.returncode else ""

    def _error(self, action: str, output: str) -> VaultError:
        lines = [
            line.strip() for line in output.splitlines() if line.strip() and not line.startswith("hint:")
        ]
        hint = (
            "Everything here is committed and safe. Check the network, your credentials and that the branch "
            "is not protected; `memory sync --remote URL` changes the address."
        )
        reason = " ".join(lines)[:_QUOTED_OUTPUT_CHARS]
        return VaultError("remote_failed", f"Git could not {action}: {reason}", hint)
