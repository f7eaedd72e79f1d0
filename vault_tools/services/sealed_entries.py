"""Encrypts a restricted entry, and writes it in the place of its plain text."""

import shutil
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services.loading import load_unfiltered
from vault_tools.vault import disk, layout, naming, paths, scan
from vault_tools.vault.change import Change
from vault_tools.vault.format import candidates
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.secrets import sealing


class SealedFile(NamedTuple):
    """An encrypted entry that is not written yet. Its path and id say nothing about it."""

    path: str
    id: str
    data: bytes


def store_sealed(
    session: Session,
    document: Document,
    data: bytes,
    base: str,
    within: Collection[str],
    verb: str,
    also: Sequence[Change] = (),
) -> Written:
    """Write an entry as cipher text, and remove the file that it replaces and the copies of that file.

    Nothing in the clear says what it is about: not the file's name, the subject or the reason.
    """
    replaces_a_file = base != NEW
    with session.writer.locked() as repository:
        sealed = encrypt_entry(session, document, data)
        changes = [Change(sealed.path, NEW, sealed.data)]
        copies = []
        was_committed = False
        if replaces_a_file:
            changes.append(Change(document.path, base, None, sealing=True))
            was_committed = bool(history.versions(repository, document.path))
            copies = _candidates_that_quote(session, document.path)
            changes += [Change(copy.path, copy.revision, None) for copy in copies]
        allowed = [*within, *(copy.path for copy in copies)]
        commit = session.write([*changes, *also], f"{verb}: a sealed entry", allowed)
    if copies:
        session.warn(f"Candidates and rejections that held its text were removed: {len(copies)}.")
    if replaces_a_file:
        # A deleted document stays in the index's segments. It is only a cache, so the surest purge is cheap.
        shutil.rmtree(session.vault.cache, ignore_errors=True)
        disk.sync_tree(session.vault.cache)
    if was_committed:
        session.warn(f"Git history still holds the plain text of {document.path}.")
    return Written(
        workspace=session.vault.workspace,
        path=sealed.path,
        revision=revision_of(sealed.data),
        commit=commit,
        id=sealed.id,
        status="active",
        conflicts=[],
    )


def encrypt_entry(session: Session, document: Document, data: bytes) -> SealedFile:
    """Return the sealed file that holds `data`, in the top folder of the document's project."""
    name = layout.below_folder(document.path)
    folder = document.path.removesuffix(name).rstrip("/") or "global"
    entry_id = sealing.opaque_id(document.id)
    if paths.read(session.vault.root, sealing.sealed_path(folder, entry_id)) is not None:
        entry_id = naming.new_id()
    cipher_text = _sealing_keys(session).seal(name, data, entry_id)
    return SealedFile(path=sealing.sealed_path(folder, entry_id), id=entry_id, data=cipher_text)


def _candidates_that_quote(session: Session, path: str) -> list[Document]:
    """Return the candidates, waiting or rejected, that hold an entry's text to change or merge it."""
    names: list[str] = []
    for folder in (layout.INBOX, candidates.rejections_folder(layout.slug_of(path))):
        names += [name for name, _ in scan.markdown(session.vault.root, folder)]
    found = []
    for file in load_unfiltered(session, names):
        proposal = candidates.read(file).proposal
        if proposal.action != "add" and path in (proposal.target, proposal.quotes):
            found.append(file)
    return found


def _sealing_keys(session: Session) -> sealing.Keys:
    """Return this machine's keys. One is made only for a vault that has never held a sealed entry."""
    with session.writer.locked() as repository:
        keys = sealing.Keys(session.vault)
        if keys.keys:
            return keys
        if _ever_held_sealed_entry(repository):
            raise keys.missing("This vault has sealed entries, but their key is not on this machine.")
        keys.create()
    session.warn("A sealing key was made. Back it up with `memory restricted key export FILE`.")
    return keys


def _ever_held_sealed_entry(repository: Repository) -> bool:
    names = [*scan.all_markdown(repository.root), *repository.differing()]
    names += [step.path for step in history.removals(repository)]
    return any(map(sealing.has_sealed_name, names))
