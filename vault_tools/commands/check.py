"""`memory check`: test the premises of the entries, and run nothing."""

from dataclasses import dataclass

from vault_tools.core.requests import AllProjects, AsOf, Budget, Request
from vault_tools.core.session import Session
from vault_tools.services import premise_report
from vault_tools.services.premise_report import Checks
from vault_tools.vault import limits


@dataclass(frozen=True, kw_only=True)
class Check(Request[Checks]):
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def check(session: Session, request: Check) -> Checks:
    return premise_report.report(
        premise_report.test_all(session, session.view(request.all, request.as_of)), request.budget
    )
