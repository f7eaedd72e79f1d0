"""Records which files' text went into which of llama.cpp's prompt slots, and erases a slot.

llama.cpp keeps a prompt in its slot after it has answered, so `forget` has to reach it.
"""

import zlib
from collections.abc import Iterable, Sequence
from http.client import HTTPException
from typing import TYPE_CHECKING, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.local import stores
from vault_tools.local.ledger import Ledger
from vault_tools.vault.vault import Vault

if TYPE_CHECKING:
    from vault_tools.models.llm.chat_server import ChatServer

_PROBE_SECONDS = 5
# A slot is erased only once it has finished what it is answering.
_ERASE_SECONDS = 60


class Slot(NamedTuple):
    """A slot that may hold text of ours."""

    server: str
    number: int
    # All the files whose text has gone in since it was last erased.
    paths: Sequence[str]


def registered(vault: Vault) -> list[Slot]:
    """Return the slots that may hold text of this vault."""
    return _ledger(vault).read()


def claim(vault: Vault, server: "ChatServer", purpose: str, paths: Iterable[str]) -> int | None:
    """Record and return the slot to use, always the same for a purpose. None if this is not llama.cpp.

    It is recorded before anything is sent, so that a crash cannot leave text in an unknown slot.
    """
    slot_count = _count_slots(server)
    if slot_count is None:
        return None
    number = zlib.crc32(purpose.encode()) % max(slot_count, 1)
    with _ledger(vault).editing() as slots:
        earlier_paths = _remove(slots, server.root, number)
        slots.append(Slot(server=server.root, number=number, paths=sorted({*earlier_paths, *paths})))
    return number


def erase(vault: Vault, slot: Slot) -> None:
    """Have the server erase a slot, and drop its record."""
    from vault_tools.models import json_http
    from vault_tools.models.llm.chat_server import KEY_VARIABLE, ChatServer

    try:
        ChatServer(slot.server).call(f"{slot.server}/slots/{slot.number}?action=erase", {}, _ERASE_SECONDS)
    except (OSError, HTTPException, ValueError) as error:
        # A server that has stopped has lost its slots, which live in its memory.
        has_stopped = isinstance(getattr(error, "reason", None), ConnectionRefusedError)
        if not has_stopped:
            cause = json_http.describe_failure(error, KEY_VARIABLE)
            raise VaultError(
                "not_erased",
                f"Slot {slot.number} of {slot.server} could not be erased: {cause}.",
                "Stop llama-server, or start it again with --slot-save-path FOLDER, which allows erasing.",
            ) from None
    with _ledger(vault).editing() as slots:
        _remove(slots, slot.server, slot.number)


def _ledger(vault: Vault) -> Ledger[Slot]:
    return stores.LLAMA_CACHES.open(vault, Slot)


def _count_slots(server: "ChatServer") -> int | None:
    """Return how many slots the server has. None if it is not llama.cpp."""
    is_hosted = server.remote and server.root.startswith("https:")
    if is_hosted:
        return None
    try:
        return int(server.call(f"{server.root}/props", None, _PROBE_SECONDS)["total_slots"])
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        return None


def _remove(slots: list[Slot], server: str, number: int) -> list[str]:
    """Take a slot's record out of `slots`, and return the paths that it had."""
    paths: list[str] = []
    for slot in list(slots):
        if slot.server == server and slot.number == number:
            slots.remove(slot)
            paths += slot.paths
    return paths
