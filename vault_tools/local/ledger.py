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


def folder(vault: Vault) -> Path:
    return vault.state / "learning"


def locked(vault: Vault) -> AbstractContextManager[None]:
    """One lock for all ledgers. Whoever also needs the writer's takes that first."""
    return private_files.locked(folder(vault) / "lock")


class Ledger(Generic[T]):
    """The records of one named tuple type, oldest first."""

    def __init__(self, vault: Vault, name: str, record: type[T]) -> None:
        self._vault, self._record = vault, record
        self.file = folder(vault) / f"{name}.jsonl"

    def read(self) -> list[T]:
        """A line that a crash cut short is passed over."""
        records = []
        with suppress(FileNotFoundError, NotADirectoryError):
            for line in self.file.read_bytes().split(b"\n"):
                with suppress(ValueError, TypeError):
                    records.append(self._record(**json.loads(line)))
        return records

    @contextmanager
    def editing(self) -> Iterator[list[T]]:
        with locked(self._vault):
            before = self.read()
            records = list(before)
            yield records
            if records[: len(before)] == before != records:
                # A line that a crash cut short must not swallow the next.
                self.append(b"\n" * self._is_torn() + b"".join(map(line_of, records[len(before) :])))
            elif records != before:
                private_files.write_private(self.file, b"".join(map(line_of, records)))

    def append(self, data: bytes) -> None:
        """Takes no lock, so by itself it is only for records whose loss does no harm."""
        private_files.make_private(self.file.parent)
        with open(self.file, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            stream.write(data)

    def _is_torn(self) -> bool:
        with suppress(OSError), open(self.file, "rb") as stream:
            stream.seek(-1, os.SEEK_END)
            return stream.read() != b"\n"
        return False


def line_of(record: tuple[object, ...]) -> bytes:
    fields = dict(zip(getattr(record, "_fields"), record, strict=True))  # noqa: B009
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"
