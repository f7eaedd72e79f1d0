"""`memory uninstall`: remove the set-up, and keep all data."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from vault_tools.clients import (
    diagnostics,
    launcher,
    manifest,
    permission_rules,
    plan,
    runtime,
    service,
    table,
    wanted_parts,
)
from vault_tools.clients.manifest import Choices, Manifest
from vault_tools.clients.parts import Part
from vault_tools.commands.table import SPELLINGS
from vault_tools.core.requests import Arg, texts
from vault_tools.core.session import Session
from vault_tools.services import installation
from vault_tools.services.installation import SetupRequest, SetupResult


@dataclass(frozen=True, kw_only=True)
class Uninstall(SetupRequest):
    """The options of `memory uninstall`. With none that says "only", everything goes."""

    mcp: Annotated[bool, Arg("only the MCP server's registrations")] = False
    service: Annotated[bool, Arg("only the service")] = False
    observe: Annotated[bool, Arg("only the hooks that observe")] = False


def uninstall(session: Session, request: Uninstall) -> SetupResult:
    """Remove all of the installation or the named parts, once the person agrees to the plan."""
    installed = manifest.load()
    dropped_clients = table.parse_names(texts(request.client))
    if not installed.files:
        _recover_lost_manifest(installed)
    is_partial = bool(request.client or request.mcp or request.service or request.observe)
    remaining = Choices()
    parts = []
    if is_partial and installed.files:
        remaining = _remaining_choices(installed.choices, request, dropped_clients)
        parts = _list_parts(launcher.installed_python() or Path(sys.executable), remaining)

    actions = []
    if not is_partial and runtime.home().exists():
        actions.append(f"remove the runtime in {runtime.home()}")
    actions.append(f"keep the vault in {session.vault.root}, and all settings, keys and models")
    steps = plan.steps_for(parts, installed, session.vault_roots)
    proposal = installation.describe_plan(actions, steps, with_diffs=request.dry_run)
    if not installation.confirm_plan(session, request, proposal):
        return proposal

    if installed.choices.service and not remaining.service:
        service.stop()
    installed.choices = remaining
    # Planned again, since the files may have changed while the person was asked.
    steps = plan.steps_for(parts, installed, session.vault_roots)
    result = installation.carry_out(actions, steps, installed)
    if is_partial:
        # Without --observe, the hook after a tool call has another command.
        fix = diagnostics.codex_trust_fix(remaining)
        return replace(result, to_do=[fix] if fix else [])
    runs_from_our_runtime = Path(sys.prefix).is_relative_to(runtime.home())
    if runs_from_our_runtime:
        return result
    return replace(result, to_do=[f"Remove {runtime.DISTRIBUTION} with the tool that installed it."])


def _recover_lost_manifest(installed: Manifest) -> None:
    """If our launcher is there, record as ours whatever is exactly as we would write it."""
    python = launcher.installed_python()
    if python is None:
        return
    installed.choices = Choices(clients=table.present_clients())
    for step in plan.steps_for(_list_parts(python, installed.choices), installed, vaults=[]):
        if step.action == "keep" and step.record:
            installed.files[str(step.path)] = step.record


def _remaining_choices(choices: Choices, request: Uninstall, dropped_clients: list[str]) -> Choices:
    return replace(
        choices,
        clients=[name for name in choices.clients if name not in dropped_clients],
        mcp=choices.mcp and not request.mcp,
        service=choices.service and not request.service,
        observe=choices.observe and not request.observe,
    )


def _list_parts(python: Path, choices: Choices) -> list[Part]:
    return wanted_parts.list_parts(python, choices, permission_rules.from_table(SPELLINGS))
