"""`memory install`: show the plan, ask, and then change only what is ours."""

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
from vault_tools.clients.manifest import Choices, Manifest
from vault_tools.clients.plan import Step
from vault_tools.commands.install import first_import, questions, setup
from vault_tools.commands.table import SPELLINGS
from vault_tools.core.requests import REPEATABLE, Arg, Texts, texts
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.services import installation
from vault_tools.services.installation import Ask, SetupRequest, SetupResult
from vault_tools.vault.vault import Vault

_EXTRAS = ("onnx", "documents")


@dataclass(frozen=True, kw_only=True)
class Install(SetupRequest):
    """The options of `memory install`."""

    force: Annotated[bool, Arg("replace what is in the way, after a backup")] = False
    vault: Annotated[str | None, Arg("create or adopt the vault there", "FOLDER")] = None
    review: Annotated[
        Literal["ask", "strict"] | None, Arg("ask, or strict if your clients run without prompts", "MODE")
    ] = None
    work: Annotated[Texts, Arg("give its repositories their own vault", "FOLDER", cli_note=REPEATABLE)] = ()
    claude_memory: Annotated[
        Literal["keep", "off"] | None, Arg("keep or off: what becomes of Claude Code's own memory", "MODE")
    ] = None
    model: Annotated[str | None, Arg("a hub name, a folder or `none`", "NAME")] = None
    extra: Annotated[Texts, Arg("add the libraries for onnx or documents", "NAME", cli_note=REPEATABLE)] = ()
    mcp: Annotated[bool, Arg("also register the MCP server with the clients")] = False
    service: Annotated[bool, Arg("keep `memory serve` running, under systemd or launchd")] = False
    observe: Annotated[bool, Arg("let hooks note your prompts and commands, to propose preferences")] = False
    agreed: Annotated[bool, Arg("the plan was already agreed to, as in `python3 install`")] = False


def install(session: Session, request: Install) -> SetupResult:
    """Set up or update the vault, a search model and the clients, once the person agrees to the plan."""
    _require_known_extras(request)
    installed = manifest.load()
    clients = table.choose_clients(texts(request.client))
    vault = setup.choose_vault(session, request.vault)
    warning = diagnostics.sync_warning(vault.root)
    if warning:
        session.warn(warning)
    is_update = bool(installed.files)
    if session.caller.ask and not (request.yes or request.dry_run or is_update):
        request = _with_answers(session.caller.ask, request, clients, vault)
    installed.choices = installed.choices.updated_with(_requested_choices(request, clients))

    vault_roots = [vault.root, *session.vault_roots]
    actions = _describe_actions(request, vault, installed.choices)
    steps = _plan_steps(Path(sys.executable), installed, vault_roots, request.force)
    wanted_model = request.model or session.model_name or "the default (about 130 MB), unless one is here"
    planned = [*actions, f"get a search model: {wanted_model}"]
    proposal = installation.describe_plan(planned, steps, with_diffs=request.dry_run)
    if not installation.confirm_plan(session, request, proposal, request.agreed):
        return proposal
    _refuse_bypass_of_strict_review(session, request, vault)
    _require_launcher(steps)

    session = session.with_vault(vault)
    python = setup.prepare_runtime(installed.choices.extras)
    session = setup.fetch_model(session, python, request.model)
    demonstration = setup.demonstrate(session, python)
    setup.set_up_vault(session, is_named=bool(request.vault), review=request.review, work=texts(request.work))
    # Planned again, since the runtime may be a new one, and the files may have changed in the meantime.
    steps = _plan_steps(python, installed, vault_roots, request.force)
    result = installation.carry_out([*actions, _describe_search(session)], steps, installed)

    to_do = _start_service(installed.choices)
    to_do += diagnostics.left_to_do(installed.choices, vault.settings().review)
    if not is_update:
        to_do += first_import.offer(session, may_ask=not request.yes)
    to_do += first_import.name_leftovers(session)
    return replace(result, demonstration=demonstration, to_do=to_do)


def _require_known_extras(request: Install) -> None:
    unknown = set(texts(request.extra)) - set(_EXTRAS)
    if unknown:
        raise UsageError(f"There is no extra {min(unknown)!r}.", f"Use {' or '.join(_EXTRAS)}.")


def _with_answers(ask: Ask, request: Install, clients: list[str], vault: Vault) -> Install:
    """Return the request with the person's answers to what its options leave open."""
    is_strict = vault.settings().review == "strict"
    if not request.review and not is_strict:
        review = questions.ask_review_mode(ask, diagnostics.clients_without_prompts(clients))
        request = replace(request, review=review)
    if not request.work:
        request = replace(request, work=questions.ask_work_folders(ask))
    if not request.claude_memory and "claude" in clients and diagnostics.claude_memory_is_on():
        request = replace(request, claude_memory=questions.ask_claude_memory(ask))
    return request


def _requested_choices(request: Install, clients: list[str]) -> Choices:
    return Choices(
        clients=clients,
        mcp=request.mcp,
        service=request.service,
        observe=request.observe,
        claude_memory=request.claude_memory,
        extras=texts(request.extra),
    )


def _describe_actions(request: Install, vault: Vault, choices: Choices) -> list[str]:
    """Return the lines of the plan that are not about one file or the model."""
    actions = []
    if runtime.runs_from_a_cache():
        actions.append(f"copy this package to {runtime.home()}, since it runs from a cache")
    if vault.exists:
        actions.append(f"use the vault in {vault.root}")
    elif vault.root.is_dir():
        actions.append(f"adopt the vault in {vault.root}")
    else:
        actions.append(f"create the vault in {vault.root}")
    if request.review:
        actions.append(f"set the review mode to {request.review}")
    for folder in texts(request.work):
        actions.append(f"give the repositories below {folder} a vault of their own")
    actions.append(f"set up these clients: {table.join_titles(choices.clients)}")
    return actions


def _describe_search(session: Session) -> str:
    """Return the line that says which model is in use, which may not be the one that was planned."""
    model = installation.model_in_use(session)
    if model.problem or model.kind == "none":
        return "search on keywords, with no model"
    return f"use the search model {model.name}"


def _plan_steps(python: Path, installed: Manifest, vault_roots: list[Path], force: bool) -> list[Step]:
    parts = wanted_parts.list_parts(python, installed.choices, permission_rules.from_table(SPELLINGS))
    return plan.steps_for(parts, installed, vault_roots, force)


def _refuse_bypass_of_strict_review(session: Session, request: Install, vault: Vault) -> None:
    """Under strict review, refuse another vault or `--review ask` unless a person has said yes."""
    if vault.root != session.vault.root or texts(request.work):
        session.require_a_yes()
    if request.review == "ask":
        session.with_vault(vault).require_a_yes()


def _require_launcher(steps: list[Step]) -> None:
    """Refuse the whole plan if its first step, the launcher, cannot be carried out."""
    problem = steps[0].problem
    if problem:
        raise VaultError(
            "exists", f"Everything starts through the launcher, but {problem.cause}", problem.fix
        )


def _start_service(choices: Choices) -> list[str]:
    """Start the service if it was chosen, and return what is left for the person to do about it."""
    if not choices.service:
        return []
    failure = service.start()
    return [failure] if failure else []
