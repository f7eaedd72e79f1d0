"""`memory run-checks`: test the premises, and also run the approved `cmd:` checks."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from vault_tools.core.requests import Arg, Budget, Request, Texts, texts
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.guards.premises.evaluation import CheckResult
from vault_tools.guards.premises.syntax import parse_check
from vault_tools.local import approved_commands
from vault_tools.services.premise_report import Checked, Checks, evaluate_premises, make_report
from vault_tools.text.phrases import phrase
from vault_tools.vault import limits


@dataclass(frozen=True, kw_only=True)
class RunChecks(Request[Checks]):
    """The options of `memory run-checks`."""

    approve: Annotated[
        Texts, Arg("let this exact command run for this project on this machine", "COMMAND")
    ] = ()
    revoke: Annotated[Texts, Arg("take an approval back", "COMMAND")] = ()
    timeout: Annotated[int, Arg("the time limit of each command", "SECONDS")] = 60
    budget: Budget = limits.OUTPUT_CHARS


def run_checks(session: Session, request: RunChecks) -> Checks:
    """Record any change of approvals, then report every premise, running each approved command once."""
    slug = session.project()
    outcomes = evaluate_premises(session, session.view())
    assert session.checkout
    commands = _list_commands(outcomes)
    approved = _update_approvals(session, slug, request, commands)
    results = {
        command: _run_if_approved(command, approved, session.checkout.root, request.timeout)
        for command in commands
    }
    return make_report([_apply_result(checked, results) for checked in outcomes], request.budget)


def _list_commands(outcomes: list[Checked]) -> list[str]:
    """Return the command of each `cmd:` check, once."""
    commands = (parse_check(checked.test).command for checked in outcomes)
    return list(dict.fromkeys(filter(None, commands)))


def _update_approvals(session: Session, slug: str, request: RunChecks, commands: list[str]) -> set[str]:
    """Store what the request approves and revokes, and return the project's approved commands."""
    to_approve = _parse_commands(request.approve)
    unknown = to_approve.difference(commands)
    if unknown:
        hint = "Pass it exactly as `memory check` shows it."
        raise UsageError(f"No entry of {slug} has the check `cmd:{min(unknown)}`.", hint)
    if to_approve:
        session.require_a_yes()
    with approved_commands.editing_approvals(session.vault) as approvals:
        approved = {*approvals.get(slug, ()), *to_approve} - _parse_commands(request.revoke)
        approvals[slug] = sorted(approved)
    return approved


def _parse_commands(given: Texts) -> set[str]:
    """Return the commands of an option, which may be typed with or without `cmd:`."""
    return {parse_check(typed).command or typed.strip() for typed in texts(given)}


def _run_if_approved(command: str, approved: set[str], root: Path, seconds: int) -> CheckResult:
    if command in approved:
        from vault_tools.guards.premises.command_check import run_command_check

        return run_command_check(command, root, seconds)
    detail = phrase("not approved on this machine; pass {--approve} {command}", command=shlex.quote(command))
    return CheckResult("unchecked", detail)


def _apply_result(checked: Checked, results: dict[str, CheckResult]) -> Checked:
    command = parse_check(checked.test).command
    if not command:
        return checked
    return replace(checked, check=results[command].state, check_detail=results[command].detail)
