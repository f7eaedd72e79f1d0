"""Keeps an entry that one side has sealed from coming back as plain text from the other."""

import posixpath
from typing import NamedTuple

from vault_tools.exchange.sync.lineage import Move
from vault_tools.exchange.sync.marking import with_confidentiality
from vault_tools.exchange.sync.sides import Files, Side
from vault_tools.vault import layout, naming
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.git.merge_commits import File
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.secrets import sealing
from vault_tools.vault.vault import Vault

_NOTE = "One machine sealed this entry while another changed it."
_WITHHELD_PREFIX = f"{layout.INBOX}/withheld-"


class PlainEdit(NamedTuple):
    """A change to the plain text of an entry, and the name of the sealed file that has replaced it."""

    path: str
    data: bytes
    sealed_name: str


def take_plain_versions(repository: Repository, base: Files, sealer: Side, other: Side) -> list[PlainEdit]:
    """Take from `other` each plain form that it has made of what `sealer` has sealed.

    Return those that are new text.
    """
    sealings = [move for move in sealer.lineage.moves if move.is_sealing]
    if not sealings:
        return []
    seen = {file.revision for file in base.values()} | {move.old.revision for move in sealings}
    plain_paths = {move: set(sealer.lineage.earlier_paths(move.old.path)) for move in sealings}
    edits = []
    for path, file in list(other.files.items()):
        if file in (sealer.files.get(path), base.get(path)) or not path.lower().endswith(".md"):
            continue
        data = repository.blob(file.revision) or b""
        document = documents.try_parse(path, data)
        if document is None or document.sealed:
            continue
        proposal = None
        subjects = [path]
        if layout.area_of(path) in (layout.INBOX, layout.RECORDS):
            proposal = candidates.read(document).proposal
            subjects = [proposal.target, proposal.quotes or ""]
        names = {name for subject in subjects for name in other.lineage.earlier_paths(subject)}
        is_about_other = proposal is not None and proposal.action != "add"
        move = _find_sealing(plain_paths, names, document.id, by_path_alone=is_about_other)
        if move is None:
            continue
        del other.files[path]
        if proposal:
            is_new_text = proposal.action != "retire" and layout.area_of(path) == layout.INBOX
        else:
            is_new_text = file.revision not in seen
            # Whatever the sealer has written at one of these paths since is another entry.
            for name in names & plain_paths[move]:
                base.pop(name, None)
            _follow_move(sealer, other, move, path)
        if is_new_text:
            edits.append(PlainEdit(path, data, posixpath.basename(move.new.path)))
    return edits


def withhold(repository: Repository, files: Files, edit: PlainEdit) -> str:
    """Add a plain edit to `files` as a restricted candidate for its sealed entry, and return its path."""
    target = next((path for path in files if posixpath.basename(path) == edit.sealed_name), None)
    entry = documents.parse(edit.path, edit.data)
    place = edit.path
    text = entry.text
    if layout.area_of(edit.path) == layout.INBOX:
        earlier = candidates.read(entry)
        place = earlier.proposal.target
        text = earlier.text
    proposal = Proposal("add", place, note=_NOTE)
    if target:
        proposal = Proposal("replace", target, files[target].revision, note=_NOTE)
    text = with_confidentiality(text, "restricted")
    _, data = candidates.make(documents.parse(place, text.encode()), proposal)
    path = f"{_WITHHELD_PREFIX}{naming.new_id()}.md"
    files[path] = File(repository.store(data))
    return path


def is_withheld(path: str) -> bool:
    """Return whether `withhold` has made the candidate at `path`."""
    return path.startswith(_WITHHELD_PREFIX)


def seal_withheld(vault: Vault, repository: Repository, files: Files) -> None:
    """Seal each candidate that `withhold` has made here or elsewhere, if this machine has the key."""
    for path in list(filter(is_withheld, files)):
        file = documents.try_parse(path, repository.blob(files[path].revision) or b"")
        if file is None or file.sealed:
            continue
        candidate = candidates.read(file)
        proposal = candidate.proposal
        if proposal.target not in files:
            continue
        target = documents.try_parse(proposal.target, repository.blob(files[proposal.target].revision) or b"")
        keys = sealing.Keys(vault)
        if target and target.sealed and keys.can_open(target):
            name, _ = keys.unseal(target)
            cipher_text = keys.seal(name, candidate.text.encode(), target.id or "")
            _, data = candidates.make(documents.parse(target.path, cipher_text), proposal)
            files[path] = File(repository.store(data))


def _find_sealing(
    plain_paths: dict[Move, set[str]], names: set[str], entry_id: str | None, by_path_alone: bool
) -> Move | None:
    """Return the sealing of the entry that has this id, or has had one of these names."""
    for move, paths in plain_paths.items():
        if entry_id and entry_id == move.old.id:
            return move
        may_be_same = by_path_alone or None in (entry_id, move.old.id)
        if may_be_same and not names.isdisjoint(paths):
            return move
    return None


def _follow_move(sealer: Side, other: Side, move: Move, plain_path: str) -> None:
    """Put the sealed file into the project to which the other side has moved its plain form."""
    was_moved = len(other.lineage.earlier_paths(plain_path)) > 1
    folder = plain_path.removesuffix(layout.below_folder(plain_path))
    destination = folder + posixpath.basename(move.new.path)
    if was_moved and folder and move.new.path in sealer.files and destination not in other.files:
        sealer.files[destination] = sealer.files.pop(move.new.path)
