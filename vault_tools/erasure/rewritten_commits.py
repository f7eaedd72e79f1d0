"""Pairs each commit with the one that an erasure made of it, in another clone or on the remote.

An erasure keeps every commit's parents, author and dates, so these identify it on both sides and a
tombstone need not name any commit.
"""

from collections import defaultdict
from typing import NamedTuple

from vault_tools.erasure import receipts, tombstones
from vault_tools.erasure.criteria import BLANK
from vault_tools.erasure.inventory import id_in
from vault_tools.vault.git import merge_commits
from vault_tools.vault.git.objects import Commit, Objects
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.git.rewriting import RECEIPT_KEY
from vault_tools.vault.revisions import NEW


class Pair(NamedTuple):
    """`new` lost something that `old` has. If it is `mutual`, then `old` may have lost something else."""

    old: Commit
    new: Commit
    mutual: bool = False


class Sides:
    """This clone's history and the remote's."""

    def __init__(self, repository: Repository, theirs: str) -> None:
        self._repository, self._objects = repository, Objects(repository)
        self._head, self._tip = repository.head_id(), theirs
        self._stones = self._stones_at(self._head), self._stones_at(theirs)
        tips = ([self._head], [theirs]) if any(self._stones) else ([], [])
        self.ours, self.theirs = ({c.id: c for c in self._objects.history(tip)} for tip in tips)
        stones = map(self._objects.read, (self._stones[0] | self._stones[1]).values())
        self.ended = {its_id for stone in stones for its_id in tombstones.listed(stone, "entries")}

    def pairs(self) -> list[Pair]:
        if not self.ours:
            return []
        remote = Remote(self._repository)
        known, shapes = remote.known(), dict[str, int]()
        alike = defaultdict[int, list[Commit]](list)
        for commit in self._objects.history([self._head, self._tip, *known]):
            shapes[commit.id] = hash((commit.stamp, *(shapes[parent] for parent in commit.parents)))
            alike[shapes[commit.id]].append(commit)
        found, is_located = dict[tuple[str, str], Pair](), False
        for base in map(self._objects.commit, known):
            twins = [commit for commit in alike[shapes[base.id]] if commit.id in self.theirs]
            is_located = is_located or bool(twins)
            if twins and base.id not in self.theirs:
                found |= self._descend(base, self._likeliest(base, twins, remote), remote.must_be_rewritten)
        if not found and (self._was_merged_by_hand() or not is_located):
            records = [c.id for c in (self.ours | self.theirs).values() if receipts.is_record(c)]
            clean = self._objects.history(records)
            pairs = (Pair(old, new) for new in clean for old in alike[shapes[new.id]] if old != new)
            return self._unbroken([pair for pair in pairs if self._is_reduced(pair.old, pair.new)])
        return list(found.values())

    def returned(self) -> bool:
        """Whether an erased entry is in a commit that only one side has."""
        single = (
            c
            for side, other in ((self.ours, self.theirs), (self.theirs, self.ours))
            for c in side.values()
            if c.id not in other
        )
        versions = (delta.after for commit in single for delta in self._objects.changes(commit))
        return bool(self.ended) and any(self._id(revision) in self.ended for revision in versions)

    def _likeliest(self, base: Commit, twins: list[Commit], remote: Remote) -> Commit:
        """Two clones can commit in the same second, on the same parent, under the same name."""

        def doubt(twin: Commit) -> tuple[bool, bool, int]:
            fits = self._is_reduced(base, twin) or self._is_reduced(twin, base)
            differences = sum(1 for _ in self._objects.differ.between(base.tree, twin.tree))
            return not remote.may_have_been(twin.id), not fits, differences

        return min(twins, key=doubt)

    def _descend(self, mine: Commit, other: Commit, we_erased: bool) -> dict[tuple[str, str], Pair]:
        here, there = (stones.keys() for stones in self._stones)
        is_remote_old = there <= here and (we_erased or here != there)
        found, waiting = dict[tuple[str, str], Pair](), [(mine.id, other.id)]
        while waiting:
            ids = waiting.pop()
            if ids[0] != ids[1] and ids not in found:
                mine, other = map(self._objects.commit, ids)
                found[ids] = Pair(other, mine) if is_remote_old else Pair(mine, other, we_erased)
                waiting += zip(mine.parents, other.parents, strict=True)
        return found

    def _was_merged_by_hand(self) -> bool:
        """A plain `git pull` joins the history from before an erasure to the one from after it."""
        merges = (c for c in (self.ours | self.theirs).values() if c.parents[1:] and not c.is_ours)
        return any(self._stones_at(c.parents[0]) != self._stones_at(c.parents[1]) for c in merges)

    def _is_reduced(self, old: Commit, new: Commit) -> bool:
        """Whether an erasure could have made `new` of `old`, judged by what `old` itself changed."""
        if new.message not in (old.message, RECEIPT_KEY.sub("", old.message)) and "erased" not in new.message:
            return False
        mine, others = ({d.path: d.after for d in self._objects.changes(commit)} for commit in (old, new))
        if any(path not in mine and "erased" not in path for path in others):
            return False
        lost = (self._id(after) for path, after in mine.items() if others.get(path, NEW) == NEW != after)
        lasting = (
            {self._id(after) for after in self._objects.files(new.id).values()}
            if BLANK in new.message
            else ()
        )
        return all(
            its_id is None or its_id in self.ended or its_id in lasting or BLANK not in new.message
            for its_id in lost
        )

    def _unbroken(self, pairs: list[Pair]) -> list[Pair]:
        """Twins have twins for parents. The pairs come parents first."""
        kept: dict[tuple[str, str], Pair] = {}
        for pair in pairs:
            parents = zip(pair.old.parents, pair.new.parents, strict=True)
            if (
                all(ids[0] == ids[1] or ids in kept for ids in parents)
                and (pair.new.id, pair.old.id) not in kept
            ):
                kept[pair.old.id, pair.new.id] = pair
        return list(kept.values())

    def _id(self, revision: str) -> str | None:
        return None if revision == NEW else id_in(self._objects.read(revision))

    def _stones_at(self, commit: str) -> dict[str, str]:
        return merge_commits.folder_at(self._repository, commit, tombstones.FOLDER)
