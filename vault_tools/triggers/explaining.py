"""Puts a trigger into plain words, and says when it is malformed or would fire on nearly everything."""

from vault_tools.errors import ECHOED_CHARS
from vault_tools.triggers.compiling import parse_fully
from vault_tools.triggers.patterns import Pattern
from vault_tools.triggers.syntax import (
    EditTrigger,
    MalformedTrigger,
    PathTrigger,
    RunTrigger,
    example_for,
    parse_trigger,
    subject_of,
)

# Samples of ordinary work. A trigger that matches one does so in most conversations.
_EVERYDAY_COMMANDS = (("git", "status"), ("git", "diff"), ("ls",), ("cd", "src"), ("cat", "a"), ("echo", "a"))
_EVERYDAY_OUTPUT = "error: 1 test failed with an exception\nwarning: not found\nexit code 1\nok, passed"
# A shorter text stands in almost any output or file by chance.
_SHORTEST_TELLING_TEXT = 3


def describe(text: str) -> str:
    """Return what a trigger does, as a sentence for the person who has to agree to it."""
    try:
        trigger = parse_fully(text)
    except MalformedTrigger as error:
        return f"Never fires, since {error}: `{text}`."
    if isinstance(trigger, RunTrigger):
        return f"Holds a command that runs {_command_in_words(trigger)}."
    if isinstance(trigger, EditTrigger):
        condition = f" whose new text has {_either(trigger.content.alternatives)}" if trigger.content else ""
        return f"Holds an edit of {_either(trigger.globs)}{condition}."
    if isinstance(trigger, PathTrigger):
        return f"Tells after {_either(trigger.globs)} is read or written."
    return f"Tells when a command's output has {_either(subject_of(text).split('|'))}."


def problem(text: str) -> str | None:
    """Return why a trigger can never match, with an example of one that can."""
    try:
        parse_fully(text)
    except MalformedTrigger as error:
        return (
            f"The trigger {text[:ECHOED_CHARS]!r} is malformed: {error}. An example is `{example_for(text)}`."
        )
    return None


def breadth_warning(text: str) -> str | None:
    """Return a warning if a well-formed trigger would fire on nearly everything."""
    trigger = parse_trigger(text)
    if isinstance(trigger, RunTrigger):
        is_broad = any(trigger.matches(program, words) for program, *words in _EVERYDAY_COMMANDS)
        fix = "Name the arguments that make the command wrong"
    elif isinstance(trigger, EditTrigger):
        is_any_text = trigger.content is None or _is_vague(trigger.content)
        is_broad = is_any_text and _is_any_file(trigger.globs)
        fix = "Name the files, or add #TEXT"
    elif isinstance(trigger, PathTrigger):
        is_broad = _is_any_file(trigger.globs)
        fix = "Name a folder or a kind of file"
    else:
        is_broad = _is_vague(trigger.output) or trigger.output.occurs_in(_EVERYDAY_OUTPUT)
        fix = "Quote the part of the error that never changes"
    if is_broad:
        return f"The trigger {text!r} would fire on nearly everything. {fix}, as in `{example_for(text)}`."
    return None


def _command_in_words(trigger: RunTrigger) -> str:
    words = _either(trigger.program.alternatives)
    if trigger.required:
        words += " with " + " and with ".join(_either(word.alternatives) for word in trigger.required)
    if trigger.forbidden:
        unwanted = [alternative for word in trigger.forbidden for alternative in word.alternatives]
        words += f", unless it has {_either(unwanted)}"
    return words


def _either(alternatives: list[str]) -> str:
    return " or ".join(f"`{alternative}`" for alternative in alternatives)


def _is_vague(pattern: Pattern) -> bool:
    # Two Chinese characters are a word, so size is counted in bytes.
    return any(len(keyword.strip().encode()) < _SHORTEST_TELLING_TEXT for keyword in pattern.keywords)


def _is_any_file(globs: list[str]) -> bool:
    return any(not glob.strip("*/.") for glob in globs)
