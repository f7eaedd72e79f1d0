"""The common end of every write of one entry: seal it if need be, look for conflicts, commit."""

import shutil
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services import check_advice, trigger_advice
from vault_tools.services.conflicts import judge_neighbours
from vault_tools.services.loading import load_unfiltered
from vault_tools.vault import commit_policy, disk, layout, naming, paths, scan
from vault_tools.vault.change import Change
from vault_tools.vault.format import candidates, documents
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


def store(
    session: Session,
    path: str,
    base: str,
    data: bytes,
    within: Collection[str],
    *,
    verb: str | None = None,
    title: str | None = None,
    reason: str = "",
    allow_secret: bool = False,
    also: Sequence[Change] = (),
) -> Written:
    """Write one entry, and the changes in `also`, as one commit. A restricted entry is sealed.

    The commit's subject is `verb: title`; by default the command's name and the entry's title.
    """
    document = documents.parse(path, data)
    verb = verb or session.command.name
    if document.restricted and not document.sealed:
        if document.doubt:
            raise commit_policy.unsealed_error(document)
        return store_sealed(session, document, data, base, within, verb, also)
    for problem in document.problems:
        session.warn(f"{path}, line {problem.line}: {problem.message}")
    warn_if_expired(session, document)
    trigger_advice.warn_of_faults(session, document)
    check_advice.warn_if_failing(session, document)
    neighbours = judge_neighbours(session, document, ignoring=[change.path for change in also])
    subject = f"{verb}: {title or document.title}"
    commit = session.write([Change(path, base, data), *also], subject, within, reason, allow_secret)
    return Written(
        workspace=session.vault.workspace,
        path=path,
        revision=document.revision,
        commit=commit,
        id=document.id,
        status="active",
        conflicts=neighbours.conflicts,
        related=neighbours.related,
    )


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


def warn_if_expired(session: Session, entry: Document) -> None:
    """Tell the caller if the guidance that they write is already too old to be recalled."""
    end = entry.access.valid_until
    if layout.is_guidance(entry.path) and end is not None and end < time.time():
        session.warn(f"{entry.path} is past its valid_until, so it is not recalled.")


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
