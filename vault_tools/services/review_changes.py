"""Turns review decisions into the changes of one commit."""

import time

from vault_tools.core.session import Session
from vault_tools.errors import StaleError, UsageError, VaultError
from vault_tools.services import entry_changes, lookup
from vault_tools.services.lookup import Located
from vault_tools.text import dates
from vault_tools.text.decoding import encode_like
from vault_tools.text.phrases import phrase, sentences
from vault_tools.vault import layout, naming, paths
from vault_tools.vault.change import Change
from vault_tools.vault.format import aims, candidates, documents, editing, merging
from vault_tools.vault.format.candidates import Candidate
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.secrets.detection import mask_secrets


class ReviewChanges:
    """Collects the changes of several decisions. Each decision sees the files as the earlier ones left them.

    Every decision takes its candidate out of the inbox, and returns the path that it is about.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._root = session.vault.root
        self.by_path: dict[str, Change] = {}

    def accept(self, candidate: Candidate, elsewhere: str | None = None) -> str:
        """Do what the candidate proposes. A new entry may be written `elsewhere` than proposed."""
        proposal = candidate.proposal
        target = self._resolve_target(candidate, elsewhere, may_be_in_log=proposal.action == "add")
        expected = NEW if elsewhere else proposal.base
        current = revision_of(self._read(target))
        if current != expected:
            raise _changed_target_error(candidate, target, current)
        if proposal.action == "retire":
            self._put(target, entry_changes.removal(self._locate(target, proposal.section)).data)
        elif proposal.action == candidates.AIM:
            found = self._locate(target, None)
            entry_changes.require_unsealed(target, found.data)
            aimed = aims.applied(found.document, aims.aim_of(candidate.file))
            self._put(target, encode_like(found.data, aimed))
        else:
            self._put(target, candidate.text.encode())
        self._take_out(candidate)
        return target

    def reject(self, candidate: Candidate) -> str:
        """Record the candidate as rejected, so that the same is not proposed again."""
        path = candidates.rejection_path(candidate)
        if self._read(path) is None:
            text = candidate.file.text
            if not candidate.file.sealed:
                text = mask_secrets(text)
            self._put(path, editing.with_fields(text, {"rejected": dates.iso(time.time())}).encode())
        self._take_out(candidate)
        return path

    def merge(self, candidate: Candidate, existing: Located) -> str:
        """Add what the candidate says to an existing entry."""
        self._require_combinable(candidate, existing)
        if candidate.file.restricted or existing.document.restricted:
            hint = "Accept, supersede or reject it."
            raise VaultError("restricted", "A restricted entry cannot be merged.", hint)
        # An earlier candidate may have been merged into it.
        existing = self._locate(existing.path, existing.section.name if existing.section else None)
        addition = documents.parse(candidate.file.path, candidate.text.encode())
        section = existing.one_section()
        if obstacle := merging.obstacle(existing.document, section, addition):
            message = f"{candidate.file.path} cannot be merged into {existing.path}: {obstacle}."
            raise VaultError("bad_input", message, "Accept it beside that entry, supersede it, or edit it.")
        merged = merging.merge(existing.document, section, addition)
        self._put(existing.path, encode_like(existing.data, merged))
        self._take_out(candidate)
        return existing.path

    def supersede(self, candidate: Candidate, existing: Located) -> str:
        """Remove an existing entry, and write the candidate in its stead."""
        self._require_combinable(candidate, existing)
        entry_changes.require_one_lesson(existing)
        if existing.path not in self.by_path:
            self._put(existing.path, entry_changes.removal(existing).data)
        target = self._resolve_target(candidate)
        self._warn_if_less_confidential(candidate, existing)
        if self._read(target) is not None:
            if layout.preference_key(target):
                hint = phrase("Name that preference as the {--target}.")
                raise UsageError(f"The candidate would replace {target}.", hint)
            target = naming.free_path(self._root, target, self.by_path)
        text = candidate.text
        if not candidate.file.sealed and target != existing.path:
            text = editing.with_fields(text, {"supersedes": existing.path})
        self._put(target, text.encode())
        self._take_out(candidate)
        return target

    def _resolve_target(
        self, candidate: Candidate, elsewhere: str | None = None, may_be_in_log: bool = False
    ) -> str:
        """Return the real path that the candidate would change, if it may.

        A candidate's file may have been edited or synced, so its target is checked like any input.
        """
        proposal = candidate.proposal
        if proposal.action not in candidates.ACTIONS or (elsewhere and proposal.action != "add"):
            hint = phrase("Reject it, or leave out {--target}.")
            raise UsageError(f"{candidate.file.path} cannot be accepted that way.", hint)
        target = paths.resolve(
            self._root, elsewhere or proposal.target or self._choose_default_target(candidate)
        )
        is_log_entry = layout.area_of(target) == "logs" and candidate.file.field("kind") == "decision"
        is_in_allowed_area = layout.is_guidance(target) or (may_be_in_log and is_log_entry)
        is_visible_markdown = target.lower().endswith(".md") and "/." not in target
        is_in_scope = not self._session.slug or layout.slug_of(target) in (None, self._session.slug)
        if not (is_in_allowed_area and is_visible_markdown and is_in_scope):
            hint = phrase("Pass {--target} with a .md path under global/ or this project's folder.")
            raise VaultError("bad_path", f"{candidate.file.path} may not be written to {target}.", hint)
        return target

    def _choose_default_target(self, candidate: Candidate) -> str:
        """Return a free path in the project, for a file that was dropped into the inbox without a target."""
        folder = layout.guidance_folder(self._session.project())
        return naming.free_path(self._root, f"{folder}/{naming.stem(candidate.file.title)}.md", self.by_path)

    def _require_combinable(self, candidate: Candidate, existing: Located) -> None:
        """Refuse to merge or supersede with a candidate that is not an entry, or across projects."""
        if candidate.proposal.action == "retire":
            raise UsageError(f"{candidate.file.path} proposes a retirement.", "Accept or reject it.")
        if candidate.proposal.action == candidates.AIM:
            raise UsageError(
                f"{candidate.file.path} proposes only triggers and aliases.", "Accept or reject it."
            )
        projects = {candidate.proposal.slug, layout.slug_of(existing.path)} - {None}
        if not layout.is_guidance(existing.path) or len(projects) > 1:
            message = f"{existing.path} is not guidance of the candidate's project."
            raise VaultError("wrong_scope", message, "Name an entry of that project, or a global one.")
        if candidate.proposal.slug and not layout.slug_of(existing.path):
            self._session.warn(f"{existing.path} is global, so this changes what every project is told.")

    def _warn_if_less_confidential(self, candidate: Candidate, existing: Located) -> None:
        was_internal = existing.document.access.confidentiality == "internal"
        if was_internal and candidate.file.access.confidentiality in ("public", "personal"):
            warning = f"{existing.path} was internal. What takes its place is not, and can be exported."
            self._session.warn(warning)

    def _locate(self, path: str, section: str | None) -> Located:
        data = self._read(path) or b""
        document = documents.parse(path, data)
        return Located(document, data, lookup.find_section(document, section))

    def _read(self, path: str) -> bytes | None:
        """Return a file's bytes as the decisions so far leave them."""
        if path in self.by_path:
            return self.by_path[path].data
        return paths.read(self._root, path)

    def _put(self, path: str, data: bytes | None) -> None:
        """Set a file's new bytes. Its base stays the revision that it has on disk."""
        earlier = self.by_path.get(path)
        base = earlier.base if earlier else revision_of(self._read(path))
        self.by_path[path] = Change(path, base, data)

    def _take_out(self, candidate: Candidate) -> None:
        """Remove a candidate. The write fails if it is no longer at the revision that the person saw."""
        file = candidate.file
        self.by_path[file.path] = Change(file.path, file.revision, None)


def _changed_target_error(candidate: Candidate, target: str, current: str) -> StaleError:
    """Return the error for a target that is not as it was when the candidate was proposed."""
    name = candidate.file.path
    action = candidate.proposal.action
    if current == NEW:
        hint = "Reject it, or let it supersede the entry at its new path."
        if action in ("retire", candidates.AIM):
            hint = "Reject it."
        return StaleError(f"{target} was moved or retired after {name} was proposed.", hint, NEW)
    hint = f"Compare them with `memory inbox {name}`, then merge, supersede or reject it."
    if action == candidates.AIM:
        hint = (
            f"Reject it, or propose it anew with `memory propose --target {target}`, which takes its place."
        )
    if action == "add":
        hint = sentences(hint, phrase("To keep both, accept it with a new {--target}."))
    return StaleError(f"{target} has changed since {name} was proposed.", hint, current)
