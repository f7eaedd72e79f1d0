"""Takes what is erased out of commit messages, tags, reflogs and the names of references."""

import re
from collections.abc import Mapping
from itertools import count

from vault_tools.erasure import receipts
from vault_tools.erasure.criteria import BLANK, ERASED_NAME, Criteria, flatten
from vault_tools.erasure.cuts import Matcher
from vault_tools.erasure.inventory import Version
from vault_tools.erasure.selection import Selection
from vault_tools.vault import commit_message, layout
from vault_tools.vault.git import references
from vault_tools.vault.git.objects import Commit
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.rewriting import tag_text
from vault_tools.vault.revisions import revision_of

# What we put into every message says nothing about its subject: the verb before it, and the trailers.
_TRAILER_KEYS = "|".join(commit_message.TRAILER_KEYS)
_OUR_WORDS = re.compile(rf"\A[a-z ]{{3,20}}: |\AStart the vault|^(?:{_TRAILER_KEYS}): .*", re.MULTILINE)
# Git abbreviates an id to no fewer characters.
_SHORT_ID_CHARS = 7
_OBJECT_ID = re.compile(r"\b[0-9a-f]{7,40}\b")
# A subject may cut a title short, and is sure to have this much of it.
_TITLE_CHARS = 40
_REFERENCE = re.compile(r"(?P<space>refs/(?:remotes/)?[^/]+)/(?P<chosen>.*)")


def reword(selection: Selection) -> None:
    """Add to a selection the new messages of commits and tags, and the new names of references."""
    _reword_commits(selection)
    _rename_references(selection)
    _reword_tags(selection)


def reword_reflog_line(criteria: Criteria, reworded: Mapping[str, str], commit: str, message: str) -> str:
    """Return what a reflog's line about `commit` may say."""
    if commit in reworded:
        subject, _, _ = reworded[commit].partition("\n")
        return subject
    if _matches_unscoped(criteria, re.sub(r"^\w+: ", "", message)):
        return BLANK
    return criteria.blank(message)


def _reword_commits(selection: Selection) -> None:
    taken_paths = {version.path for version in selection.taken}
    erased_ids = {version.revision[:_SHORT_ID_CHARS] for version in selection.taken}
    for commit in selection.inventory.commits:
        is_decided = commit.id in selection.messages or commit.id in selection.settled_commits
        is_open = not is_decided and not receipts.is_receipt_commit(commit)
        if is_open and _may_change(selection, commit, taken_paths, erased_ids):
            message = _restore_trailers(commit, _new_message(selection, commit, erased_ids))
            if message != commit.message:
                selection.messages[commit.id] = message
        # A line that cites a reworded commit goes too: a stash or a revert repeats that commit's subject.
        if commit.id in selection.messages and not selection.criteria.blanks:
            erased_ids.add(commit.id[:_SHORT_ID_CHARS])


def _may_change(selection: Selection, commit: Commit, taken_paths: set[str], erased_ids: set[str]) -> bool:
    """Return False, quickly, for the many commits that have nothing to do with the erasure."""
    criteria = selection.criteria
    return (
        bool(criteria.blanks)
        or criteria.has_topic(commit.message)
        or criteria.has_quote(commit.message)
        or _cites(commit.message, erased_ids)
        or any(delta.path in taken_paths for delta in selection.inventory.changes[commit.id])
    )


def _new_message(selection: Selection, commit: Commit, erased_ids: set[str]) -> str:
    criteria = selection.criteria
    touched = _taken_versions(selection, commit)
    if _is_wholly_erased(selection, commit, touched):
        return f"{BLANK}\n"
    titles = {_title_start(selection, version) for version in touched if selection.is_removed(version)} - {""}
    is_covered = bool(touched) or _is_in_scope(selection, commit)

    def matches(text: str) -> bool:
        own_words = _OUR_WORDS.sub("", text) if commit.is_ours else text
        return (
            (is_covered and criteria.has_topic(own_words))
            or criteria.has_quote(text)
            or any(title in flatten(own_words) for title in titles)
            or _cites(text, erased_ids)
        )

    message = criteria.blank(commit.message) if is_covered else commit.message
    return _drop_matching_lines(message, matches)


