"""The vault's one remote: fetching, pushing, and what it held at the last sync."""

import json
import time

import pygit2

from vault_tools.errors import VaultError
from vault_tools.vault import disk
from vault_tools.vault.git import program
from vault_tools.vault.git.repository import Repository

NAME = "origin"
INCOMING = "refs/agent-memory/incoming"

_NO_UPKEEP = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
_MOVED = ("fetch first", "non-fast-forward", "stale info", "cannot lock ref", "failed to update ref")


class Remote:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._branch = "refs/heads/main" if self._git.head_is_detached else repository.branch
        name = self._branch.removeprefix("refs/heads/")
        # The person's own `git fetch` moves the tracking reference; only sync moves the private one.
        self.markers = (f"refs/agent-memory/synced/{name}", f"refs/remotes/{NAME}/{name}")
        self.record = repository.folder / "agent-memory" / "synced.json"
        self._outdated = self.record.with_name("remote-holds-erased-text")

    @property
    def _git(self) -> pygit2.Repository:
        """An erasure opens the repository anew."""
        return self._repository.git

    @property
    def url(self) -> str | None:
        key = f"remote.{NAME}.url"
        return str(self._git.config[key]) if key in self._git.config else None

    def set_url(self, url: str) -> None:
        """What was known of another remote says nothing about this one."""
        if self.url == url:
            return
        if self.url is None:
            self._git.remotes.create(NAME, url)
            return
        self._git.remotes.set_url(NAME, url)
        for name in self.markers:
            self._drop(name)
        for file in (self.record, self._outdated):
            file.unlink(missing_ok=True)

    def known(self) -> list[str]:
        """Commits that the remote has had, as an erasure here may since have rewritten them."""
        return list(dict.fromkeys(filter(None, map(self._target, self.markers))))

    def unsynced(self) -> int:
        if not (head := self._repository.head()):
            return 0
        walker = self._git.walk(head.id)
        for commit in self.known():
            walker.hide(commit)
        return sum(1 for _ in walker)

    @property
    def must_be_rewritten(self) -> bool:
        return self._outdated.exists()

    def note_erasure(self, commits: list[str]) -> None:
        """A few digits of each old id tell look-alikes apart, and are too few to confirm a guessed text."""
        earlier = self._outdated.read_text().split() if self.must_be_rewritten else []
        disk.replace(self._outdated, " ".join([*earlier, *(commit[:3] for commit in commits)]).encode())

    def may_have_been(self, commit: str) -> bool:
        return self.must_be_rewritten and commit[:3] in self._outdated.read_text().split()

    def fetch(self) -> str | None:
        """The remote's newest commit, kept under INCOMING; None if it has no such branch yet."""
        self.drop_incoming()
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
        problem = self._run("fetch", *options, NAME, f"+{self._branch}:{INCOMING}")
        if problem and self._branch in self.references():
            raise self._failed("fetch", problem)
        return self.incoming

    @property
    def incoming(self) -> str | None:
        return self._target(INCOMING)

    def drop_incoming(self) -> None:
        self._drop(INCOMING)

    def references(self) -> dict[str, str]:
        done = program.run(self._repository.root, "ls-remote", "--refs", NAME)
        if done.returncode:
            raise self._failed("fetch", done.stderr)
        return {name: commit for commit, name in map(str.split, done.stdout.splitlines())}

    def other_references(self) -> list[str]:
        return sorted(self.references().keys() - {self._branch})

    def push(self, commit: str, replacing: str | None = None) -> bool:
        """False if the remote has moved. It is overwritten only while it is still at `replacing`."""
        lease = [f"--force-with-lease={self._branch}:{replacing}"] if replacing else []
        options = ("--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", *lease)
        problem = self._run("push", *options, NAME, f"{commit}:{self._branch}")
        if problem and not any(sign in problem for sign in _MOVED):
            raise self._failed("push", problem)
        return not problem

    def note_shared(self, commit: str) -> None:
        for name in self.markers:
            self._git.references.create(name, pygit2.Oid(hex=commit), force=True)

    def note_synced(self, commit: str) -> None:
        self.note_shared(commit)
        self.drop_incoming()
        disk.replace(self.record, json.dumps({"time": time.time()}).encode(), by_file=True)
        self._outdated.unlink(missing_ok=True)

    def _target(self, name: str) -> str | None:
        reference = self._git.references.get(name)
        return None if reference is None else str(reference.resolve().target)

    def _drop(self, name: str) -> None:
        if self._target(name):
            self._git.references.delete(name)

    def _run(self, *arguments: str) -> str:
        done = program.run(self._repository.root, *_NO_UPKEEP, *arguments)
        return f"{done.stdout}\n{done.stderr}" if done.returncode else ""

    def _failed(self, action: str, said: str) -> VaultError:
        lines = [line.strip() for line in said.splitlines() if line.strip() and not line.startswith("hint:")]
        hint = (
            "Everything here is committed and safe. Check the network, your credentials and that the branch "
            "is not protected; `memory sync --remote URL` changes the address."
        )
        return VaultError("remote_failed", f"Git could not {action}: {' '.join(lines)[:600]}", hint)
