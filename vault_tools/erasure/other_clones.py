"""Works out, from the commits before and after it, an erasure that one side of a sync has not had yet."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from vault_tools.erasure import (
    blanking,
    cuts,
    nested_repositories,
    planner,
    quotations,
    repeated_edits,
    spellings,
    targets,
    topic_lines,
)
from vault_tools.erasure.contents import Content
from vault_tools.erasure.criteria import BLANK, Criteria, flatten
from vault_tools.erasure.inventory import Inventory, Version
from vault_tools.erasure.rewritten_commits import Pair, Sides
from vault_tools.erasure.selection import Selection
from vault_tools.erasure.text_diffs import blanked_strings
from vault_tools.errors import UsageError
from vault_tools.text.phrases import phrase
from vault_tools.vault.secrets.sealing import has_sealed_name

# Every turn of a chat has one of these lines, so losing one says nothing about the other turns.
_SPEAKERS = {"user", "assistant"}


class Replay(NamedTuple):
    """An erasure that is to be repeated.

    It `needs_yes` unless it only repeats, on commits that have just arrived, what was confirmed here.
    """

    selection: Selection
    changes_remote: bool
    needs_yes: bool


class _Loss(NamedTuple):
    """A taken version's own words, and what is left of its text."""

    version: Version
    content: Content
    before: str
    after: str


def replay(inventory: Inventory, sides: Sides, pairs: list[Pair], keep: Collection[str] = ()) -> Replay:
    """Select what either side has erased, and what the eraser would have taken from the newer work.

    The newer work at the paths in `keep` stays as it is.
    """
    selection = Selection(inventory, Criteria())
    for pair in pairs:
        repeated_edits.repeat_pair(selection, pair)
    if sides.erased_ids:
        for version in inventory.versions:
            if inventory.id_of(version) in sides.erased_ids:
                selection.remove(version)
    _give_reason(selection, "it was erased")
    selection.settled_commits = _settled_commits(selection, sides, pairs)
    kept = {version for commit in selection.settled_commits for version in inventory.written_by(commit)}
    kept |= _versions_to_keep(selection, keep)
    kept -= selection.taken.keys()

    losses = _find_losses(selection)
    _learn_criteria(selection, pairs, losses)
    _spare_what_was_kept(selection, losses, kept)
    _take_later_versions(selection, losses, kept)
    _take_sealed_candidates(selection, kept)
    _give_reason(selection, "it is an edit of what was erased")
    confirmed = {version.path for version in selection.taken}
    blanking.blank_strings(selection)
    _give_reason(selection, "it has a string that was erased")
    _take_copies(selection, losses, kept)
    _give_reason(selection, "it repeats what was erased")
    planner.take_consequences(selection)
    _give_reason(selection, "it is derived from what was erased, and quotes or names it")
    _list_quotations_that_stay(selection, kept)
    if error := nested_repositories.find_obstacle(selection):
        raise error

    return Replay(
        selection=selection,
        changes_remote=_changes_any(selection, sides.theirs),
        needs_yes=_needs_yes(selection, sides, confirmed),
    )


def _give_reason(selection: Selection, reason: str) -> None:
    """Give a reason to each path that is taken and has none yet."""
    for version in selection.taken:
        selection.reasons.setdefault(version.path, reason)


def _versions_to_keep(selection: Selection, paths: Collection[str]) -> set[Version]:
    """Return the versions at these paths. One that was itself erased is refused, since it would spread."""
    versions = {version for version in selection.inventory.versions if version.path in paths}
    for path in paths:
        if path in selection.reasons:
            hint = "Copy what you need of it to a place outside the vault first."
            raise UsageError(f"{path} was itself erased, so it cannot be kept.", hint)
        if not any(version.path == path for version in versions):
            raise UsageError(
                f"There is no {path} to keep.", phrase("Give {--spare} a path from the preview.")
            )
    return versions


