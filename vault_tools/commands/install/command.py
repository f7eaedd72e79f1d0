"""Shows the plan of an installation, asks, and then changes only what is ours."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from vault_tools.clients import (
    diagnostics,
    manifest,
    permission_rules,
    plan,
    runtime,
    service,
    table,
    wanted_parts,
)
from vault_tools.clients.plan import Step
from vault_tools.commands.install import questions, setup
from vault_tools.commands.table import SPELLINGS
from vault_tools.core.requests import Arg, Texts, texts
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.services import installation
from vault_tools.services.installation import Planned, SetUp

EXTRAS = ("onnx", "documents")


@dataclass(frozen=True, kw_only=True)
class Install(Planned):
    force: Annotated[bool, Arg("replace what is in the way, after a backup")] = False
    vault: Annotated[str | None, Arg("create or adopt the vault there", "FOLDER")] = None
    review: Annotated[
        Literal["ask", "strict"] | None, Arg("ask, or strict if your clients run without prompts", "MODE")
    ] = None
    work: Annotated[Texts, Arg("give its repositories their own vault; may be repeated", "FOLDER")] = ()
    claude_memory: Annotated[
        Literal["keep", "off"] | None, Arg("keep or off: what becomes of Claude Code's own memory", "MODE")
    ] = None
    model: Annotated[str | None, Arg("a hub name, a folder or `none`", "NAME")] = None
    extra: Annotated[Texts, Arg("add the libraries for onnx or documents; may be repeated", "NAME")] = ()
    mcp: Annotated[bool, Arg("also register the MCP server with the clients")] = False
    service: Annotated[bool, Arg("keep `memory serve` running, under systemd or launchd")] = False
    observe: Annotated[bool, Arg("let hooks note your prompts and commands, to propose preferences")] = False
    agreed: Annotated[bool, Arg("the plan was already agreed to, as in `python3 install`")] = False


def install(session: Session, request: Install) -> SetUp:
    if unknown := set(texts(request.extra)) - set(EXTRAS):
        raise UsageError(f"There is no extra {min(unknown)!r}.", f"Use {' or '.join(EXTRAS)}.")
    installed, clients = manifest.load(), table.named(texts(request.client))
    vault = setup.vault_at(session, request.vault)
    if warning := diagnostics.sync_warning(vault.root):
        session.warn(warning)
    if session.caller.ask and not (request.yes or request.dry_run or installed.files):
        request = _answered(session.caller.ask, request, clients, vault.settings().review)
    choices = installed.choices.joined(
        clients, request.mcp, request.service, request.observe, request.claude_memory
    )
    choices.extras = sorted({*choices.extras, *texts(request.extra)})
    python, work = Path(sys.executable), texts(request.work)
    verb = "use" if vault.exists else "adopt" if vault.root.is_dir() else "create"
    actions = [
        *[f"copy this package to {runtime.home()}, since it runs from a cache"] * runtime.is_borrowed(),
        f"{verb} the vault in {vault.root}",
        *[f"set the review mode to {request.review}"] * bool(request.review),
        *(f"give the repositories below {folder} a vault of their own" for folder in work),
        f"use the search model {request.model or session.model_name or 'by default (about 130 MB)'}",
        f"set up these clients: {table.titles(choices.clients)}",
    ]

    def steps() -> list[Step]:
        parts = wanted_parts.parts(python, choices, permission_rules.from_table(SPELLINGS))
        return plan.steps(parts, installed, [vault.root, *session.vault_roots], request.force)

    proposal = installation.describe_steps(False, actions, planned := steps(), request.dry_run)
    if not installation.confirm_plan(session, request, proposal, request.agreed):
        return proposal
    # Another vault or `ask` would be a way round strict review. An update is not.
    if vault.root != session.vault.root or work:
        session.require_a_yes()
    session = session.with_vault(vault)
    if request.review == "ask":
        session.require_a_yes()
    if blocked := planned[0].problem:
        raise VaultError(
            "exists", f"Everything starts through the launcher, but {blocked.cause}", blocked.fix
        )
    if runtime.is_borrowed():
        python = runtime.build_from_this_package()
    for name in choices.extras:
        runtime.add(python, runtime.extra(name))
    setup.get_model(session, python, request.model)
    demonstration = setup.demonstration(python)
    setup.set_up_vault(session, bool(request.vault), request.review, work)
    installed.choices = choices
    result = installation.carry_out(actions, steps(), installed)
    to_do = [
        service.start() if choices.service else None,
        *diagnostics.left_to_do(choices, vault.settings().review),
    ]
    return replace(result, demonstration=demonstration, to_do=list(filter(None, to_do)))


def _answered(ask: installation.Ask, request: Install, clients: list[str], review: str) -> Install:
    if not request.review and review != "strict":
        request = replace(request, review=questions.review_mode(ask, diagnostics.unprompted(clients)))
    if not request.work:
        request = replace(request, work=questions.work_folders(ask))
    if not request.claude_memory and "claude" in clients and diagnostics.claude_remembers():
        request = replace(request, claude_memory=questions.claude_memory(ask))
    return request
