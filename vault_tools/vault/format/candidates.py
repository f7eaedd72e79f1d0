"""A candidate's file: the proposed file itself, with a few fields that say what to do with it."""

import hashlib
import re
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.text.words import normalized_wording
from vault_tools.vault import layout, naming, scan
from vault_tools.vault.format import documents, editing, format_1
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.scan import Root

# Changes only the target's triggers and aliases.
AIM = "aim"
ACTIONS = ("add", "replace", "retire", AIM)
# The `cause` of a retirement that a premise check proposed.
FAILED_PREMISE = "failed-premise"

_ID_FIELD = "candidate_id"
_DIGEST_FIELD = "candidate_digest"
# Digests and rejections' names are stored, so these three never change.
_DIGEST_CHARS = 15
_REJECTION_NAME_CHARS = 20
_SPACE_AND_PUNCTUATION = re.compile(r"[\s.,;:!?'\"`。，；：！？]+")


class Proposal(NamedTuple):
    """What to do with a candidate. Each value is stored in the field `candidate_<name>`."""

    action: str
    target: str
    # The target's revision when this was proposed.
    base: str = NEW
    section: str | None = None
    # Why it is proposed, in words for the reviewer.
    note: str | None = None
    # The id of the import that proposed it.
    batch: str | None = None
    # Set where the candidate is to be withdrawn once its cause is gone.
    cause: str | None = None
    # The path of an entry other than the target whose text the candidate repeats.
    quotes: str | None = None

    @property
    def slug(self) -> str | None:
        """The target's project."""
        return layout.slug_of(self.target)


# What a candidate is made from: the proposed file, and what to do with it.
Offer = tuple[Document, Proposal]


class Candidate(NamedTuple):
    """A file in the inbox, or the record of a rejected one."""

    id: str
    file: Document
    proposal: Proposal

    @property
    def text(self) -> str:
        """What accepting it would write."""
        return editing.with_fields(self.file.text, dict.fromkeys(_fields(self.id, self.proposal)))

    @property
    def is_as_proposed(self) -> bool:
        """Whether the file has not been edited since it was proposed."""
        without_digest = editing.with_fields(self.file.text, {_DIGEST_FIELD: None})
        return self.file.field(_DIGEST_FIELD) == _digest(without_digest)

    def reworded(self, text: str) -> bytes:
        """Return the candidate's file with another proposed text. It then counts as edited."""
        return editing.with_fields(text, _fields(self.id, self.proposal)).encode()


def make(entry: Document, proposal: Proposal) -> tuple[Candidate, bytes]:
    """Return a new candidate and the bytes of its file.

    The file is named after the entry, so that a permission prompt shows what is being accepted.
    """
    candidate_id = entry.id if proposal.action == "add" and entry.id else naming.new_id()
    text = editing.with_fields(entry.text, _fields(candidate_id, proposal))
    data = _with_digest(text).encode()
    name = "sealed" if entry.sealed else naming.stem(entry.title)
    path = f"{layout.INBOX}/{name}-{naming.stem(candidate_id)}.md"
    return read(documents.parse(path, data)), data


def read(file: Document) -> Candidate:
    """Return the candidate that a file holds. One that was simply dropped into the inbox has no target."""
    proposal = _read_proposal(file)
    # The kind of these two follows from their folder, which is not yet the target's.
    if key := layout.preference_key(proposal.target):
        file = file._replace(kind="preference", title=file.field("title") or key)
    elif layout.area_of(proposal.target) == "logs":
        file = file._replace(kind="decision")
    file_name = file.path.rpartition("/")[2][: -len(".md")]
    return Candidate(file.field(_ID_FIELD) or file.id or file_name, file, proposal)


def waiting(root: Root) -> list[Candidate]:
    """Return the candidates in the inbox, oldest first. A file that cannot be read is left to `doctor`."""
    found = []
    for path, _ in scan.markdown(root, layout.INBOX):
        try:
            found.append(read(documents.load(root, path)))
        except VaultError:
            continue
    return sorted(found, key=lambda candidate: (candidate.file.created or 0, candidate.file.path))


