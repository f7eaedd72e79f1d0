"""Makes a matcher from the triggers of some lessons."""

from collections.abc import Sequence

from vault_tools.text.trigger_kinds import KINDS
from vault_tools.triggers import globs
from vault_tools.triggers.matcher import Matcher
from vault_tools.triggers.syntax import (
    EditTrigger,
    ErrorTrigger,
    MalformedTrigger,
    PathTrigger,
    RunTrigger,
    Trigger,
    parse_trigger,
)


def compile_triggers(by_lesson: Sequence[Sequence[str]]) -> Matcher:
    """Return a matcher whose matches count the lessons from 0. A malformed trigger is left out."""
    matcher = Matcher([], {kind: [] for kind in KINDS}, {})
    for lesson, texts in enumerate(by_lesson):
        for text in texts:
            try:
                trigger = parse_fully(text)
            except MalformedTrigger:
                continue
            place = len(matcher.triggers)
            matcher.triggers.append((lesson, text))
            matcher.keywords[trigger.kind] += [(keyword, place) for keyword in _keywords(trigger)]
            matcher.regexes |= _regexes(trigger)
    return matcher


def parse_fully(text: str) -> Trigger:
    """Parse a trigger and its globs, or raise MalformedTrigger."""
    trigger = parse_trigger(text)
    _regexes(trigger)
    return trigger


def _regexes(trigger: Trigger) -> dict[str, str]:
    if isinstance(trigger, EditTrigger | PathTrigger):
        return {glob: globs.to_regex(glob) for glob in trigger.globs}
    return {}


def _keywords(trigger: Trigger) -> list[str]:
    """Return texts of which every match holds one. Of several such lists it takes the longest texts."""
    if isinstance(trigger, RunTrigger):
        choices = [word.keywords for word in (trigger.program, *trigger.required)]
    elif isinstance(trigger, ErrorTrigger):
        choices = [trigger.output.keywords]
    else:
        choices = [[globs.keyword_of(glob) for glob in trigger.globs]]
        if isinstance(trigger, EditTrigger) and trigger.content:
            choices.append(trigger.content.keywords)
    # A longer text stands in fewer calls.
    return max(choices, key=lambda keywords: min(map(len, keywords)))
