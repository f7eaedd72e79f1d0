"""One sync: fetch, catch up with erasures, merge, push, and all of it again if the remote has moved."""

import random
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from vault_tools.erasure.inventory import Inventory, Progress
from vault_tools.erasure.rewritten_commits import Sides
from vault_tools.errors import StaleError, VaultError
from vault_tools.exchange.sync import merge
from vault_tools.vault.git import purging, references
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.hand_edits import Held
from vault_tools.vault.revisions import NEW
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Writer

ATTEMPTS = 8


class Consent(NamedTuple):
    rewrite_remote: bool = False
    yes: bool = False
    plan: str | None = None


@dataclass
class Erasure:
    """What following an erasure takes here. `plan` pins it for `--yes`."""

    targets: list[str]
    details: dict[str, str]
    also: list[str]
    plan: str
    done: bool = False


@dataclass
class Report:
    """`both_changed` says, by path, where the other version is. `waits_for` names the flags still needed."""

    workspace: str
    committed: list[str] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)
    arrived: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    both_changed: dict[str, str] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)
    sent: int = 0
    rewrote_remote: bool = False
    not_rewritten: list[str] = field(default_factory=list)
    erasure: Erasure | None = None
    waits_for: list[str] = field(default_factory=list)
    problem: str | None = None


class Sync:
    """The write lock is not held while the network is used, so agents go on writing."""

    def __init__(self, vault: Vault, writer: Writer, consent: Consent, progress: Progress) -> None:
        self._vault, self._writer, self._consent, self._progress = vault, writer, consent, progress

    def run(self, report: Report) -> None:
        if self._remote().must_be_rewritten and not self._consent.rewrite_remote:
            # Even a fetch would put the erased text back on this disk.
            report.waits_for = ["--rewrite-remote"]
            return
        for attempt in range(ATTEMPTS):
            time.sleep(random.uniform(0, 0.1 * attempt))
            if self._round(report):
                return
        message = f"The remote changed during each of {ATTEMPTS} attempts to push."
        raise VaultError("remote_failed", message, "Everything is committed here. Run `memory sync` again.")

    def _round(self, report: Report) -> bool:
        self._progress("Fetching", 0, 0)
        fetched = self._remote().fetch()
        with self._writer.locked() as repository:
            remote = Remote(repository)
            if fetched and not self._follow_erasures(repository, fetched, report):
                return True
            if theirs := remote.incoming:
                revisions, kept, refused = merge.merge(self._vault, repository, theirs)
                report.arrived += [p for p, r in revisions.items() if r != NEW and p not in kept.values()]
                report.removed += [path for path, revision in revisions.items() if revision == NEW]
                report.both_changed |= kept
                report.refused += refused
                remote.note_shared(theirs)
            head, replaced = repository.head_id(), fetched if theirs != fetched else None
            sent = remote.unsynced()
        self._progress("Pushing", 0, 0)
        if head != fetched and not remote.push(head, replaced):
            return False
        remote.note_synced(head)
        report.sent, report.rewrote_remote = sent, bool(replaced)
        report.not_rewritten = remote.other_references() if replaced else []
        return True

    def _follow_erasures(self, repository: Repository, fetched: str, report: Report) -> bool:
        """Before any merge, both histories lose the same. False if that has to wait for a flag."""
        sides, consent, remote = Sides(repository, fetched), self._consent, Remote(repository)
        if not (pairs := sides.pairs()) and not sides.returned():
            return True
        from vault_tools.erasure import other_clones, saga

        references.require_reachable(repository)
        inventory = Inventory(self._vault, repository, self._progress)
        draft, changes_remote, needs_a_yes = other_clones.follow(inventory, sides, pairs)
        targets = draft.targets()
        report.erasure = shown = Erasure(list(targets), targets, draft.others(), draft.digest)
        is_stale = needs_a_yes and consent.plan not in (None, shown.plan)
        report.waits_for = ["--rewrite-remote"] * (changes_remote and not consent.rewrite_remote)
        report.waits_for += ["--yes"] * (needs_a_yes and not consent.yes)
        if report.waits_for or is_stale:
            remote.drop_incoming()
            if changes_remote:
                purging.purge(repository)
            if is_stale:
                hint = "Nothing was erased. Run `memory sync` to see it again."
                raise StaleError("The erasure is not the one that was shown.", hint, shown.plan)
            report.waits_for = ["--rewrite-remote"] * changes_remote + ["--yes"] * needs_a_yes
            return False
        if changes_remote:
            remote.note_erasure([fetched])
        plan = draft.plan()
        plan.ours = False
        saga.start(self._vault, self._writer, plan, self._progress, "with --yes")
        shown.done = True
        return True

    def _remote(self) -> Remote:
        return Remote(Repository(self._vault.root))
