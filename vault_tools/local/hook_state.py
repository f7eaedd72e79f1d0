"""What the hooks remember between calls. Entries appear as digests, so none of their text is kept here."""

import hashlib
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_tools.errors import VaultError
from vault_tools.vault import app_dirs, private_files
from vault_tools.vault.vault import Vault

KEPT_SECONDS = 30 * 24 * 3600


def digest(*parts: str | None) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=10).hexdigest()


def given(vault: Vault, conversation: str) -> set[str]:
    return set(_read(_conversations(vault) / digest(conversation)).get("given", ()))


def set_given(vault: Vault, conversation: str, digests: Iterable[str]) -> None:
    if conversation:
        _write(_conversations(vault) / digest(conversation), given=sorted(digests))


def drop_old_conversations(vault: Vault) -> None:
    with suppress(OSError):
        for file in _conversations(vault).iterdir():
            if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()


def last_injection(vault: Vault) -> dict[str, Any]:
    return _read(vault.state / "last-injection.json")


def note_injection(vault: Vault, event: str, paths: Iterable[str], size: int) -> None:
    _write(vault.state / "last-injection.json", event=event, paths=list(map(digest, paths)), size=size)


def last_failure() -> dict[str, Any]:
    return _read(app_dirs.state_home() / "last-hook-failure.json")


def note_failure(event: str, message: str) -> None:
    """It is kept for the machine, since a failure may come before any vault is known."""
    _write(app_dirs.state_home() / "last-hook-failure.json", event=event[:40], message=message[:500])


def _conversations(vault: Vault) -> Path:
    return vault.state / "given"


def _read(file: Path) -> dict[str, Any]:
    try:
        return private_files.read_json(file)
    except (OSError, VaultError):
        return {}


def _write(file: Path, **fields: object) -> None:
    """With no lock and no fsync: a lost note costs one repeated lesson, and a prompt must not wait."""
    with suppress(OSError):
        pending = private_files.make_private(file.parent) / f".{os.getpid()}"
        pending.write_text(json.dumps({"time": time.time(), **fields}), encoding="utf-8")
        pending.replace(file)