def _settled_commits(selection: Selection, sides: Sides, pairs: list[Pair]) -> set[str]:
    """Return the commits that the erasure has seen: the pairs' histories, and a side that it leaves as is."""
    paired = [commit.id for pair in pairs for commit in (pair.old, pair.new)]
    settled = {commit.id for commit in selection.inventory.objects.history(paired)}
    for side in (sides.ours, sides.theirs):
        if not _changes_any(selection, side):
            settled.update(side)
    return settled


def _needs_yes(selection: Selection, sides: Sides, confirmed: set[str]) -> bool:
    """Return whether anything on this machine goes, or any path besides the `confirmed` ones."""
    if selection.records or _changes_any(selection, sides.ours):
        return True
    for version in selection.taken:
        is_unconfirmed = version.path not in confirmed and not version.path.startswith(cuts.USAGE_RECORDS)
        if is_unconfirmed or version in selection.inventory.on_disk:
            return True
    return False


def _changes_any(selection: Selection, commit_ids: Iterable[str]) -> bool:
    """Return whether the selection rewrites any of these commits."""
    rewrite = selection.rewrite()
    for commit_id in commit_ids:
        if commit_id in selection.messages:
            return True
        for delta in selection.inventory.changes[commit_id]:
            is_renamed = bool(selection.names) and rewrite.path(delta.path) != delta.path
            if is_renamed or Version(delta.path, delta.after) in selection.taken:
                return True
    return False


def _find_losses(selection: Selection) -> list[_Loss]:
    """Return what each taken version loses, but for those that are binary or cannot be opened here."""
    losses = []
    for version in selection.taken:
        content = selection.inventory.content_or_none(version)
        if content is None or not content.text:
            continue
        before = content.text
        if selection.is_removed(version) and content.document:
            before = quotations.own_words(content)
        losses.append(_Loss(version, content, before=before, after=selection.text_left(version)))
    return losses


def _learn_criteria(selection: Selection, pairs: list[Pair], losses: list[_Loss]) -> None:
    """Look for whatever was erased: the blanked strings, and the lines, ids and paths that went."""
    criteria = selection.criteria
    strings: list[str] = []
    for loss in losses:
        strings += blanked_strings(loss.before, loss.after)
    for pair in pairs:
        if pair.old.id in selection.messages:
            strings += blanked_strings(pair.old.message, pair.new.message)
    criteria.blanks = dict.fromkeys(strings, BLANK)
    spellings.learn_spellings(selection)
    quotes: set[str] = set()
    for version in selection.removed_versions():
        quotes |= quotations.quotes_from(selection, version)
    for loss in losses:
        quotes |= quotations.long_lines("\n".join(_lines_without_strings(criteria, loss.before)))
    criteria.add_quotes(quotes)


def _spare_what_was_kept(selection: Selection, losses: list[_Loss], kept: set[Version]) -> None:
    """Stop looking for anything that is still somewhere in the history that the erasure has seen."""
    inventory = selection.inventory
    criteria = selection.criteria
    rewrite = selection.rewrite()
    for loss in losses:
        criteria.spare(loss.after)
    for commit in inventory.commits:
        if commit.id in selection.settled_commits:
            criteria.spare(selection.messages.get(commit.id, commit.message))
    for version in selection.taken:
        if not selection.is_removed(version):
            criteria.spare(rewrite.path(version.path))
    for version in kept:
        if content := inventory.content_or_none(version):
            criteria.spare(f"{rewrite.path(content.path)}\n{content.readable}")


def _take_later_versions(selection: Selection, losses: list[_Loss], kept: set[Version]) -> None:
    """Take from each later version of an entry what the erasure took, so that no edit brings it back."""
    lost_lines = _lost_lines_by_path(selection.criteria, losses)
    done: set[Version] = set()
    for version in list(selection.taken):
        if version in done:
            continue
        entry = selection.inventory.entry_of(version)
        done.update(entry)
        seen = {one for one in entry if one in selection.taken or one in kept}
        is_gone = all(map(selection.is_removed, seen))
        for later in entry:
            if later in seen:
                continue
            if is_gone:
                selection.remove(later)
            else:
                _take_lines(selection, later, lost_lines.get(version.path, set()))


