"""`memory propose`: put a lesson, a fact, a procedure or an entry's new triggers in the inbox."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import REPEATABLE, Arg, Texts, parameters, texts
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import queue
from vault_tools.services.new_entries import GUIDANCE, PREMISE, WHY, Key, NewEntry, add_entry, compose_entry
from vault_tools.text.phrases import CommandName, options, phrase

_AIM_FIELDS = ("target", "when", "aliases", "source")


@dataclass(frozen=True, kw_only=True)
class Propose(NewEntry):
    """The arguments of `memory propose`."""

    premise: Annotated[str, PREMISE] = ""
    guidance: Annotated[str, GUIDANCE] = ""
    why: Annotated[str, WHY] = ""
    text: Annotated[str, Arg("a plain fact, in place of the three parts", is_prose=True)] = ""
    key: Key = None
    steps: Annotated[
        Texts, Arg("a step, which makes it a procedure", flags=("--step",), cli_note=REPEATABLE)
    ] = ()
    target: Annotated[str | None, Arg("change only the triggers and aliases of this entry", "PATH")] = None


def propose(session: Session, request: Propose) -> Written:
    """Queue a candidate, unless the project is paused."""
    if request.target is not None:
        return _propose_aim(session, request, request.target)
    if request.steps:
        kind = "procedure"
        parts = _collect_procedure(request)
    else:
        kind = None
        parts = _collect_lesson_or_fact(request)
    queue.require_not_paused(session)
    entry = compose_entry(session, request, parts, request.key, kind)
    return add_entry(session, entry, as_candidate=True)


def _propose_aim(session: Session, request: Propose, target: str) -> Written:
    """Queue new triggers or aliases for an entry. Refuse any other change, which would be lost."""
    from vault_tools.services import aiming

    others = [
        parameter.label
        for parameter in parameters(Propose)
        if parameter.name not in _AIM_FIELDS and getattr(request, parameter.name)
    ]
    if others:
        message = phrase(
            "{--target} changes only triggers and aliases, so it takes no {others}.", others=options(others)
        )
        raise UsageError(message, "Change the rest with `memory set`.")
    if request.when is None and request.aliases is None:
        raise UsageError(
            phrase("{--target} needs {--when} or {--alias}."),
            "`memory triggers --missing` lists the lessons to aim.",
        )
    queue.require_not_paused(session)
    return aiming.propose_aim(session, target, request)


def _collect_lesson_or_fact(request: Propose) -> dict[str, str]:
    """Return the three parts of a lesson, or the text of a fact. Refuse a mixture, or half a lesson."""
    lesson = {"premise": request.premise, "guidance": request.guidance, "why": request.why}
    missing = [f"--{name}" for name, value in lesson.items() if not value.strip()]
    has_text = bool(request.text.strip())
    if has_text and len(missing) == len(lesson):
        return {"text": request.text}
    if not (has_text or missing or request.key):
        return lesson
    command = CommandName("propose")
    if missing and not has_text:
        message = phrase("{command} needs {missing}.", command=command, missing=options(missing))
    else:
        message = phrase("{command} takes a lesson or a text, not both.", command=command)
    raise UsageError(message, phrase("Pass {--premise}, {--guidance} and {--why}, or only {--text}."))


def _collect_procedure(request: Propose) -> dict[str, str]:
    """Return the text of a procedure, made from its steps."""
    from vault_tools.learning import procedures

    steps = [step for step in texts(request.steps) if step.strip()]
    has_title = bool((request.title or "").strip())
    if not steps or not has_title or request.guidance or request.text or request.key:
        hint = phrase("Pass {--title} and a {--step} for each step; {--premise} and {--why} may be added.")
        raise UsageError("A procedure has a title and steps, and no guidance, text or key.", hint)
    return {"text": procedures.render_body(request.premise, steps, request.why)}
