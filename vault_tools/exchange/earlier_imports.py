"""Finds what earlier imports brought into a project, whether it was accepted, moved, rejected or removed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import encrypted_pack, import_marks
from vault_tools.exchange.import_marks import Mark
from vault_tools.text.decoding import decode, decode_unicode
from vault_tools.vault import layout, limits, paths, scan
from vault_tools.vault.format import candidates
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault

_PROJECT_AREAS = ("projects", "logs", "handoffs", "conversations", "imports")
_CANDIDATE_TARGET = re.compile(r"""(?m)^candidate_target: ["']?(\S+)""")


class ImportedFile(NamedTuple):
    """A file of the vault that holds, or once held, a version of an item."""

    path: str
    mark: Mark
    is_removed: bool = False


class EarlierImports:
    """An index of one project's imported files.

    It is read from the files and their history, so that it holds on every clone and needs no ledger.
    """

    def __init__(self, vault: Vault, slug: str, with_removed: bool, guidance_only: bool = False) -> None:
        self._root = vault.root
        self._slug = slug
        self._repository = Repository(vault.root) if vault.has_history else None
        self._by_key: dict[str, list[ImportedFile]] = {}
        self._by_content: dict[str, ImportedFile] = {}
        self._unmarked: set[str] = set()

        areas = ("projects",) if guidance_only else _PROJECT_AREAS
        entry_folders = ["global", *(f"{area}/{slug}" for area in areas)]
        review_folders = [
            layout.INBOX,
            candidates.rejections_folder(slug),
            candidates.rejections_folder(None),
        ]
        for folder in (*entry_folders, *review_folders):
            for path, _ in scan.markdown(vault.root, folder):
                self._index_present(path)
        if self._repository and with_removed:
            for path, revision in self._list_removed(self._repository, entry_folders):
                self._index_removed(path, self._repository.blob(revision))

    def versions(self, key: str) -> list[ImportedFile]:
        """Return the files that came from an item: those that are still there, or else the removed ones."""
        files = self._by_key.get(key, [])
        return [file for file in files if not file.is_removed] or files

    def with_content(self, content: str) -> ImportedFile | None:
        """Return a file with this content digest, which finds an item whose source has moved."""
        return self._by_content.get(content)

    def with_lost_mark(self, path: str, key: str) -> ImportedFile | None:
        """Return the file at `path` if it came from this item and a hand edit took its mark away."""
        if self._repository is None or path not in self._unmarked:
            return None
        for version in reversed(history.versions(self._repository, path)):
            mark = import_marks.read(_decode_head(self._repository.blob(version.after)))
            if mark and mark.key == key:
                return ImportedFile(path, mark)
        return None

    def _index_present(self, path: str) -> None:
        data = self._read(path)
        head = _decode_head(data)
        if self._waits_for_another_project(path, head):
            return
        mark = import_marks.read(head)
        if mark:
            self._add(ImportedFile(path, mark))
        else:
            self._unmarked.add(path)
        if layout.area_of(path) in encrypted_pack.AREAS:
            # The vault's own entry may come back in an encrypted pack.
            exported = _mark_if_exported(path, data)
            self._by_key.setdefault(exported.key, []).append(ImportedFile(path, exported))

    def _index_removed(self, path: str, data: bytes | None) -> None:
        mark = import_marks.read(_decode_head(data))
        if mark:
            self._add(ImportedFile(path, mark, is_removed=True))

    def _add(self, file: ImportedFile) -> None:
        self._by_key.setdefault(file.mark.key, []).append(file)
        self._by_content.setdefault(file.mark.content, file)

    def _waits_for_another_project(self, path: str, head: str) -> bool:
        if layout.area_of(path) != layout.INBOX:
            return False
        target = _CANDIDATE_TARGET.search(head)
        return target is not None and layout.slug_of(target[1]) not in (None, self._slug)

    def _list_removed(self, repository: Repository, folders: list[str]) -> Iterator[tuple[str, str]]:
        """Yield the path and last revision of each entry that was deleted, by hand or in a commit."""
        for folder in folders:
            for path, revision in repository.committed_below(folder):
                if path.endswith(".md") and not (self._root / path).exists():
                    yield path, revision
        prefixes = tuple(f"{folder}/" for folder in folders)
        for removal in history.removals(repository):
            if removal.path.endswith(".md") and removal.path.startswith(prefixes):
                yield removal.path, removal.before

    def _read(self, path: str) -> bytes:
        """Return a file's bytes, which are empty if it cannot be read."""
        try:
            return paths.read(self._root, path) or b""
        except VaultError:
            return b""


def _decode_head(data: bytes | None) -> str:
    """Return the start of a file. The fields that are looked for there are ASCII, in any code page."""
    return decode_unicode((data or b"")[: limits.FRONT_MATTER_CHARS])


def _mark_if_exported(path: str, data: bytes) -> Mark:
    """Return the mark that an entry would get if it were exported and imported again."""
    name = path.rpartition("/")[2][: -len(".md")]
    try:
        text = decode(data, path)
    except VaultError:
        text = ""
    exported = import_marks.remove(text)
    return Mark(
        key=import_marks.key_for(encrypted_pack.entry_identity(exported)),
        content=import_marks.content_digest(name, exported),
        revised=0,
    )