def _take_sealed_candidates(selection: Selection, kept: set[Version]) -> None:
    """Take what has the id of a sealed entry that goes. No tombstone lists an id that sealing made."""
    inventory = selection.inventory
    sealed = [version for version in selection.removed_versions() if has_sealed_name(version.path)]
    ids = set(filter(None, map(inventory.id_of, sealed)))
    if not ids:
        return
    for version in inventory.versions:
        if version not in kept and inventory.id_of(version) in ids:
            selection.remove(version)


def _take_copies(selection: Selection, losses: list[_Loss], kept: set[Version]) -> None:
    """Take from the newer work what repeats a line that had the topic, or a whole erased passage.

    The topic is not known here. Such a copy must have it, and a copy of any other line need not.
    """
    criteria = selection.criteria
    passages = [
        passage
        for loss in losses
        for passage in _lost_passages(criteria, loss)
        if any(map(criteria.has_quote, passage))
    ]
    passages += [{line} for line in topic_lines.look_up(selection) if criteria.has_quote(line)]

    def repeats_a_passage(text: str) -> bool:
        flat = flatten(text)
        return any(all(line in flat for line in passage) for passage in passages)

    for version, content in _quoting_versions(selection, kept):
        if cut := cuts.find_cut(content, repeats_a_passage):
            selection.apply_cut(version, cut)


def _lost_passages(criteria: Criteria, loss: _Loss) -> Iterator[set[str]]:
    """Yield the flattened lines of a removed file, or of each section, turn or paragraph that was cut out."""
    left = set(map(flatten, loss.after.splitlines()))
    pieces = [loss.before]
    if loss.after:
        pieces = cuts.texts_of_pieces(loss.content)
    for piece in pieces:
        lines = set(map(flatten, _lines_without_strings(criteria, cuts.without_labels(piece))))
        if lines - left - {""}:
            yield lines - _SPEAKERS - {""}


def _list_quotations_that_stay(selection: Selection, kept: set[Version]) -> None:
    for version, _ in _quoting_versions(selection, kept):
        selection.spared[version.path] = "it only shares a line with what was erased, or names it"


def _quoting_versions(selection: Selection, kept: set[Version]) -> Iterator[tuple[Version, Content]]:
    """Yield the newer work that is not taken, and has a line, id or path of what was erased."""
    for version in selection.inventory.versions:
        if version in kept or version in selection.taken or targets.is_erasure_record(version.path):
            continue
        content = selection.inventory.content_or_none(version)
        if content and selection.criteria.has_quote(content.readable):
            yield version, content


def _lost_lines_by_path(criteria: Criteria, losses: list[_Loss]) -> dict[str, set[str]]:
    """Return, flattened, the lines that were cut out of each file of which something is left."""
    lost: dict[str, set[str]] = {}
    for loss in losses:
        if loss.after:
            before = set(map(flatten, _lines_without_strings(criteria, loss.before)))
            after = set(map(flatten, loss.after.splitlines()))
            lost.setdefault(loss.version.path, set()).update(before - after - _SPEAKERS - {""})
    return lost


def _take_lines(selection: Selection, version: Version, lines: set[str]) -> None:
    content = selection.inventory.content_or_none(version)
    if content and (cut := cuts.find_cut(content, partial(_has_any_line, lines))):
        selection.apply_cut(version, cut)


def _has_any_line(lines: set[str], text: str) -> bool:
    return not lines.isdisjoint(map(flatten, text.splitlines()))


def _lines_without_strings(criteria: Criteria, text: str) -> list[str]:
    """Return the lines that have no blanked string. The others lost only that string."""
    return [line for line in text.splitlines() if not criteria.has_string(line)]