def retirement(
    entry: Document,
    section: Section | None = None,
    *,
    note: str,
    source: str,
    cause: str | None = None,
    quotes: str | None = None,
) -> Offer:
    """Return the offer to retire an entry, or one section of it. Its text shows what would go."""
    part = section or entry
    fields = {
        "kind": part.kind,
        "title": f"Retire: {part.title}",
        "source": source,
        "confidentiality": entry.field("confidentiality"),
    }
    body = entry.text[section.start : section.end] if section else entry.body
    proposal = Proposal(
        action="retire",
        target=entry.path,
        base=entry.revision,
        section=section.name if section else None,
        note=note,
        cause=cause,
        quotes=quotes,
    )
    return documents.parse(entry.path, editing.under_fields(body, fields).encode()), proposal


def retargeted(candidate: Candidate, target: str) -> bytes:
    """Return the candidate's file with another target. It counts as edited only if it did before."""
    proposal = candidate.proposal._replace(target=target)
    text = editing.with_fields(candidate.text, _fields(candidate.id, proposal))
    if candidate.is_as_proposed:
        text = _with_digest(text)
    return text.encode()


def rejection_path(candidate: Candidate) -> str:
    """Return where the candidate's rejection is recorded.

    Candidates that ask for the same share this path, whatever their title, reasons or punctuation.
    """
    proposal = candidate.proposal
    if proposal.action == "retire":
        identity = ["retire", layout.below_folder(proposal.target), proposal.base, proposal.section or ""]
    elif proposal.action == AIM:
        file = candidate.file
        identity = [AIM, layout.below_folder(proposal.target), proposal.base, *file.when, "", *file.aliases]
    else:
        identity = [_bare_words(candidate.file)]
    identity.append(layout.preference_key(proposal.target) or "")
    name = hashlib.sha256("\0".join(identity).encode()).hexdigest()[:_REJECTION_NAME_CHARS]
    return f"{rejections_folder(proposal.slug)}/{name}.md"


def rejections_folder(slug: str | None) -> str:
    """Return the folder of a project's rejections, or of the global ones."""
    return f"{layout.RECORDS}/rejected/{layout.guidance_folder(slug)}"


def _fields(candidate_id: str, proposal: Proposal) -> dict[str, str | None]:
    """Return all the fields that make a file a candidate. The digest is left empty."""
    values = {f"candidate_{name}": value for name, value in proposal._asdict().items()}
    return {_ID_FIELD: candidate_id, **values, _DIGEST_FIELD: None}


def _read_proposal(file: Document) -> Proposal:
    action = (file.field("candidate_action") or "add").lower()
    note = file.field("candidate_note")
    cause = file.field("candidate_cause")
    if not cause and action == "retire" and format_1.is_about_failed_premise(note or ""):
        cause = FAILED_PREMISE
    return Proposal(
        action=action,
        target=file.field("candidate_target") or "",
        base=file.field("candidate_base") or NEW,
        section=file.field("candidate_section"),
        note=note,
        batch=file.field("candidate_batch") or format_1.batch_of(note or ""),
        cause=cause,
        quotes=file.field("candidate_quotes") or format_1.quoted_entry(note or ""),
    )


def _bare_words(file: Document) -> str:
    """Return a lesson's guidance, or any other entry's body, without its punctuation."""
    parts = file.sections[0].parts
    words = parts["guidance"].value if "guidance" in parts else file.body
    return _SPACE_AND_PUNCTUATION.sub(" ", normalized_wording(words)).strip()


def _with_digest(text: str) -> str:
    return editing.with_fields(text, {_DIGEST_FIELD: _digest(text)})


def _digest(text: str) -> str:
    # The letter keeps YAML from reading it as a number.
    return "d" + revision_of(text.encode())[:_DIGEST_CHARS]
