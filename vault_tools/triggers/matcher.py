"""Finds the triggers that a tool call matches.

Each trigger has keywords, one of which stands in whatever it matches. Only a trigger whose keyword
is in the call is parsed, and the shell parser is loaded only when all of its words are there.
"""

from __future__ import annotations

from vault_tools.triggers.calls import ToolCall
from vault_tools.triggers.syntax import EditTrigger, ErrorTrigger, PathTrigger, RunTrigger, parse_trigger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from vault_tools.triggers.shell import ShellLine

# Characters of output times keywords, which takes about a second. Past it, the middle is skipped.
MOST_OUTPUT_WORK = 2_000_000_000

_COLOUR_CODE = r"\x1b\[[0-9;]*[A-Za-z]"


class Match:
    """A trigger that matched, and the number of its lesson."""

    def __init__(self, lesson: int, trigger: str, holds: bool) -> None:
        self.lesson = lesson
        self.trigger = trigger
        self.holds = holds


class Matcher:
    """The triggers of some lessons, as plain values that can be stored. `compiling` makes one."""

    def __init__(
        self,
        triggers: list[tuple[int, str]],
        keywords: dict[str, list[tuple[str, int]]],
        regexes: dict[str, str],
    ) -> None:
        # Each trigger's lesson and text.
        self.triggers = triggers
        # For each kind, the keywords with the place of their trigger in `triggers`.
        self.keywords = keywords
        # The expression of each glob.
        self.regexes = regexes

    def matches(self, call: ToolCall, kinds: Collection[str]) -> list[Match]:
        """Return the triggers of these kinds that `call` matches. Its paths are from the root."""
        line = _LazyLine(call.command)
        found: list[Match] = []
        if "run" in kinds:
            found += self._commands(line)
        if "edit" in kinds:
            found += self._edits(call.writes)
        if "path" in kinds:
            found += self._paths([*call.reads, *call.writes])
        if "error" in kinds:
            found += self._errors(call.output, line)
        return found

    def _commands(self, line: _LazyLine) -> Iterator[Match]:
        for lesson, text in self._with_keyword("run", line.text):
            trigger = parse_trigger(text)
            assert isinstance(trigger, RunTrigger)
            if not all(word.occurs_in(line.text) for word in (trigger.program, *trigger.required)):
                continue
            parsed = line.parsed()
            if any(trigger.matches(command.program, command.arguments) for command in parsed.commands):
                # A guess at a line that does not parse is not enough to stop it.
                yield Match(lesson, text, holds=parsed.parses)

    def _edits(self, writes: dict[str, str]) -> Iterator[Match]:
        for path, new_text in writes.items():
            for lesson, text in self._with_keyword("edit", f"{path}\n{new_text}"):
                trigger = parse_trigger(text)
                assert isinstance(trigger, EditTrigger)
                has_content = trigger.content is None or trigger.content.occurs_in(new_text)
                if has_content and self._is_among(path, trigger.globs):
                    yield Match(lesson, text, holds=True)

    def _paths(self, paths: list[str]) -> Iterator[Match]:
        for path in paths:
            for lesson, text in self._with_keyword("path", path):
                trigger = parse_trigger(text)
                assert isinstance(trigger, PathTrigger)
                if self._is_among(path, trigger.globs):
                    yield Match(lesson, text, holds=False)

    def _errors(self, output: str, line: _LazyLine) -> Iterator[Match]:
        if not output or not self.keywords["error"]:
            return
        output = _searchable(output, MOST_OUTPUT_WORK // len(self.keywords["error"]))
        for lesson, text in self._with_keyword("error", output):
            trigger = parse_trigger(text)
            assert isinstance(trigger, ErrorTrigger)
            if trigger.output.occurs_in(output) and not line.runs_memory():
                yield Match(lesson, text, holds=False)

    def _with_keyword(self, kind: str, text: str) -> list[tuple[int, str]]:
        if not text:
            return []
        places = {place for keyword, place in self.keywords[kind] if keyword in text}
        return [self.triggers[place] for place in sorted(places)]

    def _is_among(self, path: str, globs: list[str]) -> bool:
        import re

        return any(re.search(self.regexes[glob], path) for glob in globs)


class _LazyLine:
    """A shell line that is parsed when first needed, since loading the parser doubles a hook's time."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._parsed: ShellLine | None = None

    def parsed(self) -> ShellLine:
        if self._parsed is None:
            from vault_tools.triggers import shell

            self._parsed = shell.parse_line(self.text)
        return self._parsed

    def runs_memory(self) -> bool:
        """Return whether it runs our own command, whose output quotes the errors in lessons."""
        ours = ("memory", "vault_tools")
        if not any(name in self.text for name in ours):
            return False
        return any(command.program in ours for command in self.parsed().commands)


def _searchable(output: str, most_chars: int) -> str:
    """Return the output in lower case and without colours, and only its two ends if it is too long."""
    if len(output) > most_chars:
        half = most_chars // 2
        output = f"{output[:half]}\n{output[-half:]}"
    if "\x1b" in output:
        import re

        output = re.sub(_COLOUR_CODE, "", output)
    return output.casefold()
