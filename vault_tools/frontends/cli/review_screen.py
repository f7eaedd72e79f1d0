"""`memory review` at a terminal: one candidate a screen, one key a decision."""

import os
import re
import sys
from dataclasses import replace
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from vault_tools.commands import review
from vault_tools.commands.dispatch import dispatch
from vault_tools.commands.review import ReviewOverview
from vault_tools.core.blocks import Line, Quote, place
from vault_tools.core.caller import Caller, Scope
from vault_tools.errors import VaultError
from vault_tools.frontends.cli import terminal
from vault_tools.services import inbox
from vault_tools.services.inbox import Related, Waiting

_KEYS = "a accept  e edit  r reject  m merge  s supersede  n skip  u undo  q quit"
_DECISIONS = {"a": "accept", "r": "reject", "m": "merge", "s": "supersede"}
_PAST = {
    "accept": "Accepted",
    "reject": "Rejected",
    "merge": "Merged",
    "supersede": "Superseded an entry with",
}
_EVERYTHING = 10**9


def run(scope: Scope, caller: Caller) -> int:
    return _Screen(scope, caller).run()


class _Screen:
    def __init__(self, scope: Scope, caller: Caller) -> None:
        self._console, self._caller = Console(highlight=False), caller
        self._agenda: ReviewOverview = dispatch("review", {"budget": _EVERYTHING}, scope, caller)
        # The folder chooses the workspace; the review then covers all of its projects.
        self._scope = Scope(scope.vault, self._agenda.workspace, no_llm=scope.no_llm)
        self._position = 0
        self._steps: list[tuple[int, str | None]] = []
        self._said = Line("")

    def run(self) -> int:
        waiting = self._agenda.candidates
        while waiting:
            if self._position < len(waiting):
                if not self._candidate(waiting[self._position].path):
                    break
            else:
                self._page("That was the last one", "u undo  any other key finishes")
                if _key() != "u":
                    break
                self._undo()
        decided = sum(commit is not None for _, commit in self._steps)
        if self._agenda.captured and self._position >= len(waiting):
            self._captured()
        summary = (
            f"Decided {decided}; {len(waiting) - decided} still waiting."
            if waiting
            else "The inbox is empty."
        )
        terminal.show([Line(summary)], self._console)
        return 0

    def _candidate(self, path: str) -> bool:
        """Shows one candidate until a key moves on. False means quit."""
        try:
            shown: Waiting = self._call("inbox", id=path).candidates[0]
        except VaultError as error:
            self._said, self._position = Line(error.message, "red"), self._position + 1
            return True
        others = list(shown.related)
        while True:
            self._draw(shown, others)
            key = _key()
            try:
                if key == "q":
                    return False
                if key in ("n", " "):
                    return self._advance(None, f"Skipped: {shown.title}")
                if key == "u":
                    return self._undo()
                if key == "e":
                    edited = self._call("review edit", id=path)
                    self._agenda.candidates[self._position] = replace(shown, path=edited.path)
                    self._said = Line(" ".join(["Edited. It still needs your decision.", *edited.warnings]))
                    return True
                if key == "\t":
                    others = others[1:] + others[:1]
                elif key == "o" or (key in ("m", "s") and not others):
                    others = [*self._ask_for_entry(), *others]
                elif key in _DECISIONS:
                    return self._decide(_DECISIONS[key], shown, others)
            except VaultError as error:
                self._said = Line(str(error), "red")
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

    def _advance(self, commit: str | None, said: str) -> bool:
        self._steps.append((self._position, commit))
        self._position += 1
        self._said = Line(said, "green" if commit else "")
        return True

    def _undo(self) -> bool:
        self._said = Line("There is nothing to undo.")
        if self._steps:
            position, commit = self._steps[-1]
            self._said = Line(self._call("review undo", commit=commit).message if commit else "")
            self._position = position
            self._steps.pop()
        return True

    def _ask_for_entry(self) -> list[Related]:
        if not (name := input("Path or id of the existing entry (Enter for none): ").strip()):
            return []
        found = self._call("read", path=name, all=True).files
        self._said = Line("Press m to merge into it, or s to supersede it.")
        return [Related(file.path, file.section, file.revision, "target", file.text) for file in found]

    def _draw(self, shown: Waiting, others: list[Related]) -> None:
        plan = Line(f"{shown.action.capitalize()} {shown.target}, from {shown.source or 'an unknown source'}")
        panels = [
            terminal.panel(Quote("Candidate", (), _compact(_readable(shown)), shown.note or ""), "green")
        ]
        if others:
            relation = inbox.RELATIONS[others[0].relation].capitalize()
            where = place(others[0].path, others[0].section)
            panels.append(terminal.panel(Quote(relation, (where,), _compact(others[0].text)), "yellow"))
        sides = Table.grid(expand=True)
        for _ in panels:
            sides.add_column(ratio=1)
        sides.add_row(*panels)
        more = f"\ntab next of {len(others)} entries  o other entry" if len(others) > 1 else ""
        self._page(
            f"{self._position + 1} of {len(self._agenda.candidates)}",
            _KEYS + more,
            terminal.drawn(plan),
            sides,
        )

    def _captured(self) -> None:
        self._said = Line("To take one back: memory retire PATH --here --reason ...", "dim")
        table = terminal.drawn(review.direct_changes_table(self._agenda.captured))
        self._page("Changed directly since the last review", "Enter mark these as seen  q leave them", table)
        if _key() in ("\n", "\r"):
            self._call("review done", commit=self._agenda.commit)

    def _page(self, heading: str, keys: str, *body: Any) -> None:
        self._console.clear()
        self._console.rule(Text(f"Review · {self._agenda.workspace} · {heading}", "bold"), style="dim")
        legend = Text(keys)
        legend.highlight_regex(r"(?m)(?:^|(?<=  ))(?:\w|tab|Enter)\b", "bold reverse")
        self._console.print(*body, terminal.drawn(self._said), legend, sep="\n")

    def _call(self, name: str, **values: object) -> Any:
        return dispatch(name, values, self._scope, self._caller)


def _readable(shown: Waiting) -> str:
    """The text first, then every field that bears on the decision."""
    from vault_tools.vault.format import front_matter

    front = front_matter.read(shown.text)
    fields = {
        key: value
        for key, value in front.fields.items()
        if key not in ("id", "kind", "created", "source", "title")
    }
    lines = [
        f"{key}: {item}"
        for key, value in fields.items()
        for item in ([value] if isinstance(value, str) else value)
    ]
    return shown.text if front.problem else "\n".join([shown.text[front.body_start :].strip(), "", *lines])


def _compact(text: str) -> str:
    """Two lessons side by side have to fit in 24 lines."""
    return re.sub(r"\n+## (Premise|Guidance|Why)\n", r"\n\1: ", text)


def _key() -> str:
    """One key press. A closed terminal counts as quitting."""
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
        if pressed == b"\x1b" and select.select([descriptor], [], [], 0.02)[0]:
            # The letters at the end of an arrow key's sequence are not decisions.
            os.read(descriptor, 32)
    finally:
        termios.tcsetattr(descriptor, termios.TCSADRAIN, saved)
    return "q" if pressed in (b"", b"\x04") else pressed.decode(errors="replace")
