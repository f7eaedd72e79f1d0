"""llama.cpp keeps a prompt in a slot after it has answered. This records what went where, and erases it."""

import zlib
from collections.abc import Iterable, Sequence
from http.client import HTTPException
from typing import TYPE_CHECKING, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.local.ledger import Ledger
from vault_tools.vault.vault import Vault

if TYPE_CHECKING:
    from vault_tools.models.llm.chat_server import ChatServer

_PROBE_SECONDS = 5
_ERASE_SECONDS = 60


class Slot(NamedTuple):
    """`paths` are all the files whose text has gone in since it was last erased."""

    server: str
    number: int
    paths: Sequence[str]


def registered(vault: Vault) -> list[Slot]:
    return Ledger(vault, "slots", Slot).read()


def claim(vault: Vault, server: "ChatServer", purpose: str, paths: Iterable[str]) -> int | None:
    """The slot to use, always the same for one purpose; None if the server is not llama.cpp.

    It is recorded before anything is sent, so that a crash cannot leave text in an unknown slot.
    """
    if server.remote and server.root.startswith("https:"):
        return None
    try:
        count = int(server.call(f"{server.root}/props", None, _PROBE_SECONDS)["total_slots"])
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        return None
    number = zlib.crc32(purpose.encode()) % max(count, 1)
    with Ledger(vault, "slots", Slot).editing() as slots:
        earlier = [path for slot in slots if slot[:2] == (server.root, number) for path in slot.paths]
        slots[:] = [slot for slot in slots if slot[:2] != (server.root, number)]
        slots.append(Slot(server.root, number, sorted({*earlier, *paths})))
    return number


def erase(vault: Vault, slot: Slot) -> None:
    """A server that has stopped has lost its slots, which live in its memory."""
    from vault_tools.models.llm.chat_server import ChatServer, explained

    try:
        ChatServer(slot.server).call(f"{slot.server}/slots/{slot.number}?action=erase", {}, _ERASE_SECONDS)
    except (OSError, HTTPException, ValueError) as error:
        if not isinstance(getattr(error, "reason", None), ConnectionRefusedError):
            raise VaultError(
                "not_erased",
                f"Slot {slot.number} of {slot.server} could not be erased: {explained(error)}.",
                "Stop llama-server, or start it again with --slot-save-path FOLDER, which allows erasing.",
            ) from None
    with Ledger(vault, "slots", Slot).editing() as slots:
        slots[:] = [other for other in slots if other[:2] != slot[:2]]
