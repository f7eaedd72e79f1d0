"""What the hooks remember between calls. Entries appear as digests, so none of their text is kept here."""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_tools.errors import VaultError
from vault_tools.local import hook_files, stores
from vault_tools.local.conversation_marks import KEPT_SECONDS
from vault_tools.vault import app_dirs, private_files
from vault_tools.vault.vault import Vault

# Digests are stored, and name files, so their size stays.
_DIGEST_BYTES = 10
# A failure may quote a hook's input, which can be of any length.
_EVENT_CHARS = 40
_MESSAGE_CHARS = 500


def digest(*parts: str | None) -> str:
    """Return a short name for these texts that does not reveal them."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=_DIGEST_BYTES).hexdigest()


def load_given(vault: Vault, conversation: str) -> set[str]:
    """Return the digests of the entries that a conversation has been given."""
    return set(_read(_conversation_file(vault, conversation)).get("given", ()))


def set_given(vault: Vault, conversation: str, digests: Iterable[str]) -> None:
    """Record all that a conversation has been given. Nothing is kept for one that has no id."""
    if conversation:
        _write(_conversation_file(vault, conversation), given=sorted(digests))


def drop_old_conversations(vault: Vault) -> None:
    """Remove the records of conversations that have long been idle."""
    oldest = time.time() - KEPT_SECONDS
    with suppress(OSError):
        for file in stores.GIVEN_ENTRIES.path(vault).iterdir():
            if file.stat().st_mtime < oldest:
                file.unlink()


def last_injection(vault: Vault) -> dict[str, Any]:
    """Return the `time`, `event`, `paths` and `size` of what a hook last added to a chat, or nothing."""
    return _read(stores.LAST_INJECTION.path(vault))


def note_injection(vault: Vault, event: str, paths: Iterable[str], size: int) -> None:
    """Record what a hook has just added to a chat."""
    _write(stores.LAST_INJECTION.path(vault), event=event, paths=list(map(digest, paths)), size=size)


def last_failure() -> dict[str, Any]:
    """Return the `time`, `event` and `message` of the last hook that failed, or nothing."""
    return _read(_failure_file())


def note_failure(event: str, message: str) -> None:
    """Record that a hook has failed."""
    _write(_failure_file(), event=event[:_EVENT_CHARS], message=message[:_MESSAGE_CHARS])


def _conversation_file(vault: Vault, conversation: str) -> Path:
    return stores.GIVEN_ENTRIES.path(vault) / digest(conversation)


def _failure_file() -> Path:
    """Return the one file for the whole machine, since a failure may come before any vault is known."""
    return app_dirs.state_home() / "last-hook-failure.json"


def _read(file: Path) -> dict[str, Any]:
    try:
        return private_files.read_json(file)
    except (OSError, VaultError):
        return {}


def _write(file: Path, **fields: object) -> None:
    """Replace a record, if that can be done. A lost one costs no more than a repeated lesson."""
    with suppress(OSError):
        # Other stores share these folders, so they are created durably.
        private_files.make_private(file.parent)
        hook_files.replace(str(file), json.dumps({"time": time.time(), **fields}).encode())
