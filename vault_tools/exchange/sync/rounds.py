"""One sync: fetch, catch up with erasures, merge, push, and all of it again if the remote has moved."""

import random
import time
from typing import TYPE_CHECKING, NamedTuple

from vault_tools.erasure.inventory import Inventory
from vault_tools.erasure.rewritten_commits import Pair, Sides
from vault_tools.errors import StaleError, VaultError
from vault_tools.exchange.sync import merge
from vault_tools.exchange.sync.report import Erasure, Report
from vault_tools.text.progress import Progress
from vault_tools.vault.git import purging, references
from vault_tools.vault.git.merge_commits import ABSENT
from vault_tools.vault.git.remote import Branch, Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Writer

if TYPE_CHECKING:
    from vault_tools.erasure.selection import Selection

_ATTEMPTS = 8
# Before each further attempt it waits up to this much longer, at random, so two clones stop colliding.
_BACKOFF_SECONDS = 0.1


class Consent(NamedTuple):
    """What the person allows: erasing on the remote, and erasing here, perhaps only the `plan` shown."""

    rewrite_remote: bool = False
    yes: bool = False
    plan: str | None = None
    # The paths of new work that following an erasure must leave alone.
    keep: tuple[str, ...] = ()


class _Received(NamedTuple):
    """A merged branch: where the remote has it, and whether an erasure has rewritten that history.

    `unmerged` are the other branches that have commits which it lacks.
    """

    tip: str | None
    is_rewritten: bool
    unmerged: list[Branch]


class Sync:
    """One sync, which fills in `report`. The write lock is free while the network is used."""

    def __init__(
        self, vault: Vault, writer: Writer, consent: Consent, progress: Progress, report: Report
    ) -> None:
        self._vault = vault
        self._writer = writer
        self._consent = consent
        self._progress = progress
        self._report = report

    def run(self) -> None:
        """Exchange commits with the remote, or stop where that needs more consent."""
        if self._open_remote().must_be_rewritten and not self._consent.rewrite_remote:
            # Even a fetch would put the erased text back on this disk.
            self._report.wait_for_consent(rewrite_remote=True, yes=False)
            return
        for attempt in range(_ATTEMPTS):
            time.sleep(random.uniform(0, _BACKOFF_SECONDS * attempt))
            if self._try_round():
                return
        message = f"The remote changed during each of {_ATTEMPTS} attempts to push."
        raise VaultError("remote_failed", message, "Everything is committed here. Run `memory sync` again.")

    def _try_round(self) -> bool:
        """Fetch and merge each of the vault's branches on the remote, and push. Return False if one moved."""
        report = self._report
        self._progress("Fetching", 0, 0)
        shared, *others = self._open_remote().branches()
        received = self._receive(shared, others)
        if received is None:
            return True
        rewritten = received.is_rewritten
        tips = {branch.name: branch.tip for branch in others}
        for branch in received.unmerged:
            joined = self._receive(branch, [])
            if joined is None:
                return True
            tips[branch.name] = joined.tip
            rewritten |= joined.is_rewritten
        with self._writer.locked() as repository:
            remote = Remote(repository)
            head = repository.head_id()
            unsynced = remote.unsynced()
        self._progress("Pushing", 0, 0)
        replaced = received.tip if received.is_rewritten else None
        if head != received.tip and not remote.push(shared.name, head, replaced):
            return False
        if not all(tip == head or remote.push(name, head, tip) for name, tip in tips.items()):
            return False
        remote.note_synced(head)
        report.sent = unsynced
        names = [shared.name, *tips]
        if names != [remote.own_branch]:
            report.branches = names
        if rewritten:
            report.rewrote_remote = True
            report.not_rewritten = remote.other_references(names)
        return True

    def _receive(self, branch: Branch, others: list[Branch]) -> _Received | None:
        """Fetch and merge one branch. Return None if that needs more consent."""
        if branch.tip is None:
            return _Received(tip=None, is_rewritten=False, unmerged=others)
        fetched = self._open_remote().fetch(branch.name)
        with self._writer.locked() as repository:
            remote = Remote(repository)
            unmerged = [other for other in others if not remote.includes(fetched, other.tip)]
            self._catch_up_with_erasures(repository, fetched)
            if self._report.is_waiting:
                return None
            # An erasure has rewritten the fetched commits too, so this may differ from `fetched`.
            incoming = remote.incoming
            if incoming:
                self._merge(repository, incoming)
                remote.note_shared(incoming)
        return _Received(tip=fetched, is_rewritten=incoming != fetched, unmerged=unmerged)

    def _merge(self, repository: Repository, incoming: str) -> None:
        report = self._report
        outcome = merge.merge(self._vault, repository, incoming)
        for path, file in outcome.written.items():
            if file == ABSENT:
                report.removed.append(path)
            elif path not in outcome.both_changed.values():
                report.arrived.append(path)
        report.both_changed |= outcome.both_changed
        report.refused += outcome.refused
        report.still_tracked += [path for path, file in outcome.unwritten.items() if file != ABSENT]

    def _catch_up_with_erasures(self, repository: Repository, fetched: str) -> None:
        """Make both histories lose the same before any merge, or else report which consent that needs."""
        sides = Sides(repository, fetched)
        pairs = sides.pairs()
        if pairs or sides.has_erased_entry():
            self._replay_erasures(repository, fetched, sides, pairs)

    def _replay_erasures(self, repository: Repository, fetched: str, sides: Sides, pairs: list[Pair]) -> None:
        from vault_tools.erasure import other_clones, planner, saga

        references.require_reachable(repository)
        inventory = Inventory(self._vault, repository, self._progress)
        consent = self._consent
        try:
            replay = other_clones.replay(inventory, sides, pairs, consent.keep)
        except VaultError:
            _drop_fetched(repository, may_have_erased_text=True)
            raise
        shown = _describe_erasure(replay.selection, consent)
        self._report.erasure = shown

        if replay.needs_yes and consent.plan not in (None, shown.plan):
            _drop_fetched(repository, may_have_erased_text=replay.changes_remote)
            hint = "Nothing was erased. Run `memory sync` to see it again."
            raise StaleError("The erasure is not the one that was shown.", hint, shown.plan)
        lacks_rewrite = replay.changes_remote and not consent.rewrite_remote
        lacks_yes = replay.needs_yes and not consent.yes
        if lacks_rewrite or lacks_yes:
            _drop_fetched(repository, may_have_erased_text=replay.changes_remote)
            self._report.wait_for_consent(rewrite_remote=replay.changes_remote, yes=replay.needs_yes)
            return

        if replay.changes_remote:
            Remote(repository).note_erasure([fetched])
        plan = planner.make_plan(replay.selection, ours=False)
        saga.start(self._vault, self._writer, plan, self._progress, approval="with --yes")
        shown.done = True

    def _open_remote(self) -> Remote:
        return Remote(Repository(self._vault.root))


def _describe_erasure(selection: "Selection", consent: Consent) -> Erasure:
    from vault_tools.erasure import preview

    details = preview.describe_targets(selection)
    return Erasure(
        targets=list(details),
        details=details,
        also=preview.describe_others(selection),
        plan=selection.digest(),
        related=sorted(selection.spared.keys() - details.keys()),
        kept=list(consent.keep),
    )


def _drop_fetched(repository: Repository, may_have_erased_text: bool) -> None:
    """Drop the fetched commits. Text that was erased here must not stay on this disk either."""
    Remote(repository).drop_incoming()
    if may_have_erased_text:
        purging.purge(repository)
