"""`memory check`: test the premises of the entries, and run nothing."""

from dataclasses import dataclass

from vault_tools.core.requests import AllProjects, AsOf, Budget, Request
from vault_tools.core.session import Session
from vault_tools.services.premise_report import Checks, evaluate_premises, make_report
from vault_tools.vault import limits


@dataclass(frozen=True, kw_only=True)
class Check(Request[Checks]):
    """The options of `memory check`."""

    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def check(session: Session, request: Check) -> Checks:
    """Report whether each entry's premise holds in the caller's checkout."""
    view = session.view(request.all, request.as_of)
    return make_report(evaluate_premises(session, view), request.budget)
