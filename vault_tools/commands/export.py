"""`export`: guidance and decisions, as one encrypted file."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import AllProjects, Arg, Kinds, Request, Tags, has_any_tag, words
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.exchange import encrypted_pack, import_marks
from vault_tools.services import loading
from vault_tools.services.loading import load_visible
from vault_tools.services.passphrases import Passphrase, passphrase
from vault_tools.vault import disk, layout
from vault_tools.vault.format.documents import Document
from vault_tools.vault.secrets.detection import mask_secrets

_KINDS = (*layout.GUIDANCE_KINDS, "decision")


@dataclass(frozen=True)
class ExportedEntry:
    path: str
    kind: str
    title: str


@dataclass(frozen=True)
class Exported(Result):
    file: str
    entries: list[ExportedEntry]

    def blocks(self) -> Iterator[Block]:
        yield Table(
            ("kind", "title", "path"), [(entry.kind, entry.title, entry.path) for entry in self.entries]
        )
        yield Line(f"Wrote {self.file}. Entries: {len(self.entries)}.", "green")
        yield Line("Pass the passphrase on separately. `memory import FILE` opens the pack.", "dim")


@dataclass(frozen=True)
class Export(Passphrase, Request[Exported]):
    file: Annotated[str, Arg("the pack to write", "FILE", limit=4096)]
    _: KW_ONLY
    kinds: Kinds = ()
    tags: Tags = ()
    all: AllProjects = False


def export(session: Session, request: Export) -> Exported:
    file, entries = Path(request.file).expanduser().absolute(), _chosen(session, request)
    if not file.parent.is_dir():
        raise NotFoundError(f"There is no folder {file.parent}.", "Create it, or name another file.")
    if file.exists() and not _is_pack(file):
        raise VaultError("exists", f"{file} exists, and is not a pack.", "Name another file.")
    personal = session.vault.settings().mask
    masked = {entry.path: mask_secrets(import_marks.unmarked(entry.text), personal) for entry in entries}
    for entry in entries:
        if masked[entry.path] != import_marks.unmarked(entry.text):
            session.warn(f"Part of {entry.path} is masked in the pack.")
    disk.replace(file, encrypted_pack.sealed(masked, passphrase(session, request, is_new=True)), 0o600)
    return Exported(str(file), [ExportedEntry(entry.path, entry.kind, entry.title) for entry in entries])


def _chosen(session: Session, request: Export) -> list[Document]:
    kinds = [kind.lower() for kind in words(request.kinds)] or _KINDS
    if unknown := [kind for kind in kinds if kind not in _KINDS]:
        raise UsageError(f"A pack holds no {unknown[0][:100]!r}.", f"--kind is one of {', '.join(_KINDS)}.")
    view = session.view(request.all, purpose="outbound")
    entries = [
        entry
        for entry in load_visible(session, view, loading.paths_in(session, view, encrypted_pack.AREAS))
        if entry.kind in kinds and has_any_tag(request.tags, entry.tags)
    ]
    if not entries:
        hint = "`memory index` lists the entries. Restricted and internal ones never go into a pack."
        raise NotFoundError("No entry matches, so no pack was written.", hint)
    return entries


def _is_pack(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(encrypted_pack.MAGIC)) == encrypted_pack.MAGIC
