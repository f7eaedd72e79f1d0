"""Decides when the advice that runs agree on becomes a lesson, and words that lesson."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from vault_tools.learning.run_groups import Group
from vault_tools.learning.runs import Run
from vault_tools.text import dates
from vault_tools.text.display import one_line
from vault_tools.vault import layout

# One run is an accident, and two may be a coincidence.
RUNS_NEEDED = 3
# The tag of every lesson that was made from runs.
TAG = "learned"

# These keep a lesson short however many runs agree on it.
_QUOTED_RUNS = 3
_CITED_RUNS = 50
_TASK_CHARS = 120
_CAUSE_CHARS = 300

Stage = Literal["gathering", "opposed", "ready", "waiting", "accepted", "known", "rejected", "retired"]


@dataclass(frozen=True)
class Outcomes:
    """How many runs passed, and how many failed."""

    passed: int
    failed: int


@dataclass(frozen=True)
class Policy:
    """One piece of advice, and how far it has come towards being a lesson.

    `support` counts distinct runs. `before` and `after` count all the project's runs around `accepted`.
    """

    advice: str
    support: int
    needed: int
    status: Stage
    runs: list[str]
    opposed_by: list[str]
    path: str | None = None
    accepted: str | None = None
    before: Outcomes | None = None
    after: Outcomes | None = None


class EarlierLesson(NamedTuple):
    """A lesson that was proposed before, what became of it, and the paths of the runs that it cites."""

    status: Stage
    path: str
    cited_runs: set[str]


class LessonVersion(NamedTuple):
    """A lesson's file as it was committed at some time."""

    time: float
    data: bytes


def weigh_group(group: Group) -> Policy:
    """Return a group's policy as far as the runs alone decide it."""
    status: Stage
    if group.opponents:
        status = "opposed"
    elif group.support < RUNS_NEEDED:
        status = "gathering"
    else:
        status = "ready"
    return Policy(
        advice=group.advice,
        support=group.support,
        needed=RUNS_NEEDED,
        status=status,
        runs=[run.path for run in group.runs],
        opposed_by=[opponent.advice for opponent in group.opponents],
    )


def match_earlier_lesson(policy: Policy, lessons: Iterable[EarlierLesson]) -> Policy | None:
    """Return the policy with the status of the first lesson that was made from it, if one was.

    The runs that a lesson cites identify it, however the person has reworded it.
    """
    for lesson in lessons:
        if not lesson.cited_runs.isdisjoint(policy.runs):
            return replace(policy, status=lesson.status, path=lesson.path)
    return None


def weigh_against_guidance(policy: Policy, *, contradicted: str | None, repeated: str | None) -> Policy:
    """Return the policy, held back if it contradicts or repeats the entry at one of these paths."""
    if contradicted:
        return replace(policy, status="opposed", opposed_by=[*policy.opposed_by, contradicted])
    if repeated and policy.status == "ready":
        return replace(policy, status="known", path=repeated)
    return policy


def changes_inbox(policy: Policy) -> bool:
    """Return whether the policy is ready to be proposed, or has been opposed since it was proposed."""
    return policy.status == "ready" or (policy.status == "waiting" and bool(policy.opposed_by))


def add_outcomes(policy: Policy, runs: Sequence[Run], versions: Iterable[LessonVersion]) -> Policy:
    """Return an accepted policy with the outcomes of `runs` before and after its acceptance.

    It was accepted with the first of its lesson's `versions` that cites one of its runs.
    """
    for version in versions:
        cited = [run for run in runs if f"/{layout.below_folder(run.path)}".encode() in version.data]
        if any(run.path in policy.runs for run in cited):
            later = [run for run in runs if run.created >= version.time and run not in cited]
            earlier = [run for run in runs if run not in later]
            return replace(
                policy,
                accepted=dates.iso(version.time),
                before=_count_outcomes(earlier),
                after=_count_outcomes(later),
            )
    return policy


def word_lesson(group: Group) -> dict[str, str]:
    """Return the premise, guidance and reason of the lesson that a group becomes."""
    tasks = _list_examples((run.task for run in group.runs), _TASK_CHARS)
    causes = _list_examples((run.root_cause or run.result for run in group.runs), _CAUSE_CHARS)
    return {
        "premise": f"On tasks such as: {tasks}.",
        "guidance": group.advice,
        "why": f"{group.support} runs ended in this advice. What they found: {causes}.",
    }


def cite_runs(group: Group) -> list[str]:
    """Return the paths that a group's lesson gives as its evidence."""
    return [run.path for run in group.runs[:_CITED_RUNS]]


def _list_examples(texts: Iterable[str], limit: int) -> str:
    """Return the first few distinct texts as one line, each cut to `limit` characters."""
    distinct = list(dict.fromkeys(one_line(text, limit).rstrip(".。") for text in texts))
    return "; ".join(distinct[:_QUOTED_RUNS])


def _count_outcomes(runs: list[Run]) -> Outcomes:
    outcomes = [run.outcome for run in runs]
    return Outcomes(passed=outcomes.count("pass"), failed=outcomes.count("fail"))
