"""What `install` provides besides files: the vault, a search model, and proof that they work."""

import os
import shlex
from pathlib import Path

from vault_tools.clients import runtime, trial
from vault_tools.errors import VaultError
from vault_tools.models.store import DEFAULT, ModelInfo, ModelStore
from vault_tools.operations import config
from vault_tools.operations import workspaces as workspace_commands
from vault_tools.operations.session import Session
from vault_tools.vault import places, workspaces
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
        config.set_value(session, config.SetValue("vault", str(session.vault.root)))
    if review and review != session.vault.rules().review:
        config.set_value(session, config.SetValue("review", review))
    if work:
        workspace_commands.add(session, workspace_commands.Add("work", under=work))


def model_in_use(name: str | None = None) -> ModelInfo:
    chosen = name or os.environ.get("AGENT_MEMORY_MODEL") or workspaces.settings().get("model")
    return ModelStore(places.models_folder()).describe(chosen)


def get_model(session: Session, python: Path, name: str | None) -> None:
    """It runs in the runtime, which may not be this process. Without a model the rest still works."""
    present, command = model_in_use(), trial.command_of(python)
    if not name and not present.problem and (present.kind != "none" or session.model_name):
        return
    chosen = name or session.model_name
    try:
        try:
            trial.call(command, "model", "fetch", chosen or DEFAULT)
        except VaultError as error:
            if chosen and error.code != "missing_extra":
                raise
            runtime.add(python, runtime.extra("onnx"))
            trial.call(command, "model", "fetch", *filter(None, [chosen]))
    except VaultError as error:
        session.warn(
            f"There is no model, so search runs on keywords. {error.message} Later: `memory model fetch`."
        )


def model_for_trial() -> str:
    """The model in use, by a name that works under another HOME and sends nothing away."""
    model = model_in_use()
    return "onnx:" * (model.kind == "onnx") + model.folder if model.folder else "none"


def demonstration(python: Path) -> str:
    """A real capture and search. If they fail, this runtime must not replace the one that works."""
    with trial.trial(trial.command_of(python), model_for_trial()) as memory:
        written, found = memory(*trial.CAPTURE), memory(*trial.SEARCH)
    if not found["hits"]:
        raise VaultError(
            "install_failed", "A lesson was saved and not found again.", "This is a bug; report it."
        )
    lines = [
        f"$ memory {shlex.join(trial.CAPTURE)}",
        f"Saved {written['path']}",
        f"$ memory {shlex.join(trial.SEARCH)}",
        f"{found['hits'][0]['path']} ({found['mode']} search)",
        found["hits"][0]["text"].replace("\n\n", "\n"),
    ]
    return "\n".join(lines)
