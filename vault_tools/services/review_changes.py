"""Turns review decisions into the changes of one commit."""

import time
from collections.abc import Sequence

from vault_tools.core.session import Session
from vault_tools.errors import StaleError, UsageError, VaultError
from vault_tools.services import entry_changes, lookup
from vault_tools.services.lookup import Located
from vault_tools.text import dates
from vault_tools.text.decoding import encode_like
from vault_tools.vault import layout, naming, paths
from vault_tools.vault.format import candidates, documents, editing, merging
from vault_tools.vault.format.candidates import Candidate
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.secrets.detection import mask_secrets
from vault_tools.vault.writer import Change


def batch_note(batch: str) -> str:
    """What the candidates of one import have in common."""
    return f"Imported in the batch {batch}."


class ReviewChanges:
    """Each method takes a candidate out of the inbox, and returns the path that the decision is about."""

    def __init__(self, session: Session) -> None:
        self._session, self._root = session, session.vault.root
        self.changes: dict[str, Change] = {}

    def accept(self, candidate: Candidate, elsewhere: str | None = None) -> str:
        action, _, base, section, _ = candidate.proposal
        target = self._target(candidate, elsewhere, may_decide=action == "add")
        base = NEW if elsewhere else base
        if (current := revision_of(self._bytes(target))) != base:
            name = candidate.file.path
            if current == NEW:
                hint = "Reject it" + ", or let it supersede the entry at its new path" * (action != "retire")
                raise StaleError(f"{target} was moved or retired after {name} was proposed.", f"{hint}.", NEW)
            hint = f"Compare them with `memory inbox {name}`, then merge, supersede or reject it."
            hint += " To keep both, accept it with a new --target." * (action == "add")
            raise StaleError(f"{target} has changed since {name} was proposed.", hint, current)
        if action == "retire":
            self._put(target, entry_changes.removal(self._located(target, section)).data)
        else:
            self._put(target, candidate.text.encode())
        self._put(candidate.file.path, None)
        return target

    def reject(self, candidate: Candidate) -> str:
        path = candidates.rejection_path(candidate)
        if self._bytes(path) is None:
            text = candidate.file.text if candidate.file.sealed else mask_secrets(candidate.file.text)
            self._put(path, editing.with_fields(text, {"rejected": dates.iso(time.time())}).encode())
        self._put(candidate.file.path, None)
        return path

    def merge(self, candidate: Candidate, other: Located) -> str:
        self._require_wording(candidate, other)
        if candidate.file.restricted or other.document.restricted:
            raise VaultError(
                "restricted", "A restricted entry cannot be merged.", "Accept, supersede or reject it."
            )
        other = self._located(other.path, other.section and other.section.name)
        addition = documents.parse(candidate.file.path, candidate.text.encode())
        if obstacle := merging.obstacle(other.document, other.one_section(), addition):
            message = f"{candidate.file.path} cannot be merged into {other.path}: {obstacle}."
            raise VaultError("bad_input", message, "Accept it beside that entry, supersede it, or edit it.")
        self._put(
            other.path, encode_like(other.data, merging.merged(other.document, other.one_section(), addition))
        )
        self._put(candidate.file.path, None)
        return other.path

    def supersede(self, candidate: Candidate, other: Located) -> str:
        self._require_wording(candidate, other)
        entry_changes.require_one_lesson(other)
        if other.path not in self.changes:
            self._put(other.path, entry_changes.removal(other).data)
        target, text = self._target(candidate), candidate.text
        levels = [entry.access.confidentiality for entry in (other.document, candidate.file)]
        if levels[0] == "internal" and levels[1] in ("public", "personal"):
            self._session.warn(
                f"{other.path} was internal. What takes its place is not, and can be exported."
            )
        if self._bytes(target) is not None:
            if layout.preference_key(target):
                raise UsageError(
                    f"The candidate would replace {target}.", "Name that preference as the --target."
                )
            target = naming.free_path(self._root, target, self.changes)
        if not candidate.file.sealed and target != other.path:
            text = editing.with_fields(text, {"supersedes": other.path})
        self._put(target, text.encode())
        self._put(candidate.file.path, None)
        return target

    def pin(self, seen: Sequence[tuple[str, str]]) -> None:
        """Make the write depend on these paths having the revisions that the person saw."""
        for path, revision in seen:
            self.changes[path] = self.changes[path]._replace(base=revision)

    def _target(self, candidate: Candidate, elsewhere: str | None = None, may_decide: bool = False) -> str:
        """A candidate's file may have been edited or synced, so its target is checked like any input."""
        proposal = candidate.proposal
        if proposal.action not in candidates.ACTIONS or (elsewhere and proposal.action != "add"):
            raise UsageError(
                f"{candidate.file.path} cannot be accepted that way.", "Reject it, or leave out --target."
            )
        if not (typed := elsewhere or proposal.target):
            folder = layout.guidance_folder(self._session.project())
            typed = naming.free_path(
                self._root, f"{folder}/{naming.stem(candidate.file.title)}.md", self.changes
            )
        target = paths.real(self._root, typed)
        foreign = self._session.slug and layout.slug_of(target) not in (None, self._session.slug)
        is_decision = may_decide and candidate.file.field("kind") == "decision"
        is_allowed = layout.is_guidance(target) or (is_decision and layout.area_of(target) == "logs")
        if not is_allowed or not target.lower().endswith(".md") or "/." in target or foreign:
            hint = "Pass --target with a .md path under global/ or this project's folder."
            raise VaultError("bad_path", f"{candidate.file.path} may not be written to {target}.", hint)
        return target

    def _require_wording(self, candidate: Candidate, other: Located) -> None:
        if candidate.proposal.action == "retire":
            raise UsageError(f"{candidate.file.path} proposes a retirement.", "Accept or reject it.")
        owners = {candidate.proposal.slug, layout.slug_of(other.path)} - {None}
        if not layout.is_guidance(other.path) or len(owners) > 1:
            message = f"{other.path} is not guidance of the candidate's project."
            raise VaultError("wrong_scope", message, "Name an entry of that project, or a global one.")
        if candidate.proposal.slug and not layout.slug_of(other.path):
            self._session.warn(f"{other.path} is global, so this changes what every project is told.")

    def _located(self, path: str, section: str | None) -> Located:
        data = self._bytes(path) or b""
        document = documents.parse(path, data)
        return Located(document, data, lookup.section_of(document, section))

    def _bytes(self, path: str) -> bytes | None:
        return self.changes[path].data if path in self.changes else paths.read(self._root, path)

    def _put(self, path: str, data: bytes | None) -> None:
        base = self.changes[path].base if path in self.changes else revision_of(self._bytes(path))
        self.changes[path] = Change(path, base, data)
