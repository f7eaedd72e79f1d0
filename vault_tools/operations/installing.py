"""`install` and `uninstall`: show the plan, ask, and then change only what is ours."""

import atexit
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

from vault_tools.clients import advice, apply, launcher, plan, record, rules, runtime, service, table, wanted
from vault_tools.clients.plan import Step
from vault_tools.clients.record import Choices, Record
from vault_tools.errors import UsageError, VaultError
from vault_tools.operations import provisions, setup_questions
from vault_tools.operations.requests import Arg, Request, Texts, texts
from vault_tools.operations.results import Result, Skipped
from vault_tools.operations.session import Session
from vault_tools.operations.table import SPELLINGS

EXTRAS = ("onnx", "documents")


@dataclass(frozen=True)
class FileChange:
    """`action` is create, update, replace, remove or skip. `diff` is given for `--dry-run`."""

    action: str
    path: str
    what: str
    diff: str | None


@dataclass(frozen=True)
class SetUp(Result):
    """Until `done`, `actions` and `changes` are only the plan. `skipped` says what was left alone."""

    done: bool
    actions: list[str]
    changes: list[FileChange]
    skipped: list[Skipped]
    demonstration: str | None = None
    to_do: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Planned(Request[SetUp]):
    yes: Annotated[bool, Arg("do not ask; take the defaults")] = False
    dry_run: Annotated[bool, Arg("show the diffs and change nothing")] = False
    client: Annotated[
        Texts, Arg(f"only this one of {', '.join(table.CLIENTS)}; may be repeated", "NAME")
    ] = ()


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


@dataclass(frozen=True, kw_only=True)
class Uninstall(Planned):
    mcp: Annotated[bool, Arg("only the MCP server's registrations")] = False
    service: Annotated[bool, Arg("only the service")] = False
    observe: Annotated[bool, Arg("only the hooks that observe")] = False


def install(session: Session, request: Install) -> SetUp:
    if unknown := set(texts(request.extra)) - set(EXTRAS):
        raise UsageError(f"There is no extra {min(unknown)!r}.", f"Use {' or '.join(EXTRAS)}.")
    installed, clients = record.load(), table.named(texts(request.client))
    vault = provisions.vault_at(session, request.vault)
    if warning := advice.sync_warning(vault.root):
        session.warn(warning)
    if session.caller.ask and not (request.yes or request.dry_run or installed.files):
        request = _answered(session.caller.ask, request, clients, vault.rules().review)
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
        parts = wanted.parts(python, choices, rules.of(SPELLINGS))
        return plan.steps(parts, installed, [vault.root, *session.vault_roots], request.force)

    proposal = _described(False, actions, planned := steps(), request.dry_run)
    if not _goes_ahead(session, request, proposal, request.agreed):
        return proposal
    # Another vault or `ask` would be a way round strict review. An update is not.
    if vault.root != session.vault.root or work:
        session.require_a_yes()
    session.vault = vault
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
    provisions.get_model(session, python, request.model)
    demonstration = provisions.demonstration(python)
    provisions.set_up_vault(session, bool(request.vault), request.review, work)
    installed.choices = choices
    result = _carried_out(actions, steps(), installed)
    to_do = [service.start() if choices.service else None, *advice.left_to_do(choices, vault.rules().review)]
    return replace(result, demonstration=demonstration, to_do=list(filter(None, to_do)))


def uninstall(session: Session, request: Uninstall) -> SetUp:
    installed, dropped = record.load(), table.named(texts(request.client) or ["none"])
    if not installed.files and (python := launcher.python()):
        # The record is lost. Whatever is exactly as we would write it is ours.
        installed.choices = Choices(table.named([]))
        found = plan.steps(wanted.parts(python, installed.choices, rules.of(SPELLINGS)), installed, [])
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
        parts = wanted.parts(launcher.python() or Path(sys.executable), choices, rules.of(SPELLINGS))
    actions = [f"remove the runtime in {runtime.home()}"] * (runtime.home().exists() and not is_partial)
    actions.append(f"keep the vault in {session.vault.root}, and all settings, keys and models")
    proposal = _described(False, actions, plan.steps(parts, installed, session.vault_roots), request.dry_run)
    if not _goes_ahead(session, request, proposal):
        return proposal
    if old.service and not choices.service:
        service.stop()
    installed.choices = choices
    result = _carried_out(actions, plan.steps(parts, installed, session.vault_roots), installed)
    is_foreign = not (is_partial or Path(sys.prefix).is_relative_to(runtime.home()))
    return replace(
        result, to_do=[f"Remove {runtime.DISTRIBUTION} with the tool that installed it."] * is_foreign
    )


def _answered(ask: setup_questions.Ask, request: Install, clients: list[str], review: str) -> Install:
    if not request.review and review != "strict":
        request = replace(request, review=setup_questions.review_mode(ask, advice.unprompted(clients)))
    if not request.work:
        request = replace(request, work=setup_questions.work_folders(ask))
    if not request.claude_memory and "claude" in clients and advice.claude_remembers():
        request = replace(request, claude_memory=setup_questions.claude_memory(ask))
    return request


def _goes_ahead(session: Session, request: Planned, proposal: SetUp, agreed: bool = False) -> bool:
    if request.dry_run or request.yes or agreed:
        return not request.dry_run
    if not session.caller.ask:
        session.warn(f"To go ahead, run `memory {session.operation.name}` at a terminal, or add --yes.")
        return False
    changes = (f"{change.action} {change.path} ({change.what})" for change in proposal.changes)
    lines = [
        "The plan:",
        *proposal.actions,
        *changes,
        *(its.reason for its in proposal.skipped),
        *session.warnings,
    ]
    if not setup_questions.agrees(session.caller.ask, "\n  ".join(lines) + "\nGo ahead?"):
        raise VaultError("cancelled", "Nothing was changed.", "`--dry-run` shows the diffs.")
    return True


def _carried_out(actions: list[str], steps: list[Step], installed: Record) -> SetUp:
    earlier = set(installed.backups)
    done = apply.apply(steps, installed)
    moved = [f"back up {place} to {to}" for place, to in installed.backups.items() if place not in earlier]
    # Last of all, since an uninstall removes the code that is running.
    atexit.register(runtime.remove_unused, runtime.home(), launcher.path())
    apply.tidy(installed)
    return _described(True, actions + moved, done, False)


def _described(done: bool, actions: list[str], steps: list[Step], diffs: bool) -> SetUp:
    changes = [
        FileChange(step.action, str(step.path), step.what, step.diff if diffs else None)
        for step in steps
        if step.action != "keep"
    ]
    return SetUp(done, actions, changes, [Skipped(str(s.path), str(s.problem)) for s in steps if s.problem])