def _restore_trailers(commit: Commit, message: str) -> str:
    """Give a new message back the review decision and the allowed secret that the old one recorded.

    `review` and `doctor` read them, and they hold nobody's text. The source may, so it is not restored.
    """
    if message == commit.message or not commit.is_ours:
        return message
    old = commit_message.parse(commit.message)
    new = commit_message.parse(message)
    if new.review == old.review and new.allows_secret == old.allows_secret:
        return message
    if new.source:
        return str(old._replace(subject=new.subject, reason=new.reason, source=new.source))
    return str(old._replace(subject=new.subject, reason="", source=BLANK))


def _taken_versions(selection: Selection, commit: Commit) -> list[Version]:
    """Return the taken versions that a commit adds, replaces or removes."""
    versions = []
    for delta in selection.inventory.changes[commit.id]:
        versions += [Version(delta.path, delta.before), Version(delta.path, delta.after)]
    return [version for version in versions if version in selection.taken]


def _is_wholly_erased(selection: Selection, commit: Commit, touched: list[Version]) -> bool:
    """Return whether a commit did nothing but what is erased, so that all its message is about that."""
    if len(commit.parents) > 1 or not touched:
        return False
    if selection.criteria.blanks and not any(map(selection.is_removed, touched)):
        return False
    written = selection.inventory.written_by(commit.id)
    if written and all(map(selection.is_removed, written)):
        return True
    return all(
        _new_revision(selection, delta.path, delta.before)
        == _new_revision(selection, delta.path, delta.after)
        for delta in selection.inventory.changes[commit.id]
    )


def _is_in_scope(selection: Selection, commit: Commit) -> bool:
    """Return whether a commit is from the criteria's project and time, and changes no spared file."""
    criteria = selection.criteria
    paths = [delta.path for delta in selection.inventory.changes[commit.id]]
    if criteria.slug and criteria.slug not in map(layout.slug_of, paths):
        return False
    return criteria.covers_time(commit.time) and not any(path in selection.spared for path in paths)


def _new_revision(selection: Selection, path: str, revision: str) -> str:
    taken = selection.taken.get(Version(path, revision))
    return revision_of(taken.data) if taken else revision


def _title_start(selection: Selection, version: Version) -> str:
    document = selection.inventory.document(version)
    return flatten(document.title)[:_TITLE_CHARS] if document else ""


def _cites(text: str, short_ids: set[str]) -> bool:
    return any(found[:_SHORT_ID_CHARS] in short_ids for found in _OBJECT_ID.findall(text))


def _rename_references(selection: Selection) -> None:
    repository = selection.inventory.repository
    names = references.names(repository)
    fixed = (repository.branch, "refs/stash", *Remote(repository).markers)
    used = set(names)
    for name in names:
        parts = _REFERENCE.fullmatch(name)
        if parts is None or name in fixed or name.startswith("refs/agent-memory/"):
            continue
        if _name_matches(selection.criteria, parts["chosen"]):
            numbered = (f"{parts['space']}/{ERASED_NAME}-{number}" for number in count(1))
            selection.references[name] = next(new_name for new_name in numbered if new_name not in used)
            used.add(selection.references[name])


def _reword_tags(selection: Selection) -> None:
    criteria = selection.criteria
    for tag in selection.inventory.tags:
        name, _, message = tag_text(tag).partition("\n")
        if _name_matches(criteria, name):
            name = ERASED_NAME
        message = _drop_matching_lines(
            criteria.blank(message), lambda text: _matches_unscoped(criteria, text)
        )
        new_text = f"{name}\n{message}"
        if new_text != tag_text(tag):
            selection.messages[tag.id] = new_text


def _drop_matching_lines(message: str, matches: Matcher) -> str:
    """Return a message without the lines that match, marked as erased. If the rest still does, all goes."""
    if not matches(message):
        return message
    subject, *body = message.split("\n")
    if matches(subject):
        subject = BLANK
    kept = "\n".join([subject, *(line for line in body if not matches(line))])
    if matches(kept.removeprefix(BLANK)):
        return f"{BLANK}\n"
    if BLANK in kept:
        return kept
    return kept.replace("\n", f" {BLANK}\n", 1)


def _matches_unscoped(criteria: Criteria, text: str) -> bool:
    """Match a text that belongs to no project and no time, which a narrowed topic therefore leaves alone."""
    if text.strip() == BLANK:
        return False
    return criteria.has_quote(text) or (not criteria.is_narrowed and criteria.has_topic(text))


def _name_matches(criteria: Criteria, name: str) -> bool:
    return _matches_unscoped(criteria, name) or (not criteria.slug and criteria.has_string(name))
