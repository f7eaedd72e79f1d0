"""`memory review` at a terminal: one candidate a screen, one key a decision."""

import os
import re
import sys
from dataclasses import replace
from typing import Any, NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

from vault_tools.commands.dispatch import dispatch
from vault_tools.commands.review import overview
from vault_tools.commands.review.overview import ReviewOverview
from vault_tools.core.blocks import Line, Quote, place
from vault_tools.core.caller import Caller, Scope
from vault_tools.core.requests import texts
from vault_tools.errors import VaultError
from vault_tools.frontends.cli import terminal
from vault_tools.services import inbox, team_review
from vault_tools.services.inbox import Related, Waiting

_KEYS = "a accept  e edit  r reject  m merge  s supersede  n skip  u undo  q quit"
_DECISIONS = {"a": "accept", "r": "reject", "m": "merge", "s": "supersede"}
_PAST = {
    "accept": "Accepted",
    "reject": "Rejected",
    "merge": "Merged",
    "supersede": "Superseded an entry with",
}
# Front matter that does not bear on a decision, or that the screen shows elsewhere.
_HIDDEN_FIELDS = ("id", "kind", "created", "source", "title")

_ESCAPE = b"\x1b"
_END_OF_INPUT = b"\x04"
# The rest of an arrow key's sequence arrives at once, and is short.
_SEQUENCE_SECONDS = 0.02
_SEQUENCE_BYTES = 32


class _Step(NamedTuple):
    """A candidate that was left behind, and the commit of its decision unless it was skipped."""

    position: int
    commit: str | None


def run(scope: Scope, caller: Caller) -> int:
    """Take the person through the inbox, and return the exit code."""
    return _Screen(scope, caller).run()


