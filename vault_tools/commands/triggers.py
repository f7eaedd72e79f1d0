"""`memory triggers`: list the triggers and their counts, the lessons with none, or what a call would fire."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Quote, Revision
from vault_tools.core.requests import Arg, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import trigger_counts
from vault_tools.services.dry_firing import DryFiring, guidance_in_force
from vault_tools.services.inbox import waiting_candidates
from vault_tools.text.display import counted
from vault_tools.text.phrases import phrase
from vault_tools.text.trigger_kinds import kind_of
from vault_tools.triggers import counts, explaining
from vault_tools.triggers.calls import ToolCall
from vault_tools.triggers.counts import TriggerEvent
from vault_tools.triggers.syntax import subject_of
from vault_tools.vault import layout, limits
from vault_tools.vault.format.candidates import AIM
from vault_tools.vault.format.documents import Document

_TRY = Arg("say what run:COMMAND, edit:PATH#TEXT, path:PATH or error:OUTPUT would fire", "KIND:TEXT")
# A file that is written fires the triggers about its path too.
_KINDS_TRIED = {"run": ("run",), "edit": ("edit", "path"), "path": ("path",), "error": ("error",)}
# About what an entry's revision and labels take of the budget.
_LABEL_CHARS = 100


@dataclass(frozen=True)
class Trigger:
    """One trigger, in plain words too, and what it has done on this machine."""

    when: str
    meaning: str
    fired: int
    heeded: int
    overridden: int

    def __str__(self) -> str:
        totals = f"fired {self.fired}, heeded {self.heeded}, overridden {self.overridden}"
        return f"{self.when}\n  {self.meaning}\n  {totals}"


@dataclass(frozen=True)
class Aimed:
    """An entry and what brings it. Its counts include those of triggers that it no longer has.

    For a tried call, `triggers` has only the one that matched, and `effect` is `holds` or `tells`.
    An entry that is listed for having no triggers comes with its `text`.
    """

    path: str
    revision: str
    title: str
    kind: str
    triggers: list[Trigger]
    aliases: list[str]
    fired: int
    heeded: int
    overridden: int
    effect: str | None = None
    text: str | None = None

    def shown_text(self) -> str:
        """Return what a reader is shown below its path."""
        lines = [self.text or self.title, *map(str, self.triggers)]
        if self.aliases:
            lines.append(f"aliases: {'; '.join(self.aliases)}")
        return "\n".join(lines)


@dataclass(frozen=True)
class TriggerList(Recalled):
    """The entries that were asked for. `mode` is `list`, `missing` or `try`."""

    files: list[Aimed]
    mode: str

    def blocks(self) -> Iterator[Block]:
        for file in self.files:
            yield Quote(file.path, (file.effect or file.kind, Revision(file.revision)), file.shown_text())
        if self.mode == "try" and not self.files:
            yield Line("Nothing would fire.")
        elif self.mode == "list" and not self.files:
            yield Line("No entry has triggers. `memory triggers --missing` lists the lessons to aim.")
        elif self.mode == "missing" and not self.files:
            yield Line("No lesson is left to aim.")
        elif self.mode == "missing":
            yield Line("To aim one: `memory propose --target PATH --when TRIGGER --alias WORDS`.", "dim")


@dataclass(frozen=True, kw_only=True)
class Triggers(Request[TriggerList]):
    """The options of `memory triggers`."""

    missing: Annotated[bool, Arg("list the lessons that have no triggers")] = False
    try_: Annotated[str | None, _TRY] = None
    budget: Budget = limits.OUTPUT_CHARS


def triggers(session: Session, request: Triggers) -> TriggerList:
    """Return the entries that have triggers, the lessons that lack them, or those that a call would bring."""
    if request.missing and request.try_ is not None:
        raise UsageError(phrase("{--missing} and {--try} ask different things."), "Pass one of them.")
    entries = guidance_in_force(session, session.view())
    if request.try_ is not None:
        mode = "try"
        found = _would_fire(session, entries, request.try_)
    elif request.missing:
        mode = "missing"
        found = _without_triggers(session, entries)
    else:
        mode = "list"
        events = trigger_counts.by_entry(session.vault, entries)
        found = [_describe(entry, entry.when, events[entry.path]) for entry in entries if entry.when]
        found.sort(key=lambda aimed: aimed.fired, reverse=True)
    shown = capped(found, _size, request.budget)
    return TriggerList(shown, mode, omitted=len(found) - len(shown))


def _would_fire(session: Session, entries: list[Document], typed: str) -> list[Aimed]:
    kind = kind_of(typed)
    if kind is None or not subject_of(typed):
        hint = "Examples are `run:npm install`, `edit:app.py#utcnow()`, `path:app.py` and `error:ENOSPC`."
        raise UsageError(phrase("{--try} takes run:, edit:, path: or error:, and then a text."), hint)
    call = _to_call(kind, subject_of(typed))
    if session.checkout:
        call = call.from_root(str(session.checkout.root))
    events = trigger_counts.by_entry(session.vault, entries)
    return [
        replace(_describe(entry, [trigger], events[entry.path]), effect="holds" if holds else "tells")
        for entry, trigger, holds in DryFiring(session, entries).firings(call, _KINDS_TRIED[kind])
    ]


def _to_call(kind: str, subject: str) -> ToolCall:
    if kind == "run":
        return ToolCall(command=subject)
    if kind == "edit":
        path, _, new_text = subject.partition("#")
        return ToolCall(writes={path: new_text})
    if kind == "path":
        return ToolCall(reads=[subject])
    return ToolCall(output=subject)


def _without_triggers(session: Session, entries: list[Document]) -> list[Aimed]:
    """Return the lessons with no triggers that still need a proposal and can take one."""
    proposals = [candidate.proposal for candidate in waiting_candidates(session)]
    proposed = {(proposal.target, proposal.base) for proposal in proposals if proposal.action == AIM}
    lessons = [entry for entry in entries if entry.kind == "lesson" and not entry.when]
    own = [entry for entry in lessons if not layout.is_team(entry.path)]
    if len(own) < len(lessons):
        teams = counted(len(lessons) - len(own), "team lesson")
        session.warn(f"Left out, since `when` has to be added in the project's {layout.TEAM}/: {teams}.")
    left = [entry for entry in own if (entry.path, entry.revision) not in proposed]
    if len(left) < len(own):
        session.warn(f"Left out, since a proposal waits in `memory review`: {len(own) - len(left)}.")
    return [replace(_describe(entry, (), ()), text=entry.body.strip()) for entry in left]


def _describe(entry: Document, when: Sequence[str], events: Sequence[TriggerEvent]) -> Aimed:
    described = [
        Trigger(when=text, meaning=explaining.describe(text), **counts.add_up(events, text)._asdict())
        for text in when
    ]
    return Aimed(
        path=entry.path,
        revision=entry.revision,
        title=entry.title,
        kind=entry.kind,
        triggers=described,
        aliases=list(entry.aliases),
        **counts.add_up(events)._asdict(),
    )


def _size(aimed: Aimed) -> int:
    return _LABEL_CHARS + len(aimed.path) + len(aimed.shown_text())
