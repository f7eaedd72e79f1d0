"""What commit messages, tags, reflogs and the names of references may still say after an erasure."""

import re
from collections.abc import Callable, Mapping

from vault_tools.erasure import receipts
from vault_tools.erasure.blanking import ERASED_NAME
from vault_tools.erasure.criteria import BLANK, Criteria, flattened
from vault_tools.erasure.inventory import Version
from vault_tools.erasure.selection import Selection
from vault_tools.vault import layout
from vault_tools.vault.git import references
from vault_tools.vault.git.objects import Commit
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.rewriting import tag_text
from vault_tools.vault.revisions import NEW, revision_of

_OUR_WORDS = re.compile(r"\A[a-z ]{3,20}: |\AStart the vault|^(?:Source|Approved|Path): .*", re.MULTILINE)
_OBJECT_ID = re.compile(r"\b[0-9a-f]{7,40}\b")


def reword(draft: Selection) -> None:
    """A line that cites a reworded commit goes too: a stash or a revert repeats that commit's subject."""
    inventory, sought = draft.inventory, draft.sought
    paths, cited = {path for path, _ in draft.taken}, {revision[:7] for _, revision in draft.taken}
    for commit in inventory.commits:
        if (
            commit.id not in draft.messages
            and commit.id not in draft.settled
            and not receipts.is_record(commit)
        ):
            message = _message(draft, commit, paths, cited)
            draft.messages |= {commit.id: message} if message != commit.message else {}
        if commit.id in draft.messages and not sought.blanks:
            cited.add(commit.id[:7])
    remote = Remote(inventory.repository)
    used, fixed = (
        references.names(inventory.repository),
        (inventory.repository.branch, "refs/stash", *remote.markers),
    )
    for name in used[:]:
        space, _, chosen = re.sub(r"^(refs/(?:remotes/)?[^/]+)/", r"\1\n", name).partition("\n")
        if name not in fixed and not name.startswith("refs/agent-memory/") and _names_it(sought, chosen):
            numbered = (f"{space}/{ERASED_NAME}-{number}" for number in range(1, len(used) + 2))
            draft.references[name] = next(new for new in numbered if new not in used)
            used.append(draft.references[name])
    for tag in inventory.tags:
        name, _, message = tag_text(tag).partition("\n")
        name = ERASED_NAME if _names_it(sought, name) else name
        message = _scrubbed(sought.blanked(message), lambda text: _says_it(sought, text))
        draft.messages |= {tag.id: f"{name}\n{message}"} if f"{name}\n{message}" != tag_text(tag) else {}


def for_reflog(sought: Criteria, reworded: Mapping[str, str], commit: str, message: str) -> str:
    if commit in reworded:
        return reworded[commit].partition("\n")[0]
    return BLANK if _says_it(sought, re.sub(r"^\w+: ", "", message)) else sought.blanked(message)


def _message(draft: Selection, commit: Commit, paths: set[str], cited: set[str]) -> str:
    sought, deltas, message = draft.sought, draft.inventory.changes[commit.id], commit.message
    is_suspect = sought.may_have_topic(message) or sought.has_quote(message) or _cites(message, cited)
    if not (is_suspect or sought.blanks or any(delta.path in paths for delta in deltas)):
        return message
    before, after = ([Version(delta.path, delta[side]) for delta in deltas] for side in (1, 2))
    touched = [version for version in (*before, *after) if version in draft.taken]
    if (
        len(commit.parents) < 2
        and touched
        and not (sought.blanks and not any(map(draft.is_removed, touched)))
    ):
        made = [version for version in after if version.revision != NEW]
        is_empty = all(
            _after(draft, old) == _after(draft, new) for old, new in zip(before, after, strict=True)
        )
        if is_empty or (made and all(map(draft.is_removed, made))):
            return f"{BLANK}\n"
    titles = {_title(draft, version) for version in touched if draft.is_removed(version)} - {""}
    slugs = {layout.slug_of(delta.path) for delta in deltas}
    is_covered = sought.covers(sought.slug if sought.slug in slugs else None, commit.time)
    is_covered = bool(touched) or (is_covered and not any(delta.path in draft.spared for delta in deltas))

    def says_it(text: str) -> bool:
        said = _OUR_WORDS.sub("", text) if commit.is_ours else text
        return (
            (is_covered and sought.has_topic(said))
            or sought.has_quote(text)
            or any(title in flattened(said) for title in titles)
            or _cites(text, cited)
        )

    return _scrubbed(sought.blanked(commit.message) if is_covered else commit.message, says_it)


def _cites(text: str, cited: set[str]) -> bool:
    return any(found[:7] in cited for found in _OBJECT_ID.findall(text))


def _after(draft: Selection, version: Version) -> str:
    return revision_of(draft.taken[version].data) if version in draft.taken else version.revision


def _title(draft: Selection, version: Version) -> str:
    """As much of it as a subject is sure to have."""
    content = draft.inventory.opened(version)
    return flattened(content.document.title)[:40] if content and content.document else ""


def _scrubbed(message: str, says_it: Callable[[str], bool]) -> str:
    """Line by line; all of it if the rest still has the words between them."""
    if not says_it(message):
        return message
    subject, *body = message.split("\n")
    kept = "\n".join([BLANK if says_it(subject) else subject, *(line for line in body if not says_it(line))])
    if says_it(kept.removeprefix(BLANK)):
        return f"{BLANK}\n"
    return kept if BLANK in kept else kept.replace("\n", f" {BLANK}\n", 1)


def _says_it(sought: Criteria, text: str) -> bool:
    """For text that belongs to no project and no time, which a narrowed topic therefore leaves alone."""
    return text.strip() != BLANK and (
        sought.has_quote(text) or (not sought.is_narrowed and sought.has_topic(text))
    )


def _names_it(sought: Criteria, name: str) -> bool:
    return _says_it(sought, name) or (not sought.slug and sought.blanked(name) != name)
