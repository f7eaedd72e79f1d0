"""`memory run-checks`: test the premises, and also run the approved `cmd:` checks."""

from dataclasses import dataclass, replace
from typing import Annotated

from vault_tools.core.requests import Arg, Budget, Request, Texts, texts
from vault_tools.core.results import CheckState
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.guards.premises.syntax import parse_check
from vault_tools.local import approved_commands
from vault_tools.services import premise_report
from vault_tools.services.premise_report import Checks
from vault_tools.vault import limits


@dataclass(frozen=True, kw_only=True)
class RunChecks(Request[Checks]):
    approve: Annotated[
        Texts, Arg("let this exact command run for this project on this machine", "COMMAND")
    ] = ()
    revoke: Annotated[Texts, Arg("take an approval back", "COMMAND")] = ()
    timeout: Annotated[int, Arg("the time limit of each command", "SECONDS")] = 60
    budget: Budget = limits.OUTPUT_CHARS


def run_checks(session: Session, request: RunChecks) -> Checks:
    import shlex

    from vault_tools.guards.premises import command_check

    slug, tested = session.project(), premise_report.test_all(session, session.view())
    assert session.checkout
    approve, revoke = (
        {parse_check(typed).command or typed.strip() for typed in texts(given)}
        for given in (request.approve, request.revoke)
    )
    if unknown := approve - {parse_check(checked.test).command for checked in tested}:
        hint = "Pass it exactly as `memory check` shows it."
        raise UsageError(f"No entry of {slug} has the check `cmd:{min(unknown)}`.", hint)
    if approve:
        session.require_a_yes()
    with approved_commands.editing_approvals(session.vault) as approvals:
        approved = approvals[slug] = sorted({*approvals.get(slug, ()), *approve} - revoke)
    verdicts: dict[str, tuple[CheckState, str]] = {}
    for position, checked in enumerate(tested):
        if command := parse_check(checked.test).command:
            if command not in approved:
                verdicts[command] = (
                    "unchecked",
                    f"not approved on this machine; pass --approve {shlex.quote(command)}",
                )
            elif command not in verdicts:
                verdicts[command] = command_check.run(command, session.checkout.root, request.timeout)
            tested[position] = replace(checked, check=verdicts[command][0], check_detail=verdicts[command][1])
    return premise_report.report(tested, request.budget)
