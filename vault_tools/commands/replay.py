"""`memory replay`: say what the triggers would have done in past conversations. It runs nothing."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Quote, Table
from vault_tools.core.requests import Arg, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError
from vault_tools.exchange import sources
from vault_tools.exchange.items import Skipped
from vault_tools.exchange.readers import transcripts
from vault_tools.exchange.readers.past_calls import CallReader, Step
from vault_tools.exchange.readers.transcript_records import Transcript
from vault_tools.exchange.sources import Source
from vault_tools.local import bindings, workspaces
from vault_tools.services.dry_firing import DryFiring, Firing, guidance_in_force
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import counted, one_line
from vault_tools.triggers import firing
from vault_tools.vault import limits
from vault_tools.vault.secrets.detection import mask_secrets

_KINDS = {"before": firing.HOLDING_KINDS, "after": firing.TELLING_KINDS}
_CALL_CHARS = 200


@dataclass(frozen=True)
class Fired:
    """One time that an entry would have fired, and at which line of which transcript."""

    path: str
    trigger: str
    effect: str
    conversation: str
    transcript: str
    line: int
    call: str


@dataclass(frozen=True)
class Total:
    """How often one entry would have fired."""

    path: str
    times_held: int
    times_told: int
    conversations: int


@dataclass(frozen=True)
class Replayed(Recalled):
    """What would have fired, in all and each time.

    Lessons that fire together hold a call once. The budget cuts only `firings`.
    """

    conversations: int
    calls: int
    held_calls: int
    holds_per_conversation: float
    most_holds: int
    files: list[Total]
    firings: list[Fired]

    def blocks(self) -> Iterator[Block]:
        for fired in self.firings:
            facts = (fired.effect, fired.path, fired.trigger)
            yield Quote(f"{fired.transcript}:{fired.line}", facts, fired.call)
        if self.files:
            rows: list[tuple[str, ...]] = [
                (one.path, str(one.times_held), str(one.times_told), str(one.conversations))
                for one in self.files
            ]
            yield Table(("entry", "held", "told", "conversations"), rows)
        replayed = f"{counted(self.calls, 'tool call')} in {counted(self.conversations, 'conversation')}"
        if not self.files:
            yield Line(f"{replayed}: nothing would have fired.")
            return
        rate = f"{self.holds_per_conversation:g} per conversation, and at most {self.most_holds} in one"
        yield Line(f"{replayed}: {counted(self.held_calls, 'hold')}, {rate}.")


@dataclass(frozen=True)
class Replay(Request[Replayed]):
    """The arguments of `memory replay`."""

    path: Annotated[str, Arg("a transcript of Claude Code, Codex or Grok, or a folder of them", "PATH")]
    _: KW_ONLY
    budget: Budget = limits.OUTPUT_CHARS


def replay(session: Session, request: Replay) -> Replayed:
    """Match today's triggers against each past call, each lesson once in a conversation."""
    tally = _Tally(session)
    for source in _list_files(session, request.path):
        try:
            tally.add_file(source)
        except OSError as error:
            session.warn(f"{source.origin} cannot be read: {error.strerror}.")
    if not tally.holds:
        message = f"{one_line(request.path, _CALL_CHARS)} has no transcript to replay for this project."
        hint = "Look in ~/.claude/projects, ~/.codex/sessions or ~/.grok/sessions. Unpack a .zst file first."
        raise NotFoundError(message, hint)
    if tally.of_other_projects:
        session.warn(f"Transcripts of your other projects were left out: {tally.of_other_projects}.")
    shown = capped(tally.firings, lambda fired: len(str(fired)), request.budget)
    return Replayed(
        conversations=len(tally.holds),
        calls=tally.calls,
        held_calls=tally.holds.total(),
        holds_per_conversation=round(tally.holds.total() / len(tally.holds), 2),
        most_holds=max(tally.holds.values()),
        files=_add_up(tally.firings),
        firings=shown,
        omitted=len(tally.firings) - len(shown),
    )


