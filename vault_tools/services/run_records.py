"""The steps of `memory learn` and the `loop.*` tasks: record a run, list policies, propose lessons."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal

from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import Arg, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.learning.cleaning import clean_text
from vault_tools.learning.run_lessons import Policy
from vault_tools.learning.runs import Run
from vault_tools.services import run_lessons
from vault_tools.services.queue import Proposed, proposed_lines
from vault_tools.text.display import counted
from vault_tools.text.phrases import CommandName, options, phrase
from vault_tools.vault import limits, paths
from vault_tools.vault.change import Change
from vault_tools.vault.revisions import NEW

# A reflection becomes part of a lesson, so it is held to a few paragraphs.
_REFLECTION_CHARS = 4_000


@dataclass(frozen=True)
class RecordedRun:
    """Where a run was recorded, and whether it was there already."""

    path: str
    fingerprint: str
    status: Literal["recorded", "duplicate"]


@dataclass(frozen=True)
class Learned(Recalled):
    """What the runs teach. After a run was given, `policies` holds only the one that it belongs to."""

    run: RecordedRun | None = None
    policies: list[Policy] = field(default_factory=list)
    candidates: list[Proposed] = field(default_factory=list)

    def blocks(self) -> Iterator[Block]:
        if self.run and self.run.status == "recorded":
            yield Line(f"Recorded {self.run.path}")
        elif self.run:
            yield Line(f"Already recorded: {self.run.path}")
        elif not self.policies:
            yield Line("No run has ended in advice yet. `memory learn --help` shows how to record one.")
        for policy in self.policies:
            yield _show_policy(policy)
        yield from proposed_lines(self.candidates)


@dataclass(frozen=True, kw_only=True)
class ListPolicies(Request[Learned]):
    """A request for the project's policies."""

    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True, kw_only=True)
class RecordRun(Request[Learned]):
    """A finished task, and the reflection on it."""

    task: Annotated[str, Arg("what was to be done")] = ""
    result: Annotated[str, Arg("what happened")] = ""
    outcome: Annotated[Literal["pass", "fail"] | None, Arg("pass or fail", "OUTCOME")] = None
    root_cause: Annotated[str, Arg("why it went that way", limit=_REFLECTION_CHARS)] = ""
    next_change: Annotated[str, Arg("what to do next time, in one sentence", limit=_REFLECTION_CHARS)] = ""


def record_run(session: Session, request: RecordRun) -> RecordedRun:
    """Write a run's file, unless the same run is there already."""
    slug = session.project()
    mask = session.vault.settings().mask
    run = Run(
        task=clean_text(request.task, mask),
        result=clean_text(request.result, mask),
        root_cause=clean_text(request.root_cause, mask),
        next_change=clean_text(request.next_change, mask),
        outcome=request.outcome or "",
    )
    _require_complete(session, run)
    path = run.path_in(slug)
    with session.writer.locked():
        if paths.read(session.vault.root, path) is not None:
            return RecordedRun(path=path, fingerprint=run.fingerprint, status="duplicate")
        change = Change(path, NEW, run.to_markdown(session.caller.source).encode())
        session.write([change], f"learn: {run.task}", [f"runs/{slug}"])
    return RecordedRun(path=path, fingerprint=run.fingerprint, status="recorded")


def list_policies(session: Session, request: ListPolicies) -> Learned:
    """Return the project's policies, and change nothing."""
    return _fit_to_budget(run_lessons.report_policies(session), [], request.budget)


def propose_lessons(session: Session, request: ListPolicies) -> Learned:
    """Propose the lessons that are ready, and return them with the project's policies."""
    update = run_lessons.update_inbox(session)
    return _fit_to_budget(update.policies, update.proposed, request.budget)


def _require_complete(session: Session, run: Run) -> None:
    needed = {"--task": run.task, "--result": run.result, "--outcome": run.outcome}
    missing = [flag for flag, value in needed.items() if not value]
    if missing:
        raise UsageError(
            phrase(
                "{command} needs {flags}.", command=CommandName(session.command.name), flags=options(missing)
            ),
            phrase(
                "A run has {--task}, {--result} and {--outcome}, "
                "and teaches through {--root-cause} and {--next-change}."
            ),
        )


def _fit_to_budget(policies: list[Policy], proposed: list[Proposed], budget: int) -> Learned:
    kept = capped(policies, _measure_policy, budget)
    return Learned(policies=kept, candidates=proposed, omitted=len(policies) - len(kept))


def _measure_policy(policy: Policy) -> int:
    return sum(len(text) for text in [policy.advice, *policy.runs, *policy.opposed_by])


def _show_policy(policy: Policy) -> Quote:
    support = counted(policy.support, "distinct run")
    if policy.support < policy.needed:
        support += f" of the {policy.needed} that it takes"
    facts = [support]
    if policy.path:
        facts.append(policy.path)
    if policy.before and policy.after:
        facts += [
            f"before {policy.accepted}: {policy.before.passed} passed, {policy.before.failed} failed",
            f"since: {policy.after.passed} passed, {policy.after.failed} failed",
        ]
    lines = [policy.advice, *(f"  opposed by: {opponent}" for opponent in policy.opposed_by)]
    return Quote(heading=policy.status, facts=tuple(facts), text="\n".join(lines))
