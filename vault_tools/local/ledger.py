"""Short-lived records outside the vault: private JSON Lines files, any line of which can be erased."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from vault_tools.vault import private_files
from vault_tools.vault.vault import Vault

T = TypeVar("T", bound=tuple[object, ...])


class Ledger(Generic[T]):
    """The records of one named tuple type, oldest first. Each ledger has a row in stores.py."""

    def __init__(self, vault: Vault, name: str, record_type: type[T]) -> None:
        self.file = file_of(vault, name)
        self._vault = vault
        self._record_type = record_type

    def read(self) -> list[T]:
        """Return the records. A line that a crash cut short is passed over."""
        records = []
        with suppress(FileNotFoundError, NotADirectoryError):
            for line in self.file.read_bytes().split(b"\n"):
                with suppress(ValueError, TypeError):
                    records.append(self._record_type(**json.loads(line)))
        return records

    @contextmanager
    def editing(self) -> Iterator[list[T]]:
        """Yield the records to be changed in place, and save them, with other processes kept out."""
        with locked(self._vault):
            before = self.read()
            records = list(before)
            yield records
            if records == before:
                return
            if records[: len(before)] != before:
                private_files.write_private(self.file, _lines_of(records))
                return
            added = _lines_of(records[len(before) :])
            if self._ends_mid_line():
                # A line that a crash cut short must not swallow the next.
                added = b"\n" + added
            self.append(added)
            self._sync()

    def append(self, lines: bytes) -> None:
        """Add lines to the file. It takes no lock, so by itself it is only for records that may be lost."""
        private_files.make_private(self.file.parent)
        with open(self.file, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            stream.write(lines)

    def _sync(self) -> None:
        from vault_tools.vault import disk

        disk.sync_file(self.file)
        disk.sync_folder(self.file.parent)

    def _ends_mid_line(self) -> bool:
        with suppress(OSError), open(self.file, "rb") as stream:
            stream.seek(-1, os.SEEK_END)
            return stream.read() != b"\n"
        return False


def file_of(vault: Vault, name: str) -> Path:
    """Return the file of the ledger with this name."""
    return _folder(vault) / f"{name}.jsonl"


def locked(vault: Vault) -> AbstractContextManager[None]:
    """Hold the one lock of all ledgers. Whoever also needs the writer's lock takes that first."""
    return private_files.locked(_folder(vault) / "lock")


def line_of(record: tuple[object, ...]) -> bytes:
    """Return the line that stores a named tuple."""
    fields = dict(zip(getattr(record, "_fields"), record, strict=True))  # noqa: B009
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"


def _lines_of(records: list[T]) -> bytes:
    return b"".join(map(line_of, records))


def _folder(vault: Vault) -> Path:
    return vault.state / "learning"