class _Tally:
    """What would have fired in the transcripts so far."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._triggers = DryFiring(session, guidance_in_force(session, session.view()))
        self._bound_folders = bindings.load(session.vault).folders
        self.calls = 0
        self.of_other_projects = 0
        # The held calls of each conversation, even if none. A subagent's file has its conversation's id.
        self.holds: Counter[str] = Counter()
        self.firings: list[Fired] = []

    def add_file(self, source: Source) -> None:
        """Replay a file, if it is a transcript and did not run in another project."""
        for reader in transcripts.READERS.values():
            if start := reader.read_start(source):
                self._add_transcript(source, reader.client, start)
                return

    def _add_transcript(self, source: Source, client: str, start: Transcript) -> None:
        checkout = self._checkout_of(start.folder)
        slug = self._bound_folders.get(str(checkout.home))
        if self._session.slug and slug not in (None, self._session.slug):
            self.of_other_projects += 1
            return
        calls = CallReader(source, client, start.folder)
        self._add_steps(calls.steps(), source, start.id or source.origin, str(checkout.root))
        if calls.damaged_lines:
            self._session.warn(
                f"{source.origin} has lines that are cut off, or not JSON: {calls.damaged_lines}."
            )

    def _add_steps(self, steps: Iterator[Step], source: Source, conversation: str, root: str) -> None:
        self.holds.setdefault(conversation, 0)
        fired_by_agent: defaultdict[str, set[str]] = defaultdict(set)
        for step in steps:
            fired = fired_by_agent[step.agent]
            if step.event == "compaction":
                fired.clear()
                continue
            if step.event == "before":
                self.calls += 1
            matched = self._triggers.firings(step.call.from_root(root), _KINDS[step.event])
            new = [found for found in matched if found.entry.path not in fired]
            fired.update(found.entry.path for found in new)
            if any(found.holds for found in new):
                self.holds[conversation] += 1
            self.firings += [_describe(found, step, source, conversation) for found in new]

    def _checkout_of(self, folder: str) -> bindings.Checkout:
        """Return the repository in which a conversation ran. A folder that is gone counts as its own root."""
        if os.path.isdir(folder):
            return bindings.checkout_of(Path(folder).resolve())
        if not folder and self._session.checkout:
            return self._session.checkout
        return bindings.Checkout(root=Path(folder), home=Path(folder))


def _list_files(session: Session, typed: str) -> Iterator[Source]:
    path = workspaces.absolute(typed)
    if not path.exists():
        raise NotFoundError(f"{one_line(typed, _CALL_CHARS)} does not exist.", "Check the path.")
    listed = sources.list_folder(path) if path.is_dir() else [sources.file_at(path, (path.name,))]
    for file in listed:
        if isinstance(file, Skipped):
            session.warn(f"{file.item} was left out, since it cannot be read as a file here.")
        elif file.suffix == ".jsonl":
            yield file
        elif file.suffix == ".zst":
            session.warn("Compressed transcripts were left out. Unpack them with `zstd -d`.")


def _describe(found: Firing, step: Step, source: Source, conversation: str) -> Fired:
    call = step.call.command or " ".join([*step.call.writes, *step.call.reads])
    return Fired(
        path=found.entry.path,
        trigger=found.trigger,
        effect="holds" if found.holds else "tells",
        conversation=conversation,
        transcript=source.origin,
        line=step.line,
        call=one_line(mask_secrets(well_formed(call)), _CALL_CHARS),
    )


def _add_up(firings: list[Fired]) -> list[Total]:
    """Return each entry's totals, the most often fired first."""
    by_path: defaultdict[str, list[Fired]] = defaultdict(list)
    for fired in firings:
        by_path[fired.path].append(fired)
    totals = []
    for path, its_firings in by_path.items():
        effects = Counter(fired.effect for fired in its_firings)
        conversations = len({fired.conversation for fired in its_firings})
        totals.append(
            Total(path, times_held=effects["holds"], times_told=effects["tells"], conversations=conversations)
        )
    return sorted(totals, key=lambda total: total.times_held + total.times_told, reverse=True)