class _Screen:
    """One pass through the inbox."""

    def __init__(self, scope: Scope, caller: Caller) -> None:
        self._console = Console(highlight=False)
        self._caller = caller
        self._overview: ReviewOverview = dispatch("review", {"budget": sys.maxsize}, scope, caller)
        # The folder chooses the workspace; the review then covers all of its projects.
        self._scope = Scope(vault=scope.vault, workspace=self._overview.workspace, no_llm=scope.no_llm)
        # The team's files are those of the folder's own repository.
        self._folder_scope = scope
        self._position = 0
        self._steps: list[_Step] = []
        self._status = Line("")

    def run(self) -> int:
        """Show each candidate, then what was changed directly, then a summary."""
        waiting = self._overview.candidates
        while waiting:
            if self._position < len(waiting):
                if not self._review_candidate(waiting[self._position].path):
                    break
            else:
                self._show_page("That was the last one", "u undo  any other key finishes")
                if _read_key() != "u":
                    break
                self._undo()
        decided = len([step for step in self._steps if step.commit is not None])
        if self._position >= len(waiting):
            self._review_team_files()
        if self._overview.captured and self._position >= len(waiting):
            self._review_direct_changes()
        summary = "The inbox is empty."
        if waiting:
            summary = f"Decided {decided}; {len(waiting) - decided} still waiting."
        terminal.show([Line(summary)], self._console)
        return 0

    def _review_candidate(self, path: str) -> bool:
        """Show one candidate until a key moves on. Return False to quit."""
        try:
            shown: Waiting = self._call("inbox", id=path).candidates[0]
        except VaultError as error:
            self._status = Line(error.message, "red")
            self._position += 1
            return True
        others = list(shown.related)
        while True:
            self._draw(shown, others)
            key = _read_key()
            try:
                if key == "q":
                    return False
                if key in ("n", " "):
                    return self._advance(None, f"Skipped: {shown.title}")
                if key == "u":
                    return self._undo()
                if key == "e":
                    edited = self._call("review edit", id=path)
                    self._overview.candidates[self._position] = replace(shown, path=edited.path)
                    self._status = Line(" ".join(["Edited. It still needs your decision.", *edited.warnings]))
                    return True
                if key == "\t":
                    others = others[1:] + others[:1]
                elif key == "o" or (key in ("m", "s") and not others):
                    others = [*self._ask_for_entry(), *others]
                elif key in _DECISIONS:
                    return self._decide(_DECISIONS[key], shown, others)
            except VaultError as error:
                self._status = Line(str(error), "red")
                return True

    def _decide(self, verb: str, shown: Waiting, others: list[Related]) -> bool:
        target = {}
        if verb in ("merge", "supersede"):
            target = {
                "target": others[0].path,
                "section": others[0].section,
                "target_base": others[0].revision,
            }
        result = self._call(f"review {verb}", ids=[shown.path], base=[shown.revision], **target)
        return self._advance(result.commit, "  ".join([f"{_PAST[verb]}: {shown.title}", *result.warnings]))

    def _advance(self, commit: str | None, status: str) -> bool:
        self._steps.append(_Step(position=self._position, commit=commit))
        self._position += 1
        self._status = Line(status, "green" if commit else "")
        return True

    def _undo(self) -> bool:
        if not self._steps:
            self._status = Line("There is nothing to undo.")
            return True
        step = self._steps[-1]
        self._status = Line("")
        if step.commit:
            self._status = Line(self._call("review undo", commit=step.commit).message)
        self._position = step.position
        self._steps.pop()
        return True

    def _ask_for_entry(self) -> list[Related]:
        name = input("Path or id of the existing entry (Enter for none): ").strip()
        if not name:
            return []
        found = self._call("read", path=name, all=True).files
        self._status = Line("Press m to merge into it, or s to supersede it.")
        return [
            Related(
                path=file.path,
                section=file.section,
                revision=file.revision,
                relation="target",
                text=file.text,
            )
            for file in found
        ]

    def _draw(self, shown: Waiting, others: list[Related]) -> None:
        plan = Line(f"{shown.action.capitalize()} {shown.target}, from {shown.source or 'an unknown source'}")
        panels = [
            terminal.draw_panel(
                Quote("Candidate", (), _compact(_text_with_fields(shown)), shown.note or ""), "green"
            )
        ]
        if others:
            relation = inbox.RELATIONS[others[0].relation].capitalize()
            where = place(others[0].path, others[0].section)
            panels.append(terminal.draw_panel(Quote(relation, (where,), _compact(others[0].text)), "yellow"))
        sides = Table.grid(expand=True)
        for _ in panels:
            sides.add_column(ratio=1)
        sides.add_row(*panels)
        more = f"\ntab next of {len(others)} entries  o other entry" if len(others) > 1 else ""
        self._show_page(
            f"{self._position + 1} of {len(self._overview.candidates)}",
            _KEYS + more,
            terminal.draw(plan),
            sides,
        )

    def _review_team_files(self) -> None:
        for version in self._overview.team:
            body = map(terminal.draw, team_review.version_blocks(version))
            self._show_page("The team's folder", "a accept  n skip  q quit", *body)
            key = _read_key()
            if key == "q":
                return
            if key == "a":
                values = {"ids": [version.path], "base": [version.revision]}
                dispatch("review accept", values, self._folder_scope, self._caller)
                self._status = Line(f"Accepted: {version.path}")

    def _review_direct_changes(self) -> None:
        self._status = Line("To take one back: memory retire PATH --here --reason ...", "dim")
        table = terminal.draw(overview.direct_changes_table(self._overview.captured))
        self._show_page(
            "Changed directly since the last review", "Enter mark these as seen  q leave them", table
        )
        if _read_key() in ("\n", "\r"):
            self._call("review done", commit=self._overview.commit)

    def _show_page(self, heading: str, keys: str, *body: Any) -> None:
        self._console.clear()
        self._console.rule(Text(f"Review · {self._overview.workspace} · {heading}", "bold"), style="dim")
        legend = Text(keys)
        legend.highlight_regex(r"(?m)(?:^|(?<=  ))(?:\w|tab|Enter)\b", "bold reverse")
        self._console.print(*body, terminal.draw(self._status), legend, sep="\n")

    def _call(self, name: str, **values: object) -> Any:
        return dispatch(name, values, self._scope, self._caller)


def _text_with_fields(shown: Waiting) -> str:
    """Return the candidate's text, then every field that bears on the decision."""
    from vault_tools.vault.format import front_matter

    front = front_matter.read(shown.text)
    if front.problem:
        return shown.text
    lines = [shown.text[front.body_start :].strip(), ""]
    for key, value in front.fields.items():
        if key not in _HIDDEN_FIELDS:
            lines += [f"{key}: {item}" for item in texts(value)]
    return "\n".join([*lines, *shown.triggers])


def _compact(text: str) -> str:
    """Put each part of a lesson on its heading's line, so that two side by side fit in 24 lines."""
    return re.sub(r"\n+## (Premise|Guidance|Why)\n", r"\n\1: ", text)


def _read_key() -> str:
    """Return one key press. A closed terminal counts as quitting."""
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.getwch()
    import select
    import termios
    import tty

    descriptor = sys.stdin.fileno()
    saved = termios.tcgetattr(descriptor)
    try:
        tty.setcbreak(descriptor, termios.TCSADRAIN)
        pressed = os.read(descriptor, 1)
        if pressed == _ESCAPE and select.select([descriptor], [], [], _SEQUENCE_SECONDS)[0]:
            # The letters at the end of an arrow key's sequence are not decisions.
            os.read(descriptor, _SEQUENCE_BYTES)
    finally:
        termios.tcsetattr(descriptor, termios.TCSADRAIN, saved)
    return "q" if pressed in (b"", _END_OF_INPUT) else pressed.decode(errors="replace")
