"""Records a finished task as a run, and reports the lessons that runs agree on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal

from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import Arg, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.learning.cleaning import cleaned
from vault_tools.learning.runs import Run
from vault_tools.services import run_lessons
from vault_tools.services.queue import Proposed, proposed_lines
from vault_tools.services.run_lessons import Policy
from vault_tools.text.display import counted
from vault_tools.vault import limits, paths
from vault_tools.vault.revisions import NEW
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

    def blocks(self) -> Iterator[Block]:
        if run := self.run:
            yield Line(f"{'Recorded' if run.status == 'recorded' else 'Already recorded:'} {run.path}")
        elif not self.policies:
            yield Line("No run has ended in advice yet. `memory learn --help` shows how to record one.")
        yield from map(_policy, self.policies)
        yield from proposed_lines(self.candidates)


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


def suggest(session: Session, request: Weigh) -> Learned:
    return _listing(run_lessons.report(session), [], request.budget)


def generate(session: Session, request: Weigh) -> Learned:
    proposed, found = run_lessons.settle(session)
    return _listing(found, proposed, request.budget)


def record_run(session: Session, request: Reflect) -> Recorded:
    slug, mask = session.project(), session.vault.settings().mask
    task, result, root_cause, next_change = (
        cleaned(text, mask)
        for text in (request.task, request.result, request.root_cause, request.next_change)
    )
    given = {"--task": task, "--result": result, "--outcome": request.outcome}
    if missing := [flag for flag, value in given.items() if not value]:
        hint = "A run has --task, --result and --outcome, and teaches through --root-cause and --next-change."
        raise UsageError(f"`{session.command.name}` needs {', '.join(missing)}.", hint)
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


def _policy(policy: Policy) -> Quote:
    needed = f" of the {policy.needed} that it takes" * (policy.support < policy.needed)
    facts = [counted(policy.support, "distinct run") + needed, policy.path or ""]
    if policy.before and policy.after:
        facts.append(
            f"before {policy.accepted}: {policy.before.passed} passed, {policy.before.failed} failed"
        )
        facts.append(f"since: {policy.after.passed} passed, {policy.after.failed} failed")
    opposed = [f"  opposed by: {other}" for other in policy.opposed_by]
    return Quote(policy.status, tuple(filter(None, facts)), "\n".join([policy.advice, *opposed]))
