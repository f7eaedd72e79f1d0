"""Gives matched lessons to one agent: marks them as fired, words them, and counts what came of it."""

import time
from contextlib import suppress
from typing import NamedTuple

from vault_tools.local.conversation_marks import ConversationMarks
from vault_tools.text.checksums import checksum
from vault_tools.triggers import counts
from vault_tools.triggers.cache import TriggerCache
from vault_tools.triggers.calls import ToolEvent
from vault_tools.triggers.counts import TriggerEvent
from vault_tools.triggers.lessons import Lesson, render_message, render_short_hold
from vault_tools.triggers.matcher import Match


class Claimed(NamedTuple):
    """A lesson that fires now, and the first of its triggers that matched."""

    lesson: Lesson
    trigger: str


class Delivery:
    """The lessons for one hook's answer."""

    def __init__(self, cache: TriggerCache, event: ToolEvent, marks: ConversationMarks) -> None:
        self._cache = cache
        self._target = cache.target
        self._event = event
        self._marks = marks
        # Whether every lesson that was claimed is known not to fire again.
        self.is_recorded = True

    def claim(self, matches: list[Match]) -> list[Claimed]:
        """Return the matched lessons that are in force and have not fired yet, and mark them as fired."""
        lines = self._cache.lesson_lines()
        first_triggers: dict[int, str] = {}
        for match in matches:
            first_triggers.setdefault(match.lesson, match.trigger)
        claimed = []
        for number, trigger in first_triggers.items():
            stored = Lesson.from_json(lines[number])
            if self._marks.has(stored.path):
                continue
            lesson = stored.in_force(self._target.slug, self._target.root)
            if lesson and self._claim_once(lesson):
                claimed.append(Claimed(lesson, trigger))
        return claimed

    def deliver(self, claimed: list[Claimed], holds: bool) -> str:
        """Count the lessons as fired, and return the text for the model."""
        outcome = counts.HELD if holds else counts.TOLD
        events = [counts.new_event(outcome, lesson.path, lesson.id, trigger) for lesson, trigger in claimed]
        counts.record(self._target.counts_file, events)
        if holds:
            hold: dict[str, object] = {
                "call": self._call_checksum(),
                "call_id": self._event.call_id,
                "events": events,
            }
            with suppress(OSError):
                self._marks.note_hold(hold)
        lessons = [lesson for lesson, _ in claimed]
        if holds and self._event.reason_chars:
            return render_short_hold(lessons, self._event.reason_chars)
        return render_message(lessons, holds)

    def settle_last_hold(self) -> None:
        """Count the last hold as overridden if this call is the same one, and else as heeded."""
        hold = self._marks.take_hold(self._event.call_id)
        if not isinstance(hold, dict):
            return
        outcome = counts.OVERRIDDEN if hold.get("call") == self._call_checksum() else counts.HEEDED
        held = [TriggerEvent(*fields) for fields in hold.get("events", [])]
        counts.record(
            self._target.counts_file, [event._replace(time=time.time(), outcome=outcome) for event in held]
        )

    def _claim_once(self, lesson: Lesson) -> bool:
        try:
            return self._marks.claim(lesson.path)
        except OSError:
            self.is_recorded = False
            return True

    def _call_checksum(self) -> str:
        call = self._event.call
        return checksum(self._event.conversation, call.command.strip(), call.writes)
