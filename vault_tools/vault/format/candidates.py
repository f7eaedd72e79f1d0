"""A candidate's file: the proposed file itself, with a few fields that say what to do with it."""

import hashlib
import re
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.text.words import normalized_wording
from vault_tools.vault import layout, naming, scan
from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.scan import Root

ACTIONS = ("add", "replace", "retire")

_FIELDS = tuple(
    f"candidate_{name}" for name in ("id", "action", "target", "base", "section", "note", "digest")
)


class Proposal(NamedTuple):
    """`base` is the target's revision when this was proposed. `note` says why it is proposed."""

    action: str
    target: str
    base: str = NEW
    section: str | None = None
    note: str | None = None

    @property
    def slug(self) -> str | None:
        return layout.slug_of(self.target)


class Candidate(NamedTuple):
    id: str
    file: Document
    proposal: Proposal

    @property
    def text(self) -> str:
        """What would be written."""
        return editing.with_fields(self.file.text, dict.fromkeys(_FIELDS))

    @property
    def is_as_proposed(self) -> bool:
        unsigned = editing.with_fields(self.file.text, {"candidate_digest": None})
        return self.file.field("candidate_digest") == _digest(unsigned)

    def reworded(self, text: str) -> bytes:
        return editing.with_fields(
            text, dict(zip(_FIELDS, (self.id, *self.proposal, None), strict=True))
        ).encode()


def make(entry: Document, proposal: Proposal) -> tuple[Candidate, bytes]:
    """The file is named after the entry, so that a permission prompt shows what is being accepted."""
    its_id = (proposal.action == "add" and entry.id) or naming.new_id()
    text = Candidate(its_id, entry, proposal).reworded(entry.text).decode()
    data = editing.with_fields(text, {"candidate_digest": _digest(text)}).encode()
    path = f"{layout.INBOX}/{'sealed' if entry.sealed else naming.stem(entry.title)}-{naming.stem(its_id)}.md"
    return read(documents.parse(path, data)), data


def read(file: Document) -> Candidate:
    """A file that someone simply dropped into the inbox is a candidate with no target yet."""
    its_id, action, target, base, section, note, _ = map(file.field, _FIELDS)
    proposal = Proposal((action or "add").lower(), target or "", base or NEW, section, note)
    if key := target and layout.preference_key(target):
        file = file._replace(kind="preference", title=file.field("title") or key)
    elif layout.area_of(target or "") == "logs":
        file = file._replace(kind="decision")
    return Candidate(its_id or file.id or file.path.rpartition("/")[2][:-3], file, proposal)


def waiting(root: Root) -> list[Candidate]:
    """Oldest first."""
    found = []
    for path, _ in scan.markdown(root, layout.INBOX):
        try:
            found.append(read(documents.load(root, path)))
        except VaultError:
            continue
    return sorted(found, key=lambda candidate: (candidate.file.created or 0, candidate.file.path))


def rejection_path(candidate: Candidate) -> str:
    """Candidates that ask for the same share this path, whatever their title, reasons or punctuation."""
    proposal, section = candidate.proposal, candidate.file.sections[0]
    words = section.parts["guidance"].value if "guidance" in section.parts else candidate.file.body
    key = [re.sub(r"[\s.,;:!?'\"`。，；：！？]+", " ", normalized_wording(words)).strip()]
    if proposal.action == "retire":
        key = ["retire", layout.below_folder(proposal.target), proposal.base, proposal.section or ""]
    key.append(layout.preference_key(proposal.target) or "")
    name = hashlib.sha256("\0".join(key).encode()).hexdigest()[:20]
    return f"{rejections_folder(proposal.slug)}/{name}.md"


def rejections_folder(slug: str | None) -> str:
    return f"{layout.RECORDS}/rejected/{layout.guidance_folder(slug)}"


def retargeted(candidate: Candidate, target: str) -> bytes:
    moved = candidate._replace(proposal=candidate.proposal._replace(target=target))
    text = moved.reworded(candidate.text).decode()
    return editing.with_fields(
        text, {"candidate_digest": _digest(text) if candidate.is_as_proposed else None}
    ).encode()


def _digest(text: str) -> str:
    return "d" + revision_of(text.encode())[:15]
