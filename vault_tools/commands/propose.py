"""`memory propose`: put a lesson, a fact or a procedure in the inbox."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Texts, texts
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services.new_entries import (
    GUIDANCE,
    PREMISE,
    WHY,
    Key,
    NewEntry,
    add_entry,
    compose_entry,
    require_not_paused,
)


@dataclass(frozen=True, kw_only=True)
class Propose(NewEntry):
    premise: Annotated[str, PREMISE] = ""
    guidance: Annotated[str, GUIDANCE] = ""
    why: Annotated[str, WHY] = ""
    text: Annotated[str, Arg("a plain fact, in place of the three parts")] = ""
    key: Key = None
    steps: Annotated[
        Texts, Arg("a step, which makes it a procedure; may be repeated", flags=("--step",))
    ] = ()


def propose(session: Session, request: Propose) -> Written:
    parts = _procedure(request) if request.steps else _lesson_or_fact(request)
    kind = "procedure" if request.steps else None
    require_not_paused(session)
    entry = compose_entry(session, request, parts, request.key, kind)
    return add_entry(session, entry, as_candidate=True)


def _lesson_or_fact(request: Propose) -> dict[str, str]:
    lesson = {"premise": request.premise, "guidance": request.guidance, "why": request.why}
    missing = [f"--{name}" for name, value in lesson.items() if not value.strip()]
    is_fact = bool(request.text.strip())
    if len(missing) != (3 if is_fact else 0) or (request.key and not is_fact):
        problem = (
            f"needs {', '.join(missing)}" if missing and not is_fact else "takes a lesson or a text, not both"
        )
        raise UsageError(f"`propose` {problem}.", "Pass --premise, --guidance and --why, or only --text.")
    return {"text": request.text} if is_fact else lesson


def _procedure(request: Propose) -> dict[str, str]:
    from vault_tools.learning import procedures

    steps = [step for step in texts(request.steps) if step.strip()]
    if not steps or not (request.title or "").strip() or request.guidance or request.text or request.key:
        hint = "Pass --title and a --step for each step; --premise and --why may be added."
        raise UsageError("A procedure has a title and steps, and no guidance, text or key.", hint)
    return {"text": procedures.body(request.premise, steps, request.why)}
