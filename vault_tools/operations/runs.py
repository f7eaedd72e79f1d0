"""The learning chain: record a run, group the advice, propose what three runs agree on.

Each step works only from the vault's files, so any of them can be repeated, or resumed after a crash.
"""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from vault_tools.errors import UsageError
from vault_tools.learning.cleaning import cleaned
from vault_tools.learning.runs import Run
from vault_tools.operations import policies
from vault_tools.operations.policies import Policy
from vault_tools.operations.proposing import Proposed
from vault_tools.operations.requests import Arg, Budget, Request
from vault_tools.operations.results import Recalled, capped
from vault_tools.operations.session import Session
from vault_tools.vault import limits, paths
from vault_tools.vault.text import NEW
from vault_tools.vault.writer import Change


@dataclass(frozen=True)
class Recorded:
    path: str
    fingerprint: str
    status: Literal["recorded", "duplicate"]


@dataclass(frozen=True)
class Learned(Recalled):
    """After a run was given, `policies` holds only the one that it belongs to."""

    run: Recorded | None = None
    policies: list[Policy] = field(default_factory=list)
    candidates: list[Proposed] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Weigh(Request[Learned]):
    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True, kw_only=True)
class Reflect(Request[Learned]):
    task: Annotated[str, Arg("what was to be done")] = ""
    result: Annotated[str, Arg("what happened")] = ""
    outcome: Annotated[Literal["pass", "fail"] | None, Arg("pass or fail", "OUTCOME")] = None
    root_cause: Annotated[str, Arg("why it went that way", limit=4_000)] = ""
    next_change: Annotated[str, Arg("what to do next time, in one sentence", limit=4_000)] = ""


@dataclass(frozen=True, kw_only=True)
class Learn(Reflect, Weigh):
    report: Annotated[bool, Arg("only show the evidence so far, and the outcomes around each lesson")] = False


def learn(session: Session, request: Learn) -> Learned:
    """With no run, it takes up the chain where it stopped."""
    has_run = any((request.task, request.result, request.outcome, request.root_cause, request.next_change))
    if request.report and has_run:
        raise UsageError("--report records nothing.", "Leave it out, or pass it alone.")
    if not has_run:
        return (suggest if request.report else generate)(session, request)
    run = _record(session, request)
    proposed, found = policies.settle(session)
    return Learned(run, [policy for policy in found if run.path in policy.runs], proposed)


def reflect(session: Session, request: Reflect) -> Learned:
    return Learned(_record(session, request))


def suggest(session: Session, request: Weigh) -> Learned:
    return _listing(policies.report(session), [], request.budget)


def generate(session: Session, request: Weigh) -> Learned:
    proposed, found = policies.settle(session)
    return _listing(found, proposed, request.budget)


def _record(session: Session, request: Reflect) -> Recorded:
    slug, mask = session.project(), session.vault.rules().mask
    task, result, root_cause, next_change = (
        cleaned(text, mask)
        for text in (request.task, request.result, request.root_cause, request.next_change)
    )
    given = {"--task": task, "--result": result, "--outcome": request.outcome}
    if missing := [flag for flag, value in given.items() if not value]:
        hint = "A run has --task, --result and --outcome, and teaches through --root-cause and --next-change."
        raise UsageError(f"`{session.operation.name}` needs {', '.join(missing)}.", hint)
    run = Run(task, result, root_cause, next_change, str(request.outcome))
    path = run.path_in(slug)
    with session.writer.locked():
        if paths.read(session.vault.root, path) is not None:
            return Recorded(path, run.fingerprint, "duplicate")
        change = Change(path, NEW, run.text(session.caller.source).encode())
        session.write([change], f"learn: {task}", [f"runs/{slug}"])
    return Recorded(path, run.fingerprint, "recorded")


def _listing(found: list[Policy], proposed: list[Proposed], budget: int) -> Learned:
    kept = capped(found, lambda p: len(p.advice) + sum(map(len, [*p.runs, *p.opposed_by])), budget)
    return Learned(None, kept, proposed, omitted=len(found) - len(kept))
