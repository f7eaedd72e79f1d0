"""Offers a new user what there is to import for the repository that the installer is run from."""

from pathlib import Path

from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.local import bindings


def offer(session: Session, may_ask: bool) -> list[str]:
    """Import it all if the person says yes, and return what is left for them to do."""
    from vault_tools.services import discovered

    checkout = session.checkout or bindings.checkout_of(Path.cwd())
    if not (checkout.root / ".git").exists():
        return []
    found = discovered.find_sources(session)
    if not found.finds:
        return []
    later = f"Bring in the rules and chats that this machine has for {found.slug}: {found.command}"
    if not (may_ask and discovered.ask_to_import(session, found)):
        return [later]
    try:
        imported = discovered.import_all(session, found)
    except VaultError as error:
        # The installation itself is done.
        session.warn(str(error))
        return [later]
    session.warn(f"Imported into {found.slug}: {imported.summary}")
    for skipped in imported.skipped:
        session.warn(f"Skipped {skipped.item}: {skipped.reason}")
    if not imported.batch:
        return []
    return [
        f"Read the rules with `memory review`, or take all: memory review accept --batch {imported.batch}"
    ]


def name_leftovers(session: Session) -> list[str]:
    """Return what memory-core has left for any project, each with the command that brings it in."""
    from vault_tools.services import left_by_memory_core

    return left_by_memory_core.describe(session.vault)
