"""What earlier imports brought into a project, wherever it is now: accepted, moved, rejected or removed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import encrypted_pack, import_marks
from vault_tools.exchange.import_marks import Mark
from vault_tools.text.decoding import decode
from vault_tools.vault import layout, limits, paths, scan
from vault_tools.vault.format import candidates
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault

_TARGET = re.compile(r"""(?m)^candidate_target: ["']?(\S+)""")


class Trace(NamedTuple):
    path: str
    mark: Mark
    is_removed: bool = False


class Earlier:
    """Read from the files and their history, so that it holds on every clone and needs no ledger."""

    def __init__(self, vault: Vault, slug: str, with_removed: bool) -> None:
        self._root, self._slug = vault.root, slug
        self._repository = Repository(vault.root) if vault.has_history else None
        self._by_key: dict[str, list[Trace]] = {}
        self._by_content: dict[str, Trace] = {}
        self._unmarked: set[str] = set()
        areas = ("projects", "logs", "conversations", "imports")
        own = ["global", *(f"{area}/{slug}" for area in areas)]
        waiting = [layout.INBOX, *map(candidates.rejections_folder, (slug, None))]
        for folder in (*own, *waiting):
            for path, _ in scan.markdown(vault.root, folder):
                self._note(path, self._bytes(path), is_removed=False)
        if self._repository and with_removed:
            for path, revision in self._removed(self._repository, own):
                self._note(path, self._repository.blob(revision), is_removed=True)

    def versions(self, key: str) -> list[Trace]:
        """The files that came from this item: those that are still there, or else the removed ones."""
        found = self._by_key.get(key, [])
        return [trace for trace in found if not trace.is_removed] or found

    def twin(self, content: str) -> Trace | None:
        """A file with this name and text, from a source that has moved since."""
        return self._by_content.get(content)

    def rewritten(self, path: str, key: str) -> Trace | None:
        """The item at `path`, if a hand edit took its mark away."""
        if self._repository is None or path not in self._unmarked:
            return None
        for step in reversed(history.versions(self._repository, path)):
            if (mark := import_marks.read(_head(self._repository.blob(step.after)))) and mark.key == key:
                return Trace(path, mark)
        return None

    def _note(self, path: str, data: bytes | None, is_removed: bool) -> None:
        head = _head(data)
        target = _TARGET.search(head) if layout.area_of(path) == layout.INBOX else None
        if target and layout.slug_of(target[1]) not in (None, self._slug):
            return
        if mark := import_marks.read(head):
            self._by_key.setdefault(mark.key, []).append(Trace(path, mark, is_removed))
            self._by_content.setdefault(mark.content, Trace(path, mark, is_removed))
        if not mark and not is_removed:
            self._unmarked.add(path)
        if layout.area_of(path) in encrypted_pack.AREAS and not is_removed:
            # The vault's own entry may come back in a pack.
            name, text = path.rpartition("/")[2][:-3], import_marks.unmarked(_text(data))
            own = Mark(
                import_marks.key_of(encrypted_pack.identity_of(text)), import_marks.digest(name, text, ""), 0
            )
            self._by_key.setdefault(own.key, []).append(Trace(path, own))

    def _removed(self, repository: Repository, folders: list[str]) -> Iterator[tuple[str, str]]:
        for path, revision in (file for folder in folders for file in repository.committed_below(folder)):
            if path.endswith(".md") and not (self._root / path).exists():
                yield path, revision
        within = tuple(f"{folder}/" for folder in folders)
        for step in history.removals(repository):
            if step.path.endswith(".md") and step.path.startswith(within):
                yield step.path, step.before

    def _bytes(self, path: str) -> bytes | None:
        try:
            return paths.read(self._root, path)
        except VaultError:
            return None


def _head(data: bytes | None) -> str:
    head = (data or b"")[: limits.FRONT_MATTER_CHARS]
    return head.decode("utf-8-sig", "replace") if b"\0" not in head else _text(data)


def _text(data: bytes | None) -> str:
    try:
        return decode(data or b"", "")
    except VaultError:
        return ""
