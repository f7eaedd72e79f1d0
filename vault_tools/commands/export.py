"""`memory export`: write guidance and decisions to one encrypted file."""

import os
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import (
    PATH_CHARS,
    AllProjects,
    Arg,
    Kinds,
    Request,
    Tags,
    Texts,
    has_any_tag,
    words,
)
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError, UsageError, VaultError
from vault_tools.exchange import encrypted_pack, import_marks
from vault_tools.services import loading
from vault_tools.services.passphrases import PassphraseOptions, get_passphrase
from vault_tools.text.phrases import phrase
from vault_tools.vault import disk, layout
from vault_tools.vault.format.documents import Document
from vault_tools.vault.secrets.detection import mask_secrets

_KINDS = (*layout.GUIDANCE_KINDS, "decision")


@dataclass(frozen=True)
class ExportedEntry:
    """An entry that went into the file."""

    path: str
    kind: str
    title: str


@dataclass(frozen=True)
class Exported(Result):
    """The file that was written, and what it holds."""

    file: str
    entries: list[ExportedEntry]

    def blocks(self) -> Iterator[Block]:
        """Show the entries, and how to pass the file on."""
        rows: list[tuple[str, ...]] = [(entry.kind, entry.title, entry.path) for entry in self.entries]
        yield Table(("kind", "title", "path"), rows)
        yield Line(f"Wrote {self.file}. Entries: {len(self.entries)}.", "green")
        yield Line("Pass the passphrase on separately. `memory import FILE` opens the pack.", "dim")


@dataclass(frozen=True)
class Export(PassphraseOptions, Request[Exported]):
    """The arguments of `memory export`."""

    file: Annotated[str, Arg("the pack to write", "FILE", limit=PATH_CHARS)]
    _: KW_ONLY
    kinds: Kinds = ()
    tags: Tags = ()
    types: Annotated[Texts, Arg("only what has one of these as its kind or as a tag", "A,B")] = ()
    all: AllProjects = False
    project_only: Annotated[bool, Arg("leave out the global entries, which are often personal")] = False


def export(session: Session, request: Export) -> Exported:
    """Write the chosen entries, masked, to an encrypted pack that only its owner can read."""
    file = Path(os.path.expanduser(request.file)).absolute()
    entries = _choose_entries(session, request)
    _require_writable(file)
    _point_out_global_entries(session, entries)
    texts = _mask_entries(session, entries)
    encrypted = encrypted_pack.encrypt(texts, get_passphrase(session, request, is_new=True))
    disk.replace(file, encrypted, mode=0o600)
    listed = [ExportedEntry(path=entry.path, kind=entry.kind, title=entry.title) for entry in entries]
    return Exported(file=str(file), entries=listed)


def _choose_entries(session: Session, request: Export) -> list[Document]:
    """Return the entries of the requested kinds and tags that may leave this machine."""
    kinds = [kind.lower() for kind in words(request.kinds)] or _KINDS
    for kind in kinds:
        if kind not in _KINDS:
            hint = f"--kind is one of {', '.join(_KINDS)}."
            raise UsageError(f"A pack holds no {kind[:ECHOED_CHARS]!r}.", hint)
    view = session.view(request.all, purpose="outbound")
    visible = loading.load_visible(session, view, loading.paths_in(session, view, encrypted_pack.AREAS))
    entries = [entry for entry in visible if entry.kind in kinds and has_any_tag(request.tags, entry.tags)]
    entries = [entry for entry in entries if has_any_tag(request.types, [entry.kind, *entry.tags])]
    if request.project_only:
        entries = [entry for entry in entries if layout.slug_of(entry.path)]
    if not entries:
        hint = "`memory index` lists the entries. Restricted and internal ones never go into a pack."
        raise NotFoundError("No entry matches, so no pack was written.", hint)
    return entries


def _point_out_global_entries(session: Session, entries: list[Document]) -> None:
    """Say that the pack has global entries. A person at a terminal is told before anything is written."""
    count = sum(1 for entry in entries if not layout.slug_of(entry.path))
    if count:
        say = session.caller.tell or session.warn
        notice = (
            "Global entries in the pack, which may be personal: {count}. {--project-only} leaves them out."
        )
        say(phrase(notice, count=count))


def _require_writable(file: Path) -> None:
    """Refuse a file whose folder is missing, or that would replace anything but an encrypted pack."""
    if not file.parent.is_dir():
        raise NotFoundError(f"There is no folder {file.parent}.", "Create it, or name another file.")
    if file.exists() and not _is_encrypted_pack(file):
        raise VaultError("exists", f"{file} exists, and is not a pack.", "Name another file.")


def _is_encrypted_pack(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(encrypted_pack.MAGIC)) == encrypted_pack.MAGIC


def _mask_entries(session: Session, entries: list[Document]) -> dict[str, str]:
    """Return each entry's text by its path, as it is passed on. Warns of each that had something masked."""
    personal = session.vault.settings().mask
    texts = {}
    for entry in entries:
        text = import_marks.remove(entry.text)
        texts[entry.path] = mask_secrets(text, personal)
        if texts[entry.path] != text:
            session.warn(f"Part of {entry.path} is masked in the pack.")
    return texts
