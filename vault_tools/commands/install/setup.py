"""What `memory install` provides besides files: a runtime, the vault, a model, and proof that they work."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

from vault_tools.clients import runtime, selftest
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.local import machine_settings, workspaces
from vault_tools.models.store import DEFAULT
from vault_tools.services import installation, vault_settings
from vault_tools.services.workspace_setup import add_workspace
from vault_tools.text import context_markers
from vault_tools.vault.vault import Vault

_BUG_HINT = "This is a bug; report it."


def choose_vault(session: Session, folder: str | None) -> Vault:
    """Return the personal vault in `folder`, or without one the session's. Refuse an unfit folder."""
    if not folder:
        return session.vault
    vault = Vault(workspaces.absolute(folder), workspaces.PERSONAL, is_personal=True)
    for name, workspace in workspaces.load_all().items():
        if name != workspaces.PERSONAL and _overlap(vault.root, workspace.root):
            message = f"{vault.root} overlaps another workspace's vault."
            raise VaultError("bad_path", message, "Choose another folder.")
    if vault.root.is_file() or _overlap(vault.root, runtime.home().resolve()):
        raise VaultError(
            "bad_path", f"{vault.root} cannot be a vault.", "Name a folder that is for it alone."
        )
    vault.require_known_format()
    return vault


def prepare_runtime(extras: list[str]) -> Path:
    """Return the Python that the launcher will start, with the libraries of `extras` installed."""
    python = Path(sys.executable)
    if runtime.runs_from_a_cache():
        python = runtime.build_from_this_package()
    for name in extras:
        runtime.add_extra(python, name)
    return python


def fetch_model(session: Session, python: Path, name: str | None) -> Session:
    """Get the named search model, or any if none works yet, and return a session that uses it.

    A failure is only a warning, since the rest works without a model.
    """
    if not name and _has_model_or_wants_none(session):
        return session
    try:
        _fetch_in_runtime(python, name or session.model_name)
    except VaultError as error:
        session.warn(
            f"There is no model, so search runs on keywords. {error.message} Later: `memory model fetch`."
        )
    # The fetch may have changed the model setting, which a session reads only once.
    return replace(session)


def demonstrate(session: Session, python: Path) -> str:
    """Save a lesson in a temporary vault, find it, let it hold a wrong command, and return the transcript.

    It raises if that fails, so that a broken runtime never replaces one that works.
    """
    capture = (*selftest.CAPTURE, *selftest.TRIGGER)
    model = installation.model_for_selftest(session)
    with selftest.temporary_home(runtime.memory_command(python), model) as home:
        written = home.run(*capture)
        found = home.run(*selftest.SEARCH)
        reason = home.reason_to_hold(selftest.WRONG_COMMAND)
        is_right_command_held = home.reason_to_hold(selftest.RIGHT_COMMAND) is not None
    if not found["hits"]:
        raise VaultError("install_failed", "A lesson was saved and not found again.", _BUG_HINT)
    if reason is None or is_right_command_held:
        message = "A lesson's trigger did not tell the wrong command from the right one."
        raise VaultError("install_failed", message, _BUG_HINT)
    lines = [
        f"$ memory {shlex.join(capture)}",
        f"Saved {written['path']}",
        f"$ memory {shlex.join(selftest.SEARCH)}",
        f"{found['hits'][0]['path']} ({found['mode']} search)",
        "",
        f"An agent tries `{selftest.WRONG_COMMAND}`. It is held, and the agent is told:",
        *_indent_for_a_person(reason),
        f"It tries `{selftest.RIGHT_COMMAND}`. That passes.",
    ]
    return "\n".join(lines)


def set_up_vault(session: Session, is_named: bool, review: str | None, work: list[str]) -> None:
    """Create or adopt the vault, set its review mode, and give the `work` folders a workspace.

    A vault that `is_named` by the person becomes this machine's personal one.
    """
    with session.writer.locked():
        session.vault.link_shortcuts()
    if is_named:
        machine_settings.put("vault", str(session.vault.root))
    if review and review != session.vault.settings().review:
        vault_settings.put(session, "review", review)
    if work:
        add_workspace(session, "work", work)


def _indent_for_a_person(reason: str) -> list[str]:
    """Return the lines of a hold's reason, without the blank ones and the frame that only a model needs."""
    frame = ("", context_markers.OPEN, context_markers.NOTICE, context_markers.CLOSE)
    return [f"  {line}" for line in reason.splitlines() if line not in frame]


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _has_model_or_wants_none(session: Session) -> bool:
    model = installation.model_in_use(session)
    if model.problem:
        return False
    return model.kind != "none" or bool(session.model_name)


def _fetch_in_runtime(python: Path, name: str | None) -> None:
    """Run `memory model fetch` in the runtime, which may not be this process.

    If the model needs the `onnx` extra, or the default cannot be had, it tries again with that extra.
    """
    command = runtime.memory_command(python)
    try:
        selftest.run_json(command, "model", "fetch", name or DEFAULT)
    except VaultError as error:
        if name and error.code != "missing_extra":
            raise
        runtime.add_extra(python, "onnx")
        # Without a name, `model fetch` may fall back on another model.
        arguments = [name] if name else []
        selftest.run_json(command, "model", "fetch", *arguments)
