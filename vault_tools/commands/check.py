"""`memory check`: test the premises of the entries, and run nothing."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.core.requests import AllProjects, Arg, AsOf, Budget, Request
from vault_tools.core.session import Session
from vault_tools.core.times import parse_time_option
from vault_tools.local import bindings
from vault_tools.services.premise_report import Checks, evaluate_premises, make_report, require_folder
from vault_tools.vault import limits


@dataclass(frozen=True, kw_only=True)
class Check(Request[Checks]):
    """The options of `memory check`."""

    team: Annotated[
        bool, Arg("test the files in .agents/lessons as they are on disk, for a project's CI")
    ] = False
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def check(session: Session, request: Check) -> Checks:
    """Report whether each entry's premise holds in the caller's checkout."""
    if request.team:
        return _check_team(session, request)
    view = session.view(request.all, request.as_of)
    return make_report(evaluate_premises(session, view), request.budget)


def _check_team(session: Session, request: Check) -> Checks:
    """Test the team's folder of the named checkout, or else of the current one."""
    from vault_tools.services import team_check

    root = (session.checkout or bindings.checkout_of(Path.cwd())).root
    require_folder(root)
    as_of = parse_time_option(request.as_of, "--as-of") if request.as_of else time.time()
    return make_report(team_check.check_folder(root, as_of), request.budget)
