"""`memory uninstall`: remove the set-up, and keep all data."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from vault_tools.clients import (
    launcher,
    manifest,
    permission_rules,
    plan,
    runtime,
    service,
    table,
    wanted_parts,
)
from vault_tools.clients.manifest import Choices
from vault_tools.commands.table import SPELLINGS
from vault_tools.core.requests import Arg, texts
from vault_tools.core.session import Session
from vault_tools.services import installation
from vault_tools.services.installation import Planned, SetUp


@dataclass(frozen=True, kw_only=True)
class Uninstall(Planned):
    mcp: Annotated[bool, Arg("only the MCP server's registrations")] = False
    service: Annotated[bool, Arg("only the service")] = False
    observe: Annotated[bool, Arg("only the hooks that observe")] = False


def uninstall(session: Session, request: Uninstall) -> SetUp:
    installed, dropped = manifest.load(), table.named(texts(request.client) or ["none"])
    if not installed.files and (python := launcher.python()):
        # The record is lost. Whatever is exactly as we would write it is ours.
        installed.choices = Choices(table.named([]))
        found = plan.steps(
            wanted_parts.parts(python, installed.choices, permission_rules.from_table(SPELLINGS)),
            installed,
            [],
        )
        installed.files = {str(s.path): s.trace for s in found if s.action == "keep" and s.trace}
    old = installed.choices
    is_partial = bool(request.client or request.mcp or request.service or request.observe)
    choices = replace(
        old,
        clients=[name for name in old.clients if name not in dropped],
        mcp=old.mcp and not request.mcp,
        service=old.service and not request.service,
        observe=old.observe and not request.observe,
    )
    if not (is_partial and installed.files):
        choices, parts = Choices(), []
    else:
        parts = wanted_parts.parts(
            launcher.python() or Path(sys.executable), choices, permission_rules.from_table(SPELLINGS)
        )
    actions = [f"remove the runtime in {runtime.home()}"] * (runtime.home().exists() and not is_partial)
    actions.append(f"keep the vault in {session.vault.root}, and all settings, keys and models")
    proposal = installation.describe_steps(
        False, actions, plan.steps(parts, installed, session.vault_roots), request.dry_run
    )
    if not installation.confirm_plan(session, request, proposal):
        return proposal
    if old.service and not choices.service:
        service.stop()
    installed.choices = choices
    result = installation.carry_out(actions, plan.steps(parts, installed, session.vault_roots), installed)
    is_foreign = not (is_partial or Path(sys.prefix).is_relative_to(runtime.home()))
    return replace(
        result, to_do=[f"Remove {runtime.DISTRIBUTION} with the tool that installed it."] * is_foreign
    )
