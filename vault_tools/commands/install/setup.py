"""What `install` provides besides files: the vault, a search model, and proof that they work."""

import shlex
from pathlib import Path

from vault_tools.clients import runtime, selftest
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.local import machine_settings, workspaces
from vault_tools.models.store import DEFAULT
from vault_tools.services import installation, vault_settings
from vault_tools.services.workspace_setup import add_workspace
from vault_tools.vault.vault import Vault


def vault_at(session: Session, typed: str | None) -> Vault:
    if not typed:
        return session.vault
    vault = Vault(workspaces.absolute(typed), workspaces.PERSONAL, is_personal=True)
    others = [space.root for name, space in workspaces.known().items() if name != workspaces.PERSONAL]
    if any(vault.root.is_relative_to(root) or root.is_relative_to(vault.root) for root in others):
        raise VaultError(
            "bad_path", f"{vault.root} overlaps another workspace's vault.", "Choose another folder."
        )
    is_too_wide = runtime.home().resolve().is_relative_to(vault.root)
    if vault.root.is_file() or is_too_wide or vault.root.is_relative_to(runtime.home().resolve()):
        raise VaultError(
            "bad_path", f"{vault.root} cannot be a vault.", "Name a folder that is for it alone."
        )
    vault.require_known_format()
    return vault


def set_up_vault(session: Session, is_named: bool, review: str | None, work: list[str]) -> None:
    with session.writer.locked():
        session.vault.link_shortcuts()
    if is_named:
        machine_settings.put("vault", str(session.vault.root))
    if review and review != session.vault.settings().review:
        vault_settings.put(session, "review", review)
    if work:
        add_workspace(session, "work", work)


def get_model(session: Session, python: Path, name: str | None) -> None:
    """It runs in the runtime, which may not be this process. Without a model the rest still works."""
    present, command = installation.model_in_use(), selftest.command_of(python)
    if not name and not present.problem and (present.kind != "none" or session.model_name):
        return
    chosen = name or session.model_name
    try:
        try:
            selftest.call(command, "model", "fetch", chosen or DEFAULT)
        except VaultError as error:
            if chosen and error.code != "missing_extra":
                raise
            runtime.add(python, runtime.extra("onnx"))
            selftest.call(command, "model", "fetch", *filter(None, [chosen]))
    except VaultError as error:
        session.warn(
            f"There is no model, so search runs on keywords. {error.message} Later: `memory model fetch`."
        )


def demonstration(python: Path) -> str:
    """A real capture and search. If they fail, this runtime must not replace the one that works."""
    with selftest.trial(selftest.command_of(python), installation.model_for_trial()) as memory:
        written, found = memory(*selftest.CAPTURE), memory(*selftest.SEARCH)
    if not found["hits"]:
        raise VaultError(
            "install_failed", "A lesson was saved and not found again.", "This is a bug; report it."
        )
    lines = [
        f"$ memory {shlex.join(selftest.CAPTURE)}",
        f"Saved {written['path']}",
        f"$ memory {shlex.join(selftest.SEARCH)}",
        f"{found['hits'][0]['path']} ({found['mode']} search)",
        found["hits"][0]["text"].replace("\n\n", "\n"),
    ]
    return "\n".join(lines)
