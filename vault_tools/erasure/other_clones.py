"""Works out, from the commits before and after it, an erasure that one side of a sync has not had yet."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from vault_tools.erasure import blanking, cuts, planner, quotations, targets
from vault_tools.erasure.contents import Content
from vault_tools.erasure.criteria import BLANK, Criteria, flattened
from vault_tools.erasure.inventory import Inventory, Version
from vault_tools.erasure.rewritten_commits import Pair, Sides
from vault_tools.erasure.selection import Selection, Taken
from vault_tools.vault.revisions import NEW

# A name or a key, unlike an ordinary word, is telling by itself.
_RARE_WORD = re.compile(r"\b(?=\w*\d)(?=\w*[^\W\d_])\w{10,}\b")


class Following(NamedTuple):
    """`needs_a_yes` unless it only repeats, on commits that have just arrived, what was confirmed here."""

    draft: Selection
    changes_remote: bool
    needs_a_yes: bool


def follow(inventory: Inventory, sides: Sides, pairs: list[Pair]) -> Following:
    draft = Selection(inventory, Criteria(everywhere=True))
    for pair in pairs:
        _repeat(draft, pair)
    for version in inventory.born if sides.ended else ():
        if inventory.id_of(version) in sides.ended:
            draft.remove(version)
    shared = {commit.id for commit in inventory.objects.history(c.id for pair in pairs for c in pair[:2])}
    draft.settled = shared.union(*(side for side in (sides.ours, sides.theirs) if not _changes(draft, side)))
    trusted = {
        Version(d.path, d.after) for commit in draft.settled for d in inventory.changes.get(commit, ())
    }
    trusted = {version for version in trusted - draft.taken.keys() if version.revision != NEW}
    _learn(draft, pairs, trusted)
    _later_versions(draft, trusted)
    confirmed = {version.path for version in draft.taken}
    blanking.blank(draft)
    planner.completed(draft)
    is_here = _changes(draft, sides.ours) or any(version in inventory.present for version in draft.taken)
    more = {path for path, _ in draft.taken if path not in confirmed and not path.startswith(cuts.USED)}
    return Following(draft, _changes(draft, sides.theirs), is_here or bool(more or draft.notes))


def _changes(draft: Selection, commits: Iterable[str]) -> bool:
    rewrite = draft.rewrite
    return any(
        commit in draft.messages
        or any(
            Version(d.path, d.after) in draft.taken or (draft.names and rewrite.path(d.path) != d.path)
            for d in draft.inventory.changes[commit]
        )
        for commit in commits
    )


def _repeat(draft: Selection, pair: Pair) -> None:
    """Make of both commits what is left when each has lost all that the other has."""
    old, new, mutual = pair
    message = _common(old.message, new.message) if mutual else new.message
    draft.messages |= {commit.id: message for commit in (old, new) if commit.message != message}
    deltas = list(draft.inventory.objects.differ.between(old.tree, new.tree))
    sides = [{d.path: Version(d.path, d[side]) for d in deltas if d[side] != NEW} for side in (1, 2)]
    for mine, others in (sides, sides[::-1])[: 1 + mutual]:
        for path in [path for path in others if path not in mine and blanking.ERASED_NAME in path]:
            if former := _former_name(draft, path, [name for name in mine if name not in others]):
                mine[path] = mine.pop(former)
    for path in sides[0].keys() | sides[1].keys():
        versions = [side[path] for side in sides if path in side]
        if len(versions) == 1 and (mutual or path in sides[0]):
            draft.remove(versions[0])
        elif len(versions) == 2 and versions[0] not in draft.taken:
            data = _in_common(draft.inventory, *versions) if mutual else draft.inventory.data(versions[1])
            for version in (version for version in versions if draft.inventory.data(version) != data):
                draft.taken[version] = Taken(data, ("what was erased",), versions[1].revision)


def _former_name(draft: Selection, path: str, gone: list[str]) -> str | None:
    if known := next((name for name in gone if draft.names and draft.rewrite.path(name) == path), None):
        return known
    shape = re.sub(rf"{blanking.ERASED_NAME}(?:\\-\d+)?", "[^/]+", re.escape(path))
    former = next((name for name in gone if re.fullmatch(shape, name) and name not in draft.names), None)
    if former:
        old, new = former.split("/"), path.split("/")
        draft.names |= {"/".join(old[: n + 1]): new[n] for n in range(len(old)) if old[n] != new[n]}
    return former


def _in_common(inventory: Inventory, one: Version, other: Version) -> bytes:
    first, second = inventory.content(one), inventory.content(other)
    text = _common(first.text or "", second.text or "")
    same = next((version for version, c in ((other, second), (one, first)) if c.text == text), None)
    return inventory.data(same) if same else first.stored(first.with_text(text), first.name)


def _common(one: str, other: str, piece: str = r"[^\n]*\n|[^\n]+") -> str:
    """The lines that both have; word by word where either has a blank."""
    mine, others, kept = re.findall(piece, one), re.findall(piece, other), []
    for how, start, end, other_start, other_end in SequenceMatcher(None, mine, others, False).get_opcodes():
        left, right = "".join(mine[start:end]), "".join(others[other_start:other_end])
        if how == "equal":
            kept.append(left)
        elif BLANK in left + right and left and right:
            kept.append(BLANK if r"\w" in piece else _common(left, right, rf"{re.escape(BLANK)}|\w+|\W"))
    return "".join(kept)


def _learn(draft: Selection, pairs: list[Pair], trusted: set[Version]) -> None:
    """What to look for in new work: whatever was erased and is nowhere in the history that was kept."""
    inventory, sought, quotes = draft.inventory, draft.sought, set[str]()
    texts = [(old, left) for _, old, left in _texts(draft)]
    reworded = [(pair.old.message, pair.new.message) for pair in pairs if pair.old.id in draft.messages]
    sought.blanks = dict.fromkeys((s for texts_ in (*texts, *reworded) for s in _blanked(*texts_)), BLANK)
    for old, _ in texts:
        lost = "\n".join(line for line in old.splitlines() if sought.blanked(line) == line)
        quotes |= quotations.long_lines(lost) | set(map(flattened, _RARE_WORD.findall(lost)))
    sought.quote(quotes | {flattened(version.path) for version in draft.taken if draft.is_removed(version)})
    kept = [left for _, left in texts] + [
        draft.messages.get(c.id, c.message) for c in inventory.commits if c.id in draft.settled
    ]
    rewrite = draft.rewrite
    kept += [rewrite.path(version.path) for version in draft.taken if not draft.is_removed(version)]
    contents = (inventory.opened(version) for version in trusted)
    for text in (
        *kept,
        *(f"{rewrite.path(content.path)}\n{content.readable}" for content in contents if content),
    ):
        sought.spare(text)


def _texts(draft: Selection) -> Iterator[tuple[Version, str, str]]:
    """Each taken version's own words, and what is left of it."""
    for version, taken in draft.taken.items():
        if (content := draft.inventory.opened(version)) and content.text:
            left = Content(version.path, taken.data or b"", draft.inventory.keys).text or ""
            is_whole = taken.data is None and content.document
            yield version, quotations.own_words(content) if is_whole else content.text, left


