"""Pairs each commit with the one that an erasure made of it, in another clone or on the remote.

An erasure keeps every commit's parents, author and dates. Together they are the commit's shape, which
identifies it on both sides, so a tombstone need not name any commit.
"""

from collections import defaultdict
from typing import NamedTuple

from vault_tools.erasure import receipts, tombstones
from vault_tools.erasure.contents import id_in
from vault_tools.erasure.criteria import BLANK, ERASED_NAME
from vault_tools.vault.git import merge_commits
from vault_tools.vault.git.objects import Commit, Objects
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.git.rewriting import RECEIPT_KEY
from vault_tools.vault.revisions import NEW


class Pair(NamedTuple):
    """One commit before and after an erasure. If it is `mutual`, each side has had an erasure of its own."""

    old: Commit
    new: Commit
    mutual: bool = False


class Sides:
    """This clone's history and the remote's.

    `ours` and `theirs` have their commits by id, and are empty if neither side has ever had an erasure.
    `erased_ids` are the entries that the tombstones of either side list.
    """

    def __init__(self, repository: Repository, their_tip: str) -> None:
        self._repository = repository
        self._objects = Objects(repository)
        self._remote = Remote(repository)
        self._our_tip = repository.head_id()
        self._their_tip = their_tip
        self._our_tombstones = self._tombstones_at(self._our_tip)
        self._their_tombstones = self._tombstones_at(their_tip)
        self.ours: dict[str, Commit] = {}
        self.theirs: dict[str, Commit] = {}
        if self._our_tombstones or self._their_tombstones:
            self.ours = {commit.id: commit for commit in self._objects.history([self._our_tip])}
            self.theirs = {commit.id: commit for commit in self._objects.history([their_tip])}
        self.erased_ids: set[str] = set()
        for revision in (self._our_tombstones | self._their_tombstones).values():
            self.erased_ids |= tombstones.listed(self._objects.read(revision), "entries")

    def pairs(self) -> list[Pair]:
        """Return each commit that one side has rewritten and the other has not, with what was made of it."""
        if not self.ours:
            return []
        last_shared = self._remote.known()
        same_shape = self._group_by_shape([self._our_tip, self._their_tip, *last_shared])
        pairs: dict[tuple[str, str], Pair] = {}
        is_located = False
        for base in map(self._objects.commit, last_shared):
            on_remote = [commit for commit in same_shape[base.id] if self._may_stand_for(base, commit)]
            if on_remote:
                is_located = True
                if base.id not in self.theirs:
                    pairs |= self._pair_ancestors(base, self._choose_likeliest(base, on_remote))
        if not pairs and (self._was_merged_by_hand() or not is_located):
            return self._pair_by_content(same_shape)
        return list(pairs.values())

    def has_erased_entry(self) -> bool:
        """Return whether an erased entry is in a commit that only one side has."""
        if not self.erased_ids:
            return False
        for commit in (self.ours | self.theirs).values():
            if commit.id in self.ours and commit.id in self.theirs:
                continue
            if any(self._entry_id(delta.after) in self.erased_ids for delta in self._objects.changes(commit)):
                return True
        return False

    def _group_by_shape(self, tips: list[str]) -> dict[str, list[Commit]]:
        """Return, by the id of each commit below these tips, all the commits that have its shape."""
        shapes: dict[str, int] = {}
        groups: dict[int, list[Commit]] = defaultdict(list)
        for commit in self._objects.history(tips):
            shapes[commit.id] = hash((commit.stamp, *(shapes[parent] for parent in commit.parents)))
            groups[shapes[commit.id]].append(commit)
        return {commit_id: groups[shape] for commit_id, shape in shapes.items()}

    def _may_stand_for(self, base: Commit, other: Commit) -> bool:
        """Return whether `other`, which has the shape of `base`, could be the remote's form of it.

        The remote's branch may never have had `base`, and only another clone's commit of the same second.
        """
        if other.id not in self.theirs:
            return False
        has_own_erasure = not self._their_tombstones.keys() <= self._our_tombstones.keys()
        if other.id == base.id or has_own_erasure or self._remote.may_have_been(other.id):
            return True
        return self._could_be_pair(other, base)

    def _choose_likeliest(self, base: Commit, on_remote: list[Commit]) -> Commit:
        """Return which of the remote's commits of the same shape is `base`.

        Two clones can commit in the same second, on the same parent, under the same name.
        """

        def rank(other: Commit) -> tuple[bool, bool, int]:
            fits = self._could_be_pair(base, other)
            differences = sum(1 for _ in self._objects.differ.between(base.tree, other.tree))
            return not self._remote.may_have_been(other.id), not fits, differences

        return min(on_remote, key=rank)

    def _pair_ancestors(self, our_base: Commit, their_base: Commit) -> dict[tuple[str, str], Pair]:
        """Pair two commits, and their parents in turn, down to where the histories are one."""
        we_erased = self._remote.must_be_rewritten
        here = self._our_tombstones.keys()
        there = self._their_tombstones.keys()
        is_remote_behind = there < here or (there == here and we_erased)
        pairs = {}
        waiting = [(our_base.id, their_base.id)]
        while waiting:
            our_id, their_id = waiting.pop()
            if our_id == their_id or (our_id, their_id) in pairs:
                continue
            ours = self._objects.commit(our_id)
            theirs = self._objects.commit(their_id)
            if is_remote_behind:
                pairs[our_id, their_id] = Pair(old=theirs, new=ours)
            else:
                pairs[our_id, their_id] = Pair(old=ours, new=theirs, mutual=we_erased)
            waiting += zip(ours.parents, theirs.parents, strict=True)
        return pairs

    def _was_merged_by_hand(self) -> bool:
        """Return whether a plain `git pull` has joined the histories from before and after an erasure."""
        for commit in (self.ours | self.theirs).values():
            if len(commit.parents) > 1 and not commit.is_ours:
                first, second, *_ = commit.parents
                if self._tombstones_at(first) != self._tombstones_at(second):
                    return True
        return False

    def _pair_by_content(self, same_shape: dict[str, list[Commit]]) -> list[Pair]:
        """Pair each commit below an erasure with any of its shape that it could have been made of."""
        commits = (self.ours | self.theirs).values()
        erasures = [commit.id for commit in commits if receipts.is_receipt_commit(commit)]
        pairs: dict[tuple[str, str], Pair] = {}
        for new in self._objects.history(erasures):
            for old in same_shape[new.id]:
                if old == new or (new.id, old.id) in pairs:
                    continue
                # Parents come first, and a pair's parents are a pair or one commit.
                parents = zip(old.parents, new.parents, strict=True)
                is_continued = all(one == other or (one, other) in pairs for one, other in parents)
                if is_continued and self._could_be_rewrite(old, new):
                    pairs[old.id, new.id] = Pair(old=old, new=new)
        return list(pairs.values())

    def _could_be_pair(self, one: Commit, other: Commit) -> bool:
        """Return whether an erasure could have made either commit of the other."""
        return self._could_be_rewrite(one, other) or self._could_be_rewrite(other, one)

    def _could_be_rewrite(self, old: Commit, new: Commit) -> bool:
        """Return whether an erasure could have made `new` of `old`, judged by what `old` itself changed."""
        has_same_message = new.message in (old.message, RECEIPT_KEY.sub("", old.message))
        if not has_same_message and ERASED_NAME not in new.message:
            return False
        old_changes = {delta.path: delta.after for delta in self._objects.changes(old)}
        new_changes = {delta.path: delta.after for delta in self._objects.changes(new)}
        if any(path not in old_changes and ERASED_NAME not in path for path in new_changes):
            return False
        if BLANK not in new.message:
            return True
        lost = {
            self._entry_id(after) for path, after in old_changes.items() if new_changes.get(path, NEW) == NEW
        }
        surviving = {self._entry_id(revision) for revision in self._objects.files(new.id).values()}
        return lost <= {None, *self.erased_ids, *surviving}

    def _entry_id(self, revision: str) -> str | None:
        return None if revision == NEW else id_in(self._objects.read(revision))

    def _tombstones_at(self, commit_id: str) -> dict[str, str]:
        """Return the revision of each tombstone in a commit, by name."""
        return merge_commits.folder_at(self._repository, commit_id, tombstones.FOLDER)
