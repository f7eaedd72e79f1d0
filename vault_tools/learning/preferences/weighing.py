"""Weighs the evidence for one key: a setting, else a statement, else five events that agree."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vault_tools.learning.events import Event
from vault_tools.learning.preferences.signals import AVOID, BASES, Signal
from vault_tools.learning.preferences.word_lists import tools

ENOUGH = 5

_WINDOW = 10
_AGREEMENT = 0.8

Evidence = tuple[Event, Signal]


class SettledPreference(NamedTuple):
    signal: Signal
    events: list[Event]

    @property
    def confidence(self) -> float:
        """A rank, not a probability: no amount of behaviour reaches a statement."""
        if self.signal.basis == "inference":
            return round(min(0.8, 0.5 + 0.03 * len(self.events)), 2)
        return 1.0 if self.signal.basis == "setting" else 0.9

    @property
    def turning_points(self) -> list[Event]:
        """The events at which it is worth proposing."""
        return self.events[ENOUGH - 1 :: ENOUGH] if self.signal.basis == "inference" else self.events[-1:]


def by_key(events: Iterable[Event]) -> dict[tuple[str | None, str], list[Evidence]]:
    """Oldest first, for each project (None is global) and key."""
    found: dict[tuple[str | None, str], list[Evidence]] = {}
    for event in events:
        for signal in event.findings:
            slug = None if signal.everywhere else event.slug
            found.setdefault((slug, signal.key), []).append((event, signal))
            if signal.basis == "inference" and (against := _spoken_against(signal)):
                found.setdefault((slug, against), []).append((event, Signal(against, "", "inference")))
    return found


def settle(evidence: Sequence[Evidence]) -> SettledPreference | None:
    """Within one rank the latest counts: that is a change of mind."""
    for basis in BASES[:0:-1]:
        if said := [item for item in evidence if item[1].basis == basis]:
            latest = said[-1][1]
            return SettledPreference(
                latest, [event for event, signal in said if signal.value == latest.value]
            )
    settled: SettledPreference | None = None
    others: list[Evidence] = []
    for event, signal in evidence:
        if settled and signal.value == settled.signal.value:
            settled.events.append(event)
            others = []
            continue
        others = [*others, (event, signal)][-_WINDOW:]
        agreeing = [other for other, its in others if its.value == signal.value]
        if len(agreeing) >= max(ENOUGH, _AGREEMENT * len(others)):
            settled, others = SettledPreference(signal, agreeing), []
    return settled if settled and settled.signal.value else None


def _spoken_against(signal: Signal) -> str | None:
    """Refusing a tool weakens the case for it, and accepting it weakens the case against it."""
    if signal.value == AVOID:
        tool = tools().get(signal.key.removeprefix("tool:"))
        return tool.key if tool else None
    return f"tool:{signal.value}" if signal.key.startswith("tool:") and signal.value in tools() else None