def _blanked(old: str, new: str) -> Iterator[str]:
    olds, news = set(old.splitlines()), set(new.splitlines())
    for line in sorted(line for line in news - olds if BLANK in line and line.strip() != BLANK):
        first, *rest = map(re.escape, line.split(BLANK))
        shape = re.compile(f"{first}(.+?){'(?:.+?)'.join(rest)}")
        if found := next(filter(None, map(shape.fullmatch, sorted(olds - news))), None):
            yield from [found[1]] * blanking.is_distinctive(found[1])


def _later_versions(draft: Selection, trusted: set[Version]) -> None:
    """The erasure wins against an edit of what it took."""
    inventory, done = draft.inventory, set[Version]()
    lost: dict[str, set[str]] = {}
    for version, old, left in _texts(draft):
        lines = {flattened(line) for line in old.splitlines() if draft.sought.blanked(line) == line}
        if left:
            lost.setdefault(version.path, set()).update(lines - set(map(flattened, left.splitlines())) - {""})
    for version in list(draft.taken):
        entry = [] if version in done else inventory.entry_of(version)
        done.update(entry)
        is_gone = all(draft.is_removed(v) for v in entry if v in draft.taken or v in trusted)
        for later in (v for v in entry if v not in draft.taken and v not in trusted):
            lines = lost.get(version.path, set()) - {"user", "assistant"}
            if is_gone:
                draft.remove(later)
            elif (content := inventory.opened(later)) and (
                cut := cuts.cut(content, partial(_has_line, lines))
            ):
                targets.take(draft, later, cut)


def _has_line(lines: set[str], text: str) -> bool:
    return not lines.isdisjoint(map(flattened, text.splitlines()))
