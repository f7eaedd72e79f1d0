"""Weighs the evidence for one key: a setting, else a statement, else five events that agree."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vault_tools.learning.events import Event
from vault_tools.learning.preferences.sentences import normalize
from vault_tools.learning.preferences.signals import AVOID, Basis, Signal
from vault_tools.learning.preferences.subjects import are_about_the_same
from vault_tools.learning.preferences.word_lists import tools

# How many events that agree make a preference.
ENOUGH = 5

# They must also be this share of the latest events, of which this many count.
_AGREEMENT = 0.8
_WINDOW = 10

# Confidence is a rank, not a probability. It grows with each event, but never reaches that of a statement.
_SETTING_CONFIDENCE = 1.0
_STATEMENT_CONFIDENCE = 0.9
_MAX_INFERRED_CONFIDENCE = 0.8
_BASE_INFERRED_CONFIDENCE = 0.5
_CONFIDENCE_PER_EVENT = 0.03

Evidence = tuple[Event, Signal]


class SettledPreference(NamedTuple):
    """A preference, and the events that support it, oldest first."""

    signal: Signal
    events: list[Event]

    @property
    def confidence(self) -> float:
        """How well it is supported, from 0 to 1."""
        if self.signal.basis == "setting":
            return _SETTING_CONFIDENCE
        if self.signal.basis == "statement":
            return _STATEMENT_CONFIDENCE
        inferred = _BASE_INFERRED_CONFIDENCE + _CONFIDENCE_PER_EVENT * len(self.events)
        return round(min(inferred, _MAX_INFERRED_CONFIDENCE), 2)

    @property
    def turning_points(self) -> list[Event]:
        """The events at which it is worth proposing: every fifth of an inference, or else the latest."""
        if self.signal.basis == "inference":
            return self.events[ENOUGH - 1 :: ENOUGH]
        return self.events[-1:]


def group_evidence(events: Iterable[Event]) -> dict[tuple[str | None, str], list[Evidence]]:
    """Return the evidence for each project (None is global) and key, in the order of the events."""
    found: dict[tuple[str | None, str], list[Evidence]] = {}
    for event in events:
        for signal in event.parse_signals():
            slug = None if signal.everywhere else event.slug
            key = _choose_key(signal, found.get((slug, signal.key), []))
            found.setdefault((slug, key), []).append((event, signal))
            weakened_key = _find_weakened_key(signal)
            if weakened_key:
                against = Signal(key=weakened_key, value="", basis="inference")
                found.setdefault((slug, weakened_key), []).append((event, against))
    return found


def settle_all(events: Iterable[Event]) -> dict[tuple[str | None, str], SettledPreference]:
    """Return the preferences that the events support, by project (None is global) and key."""
    settled = {}
    for slug_and_key, evidence in group_evidence(events).items():
        if preference := settle(evidence):
            settled[slug_and_key] = preference
    return settled


def settle(evidence: Sequence[Evidence]) -> SettledPreference | None:
    """Return the preference that the evidence for one key supports, if any."""
    return (
        _settle_on_latest(evidence, "setting")
        or _settle_on_latest(evidence, "statement")
        or _settle_on_behaviour(evidence)
    )


def is_another_rule(signal: Signal, value: str, wording: str) -> bool:
    """Return whether a stated safety rule is to stand beside an earlier one on its topic, not in its place.

    "Never push to main" and "Ask before you push" both hold. "Never push" gives way to the second.
    """
    if not signal.key.startswith("safety:") or signal.value == value or not (signal.text and wording):
        return False
    return not are_about_the_same(normalize(signal.text), normalize(wording))


def _choose_key(signal: Signal, earlier: Sequence[Evidence]) -> str:
    """Return the signal's key, or one beside it if that of its topic is taken by another rule."""
    stated = [other for _, other in earlier if other.basis == "statement"]
    if stated and is_another_rule(signal, stated[-1].value, stated[-1].text):
        return f"{signal.key}-{signal.value}"
    return signal.key


def _settle_on_latest(evidence: Sequence[Evidence], basis: Basis) -> SettledPreference | None:
    """Take the latest signal of one basis, since a later one is a change of mind."""
    given = [(event, signal) for event, signal in evidence if signal.basis == basis]
    if not given:
        return None
    _, latest = given[-1]
    return SettledPreference(signal=latest, events=_events_with(latest.value, given))


def _settle_on_behaviour(evidence: Sequence[Evidence]) -> SettledPreference | None:
    """Take the last value on which enough events agreed. It holds until enough agree on another."""
    settled: SettledPreference | None = None
    dissenting: list[Evidence] = []
    for event, signal in evidence:
        if settled and signal.value == settled.signal.value:
            settled.events.append(event)
            dissenting = []
            continue
        dissenting = [*dissenting, (event, signal)][-_WINDOW:]
        agreeing = _events_with(signal.value, dissenting)
        if len(agreeing) >= max(ENOUGH, _AGREEMENT * len(dissenting)):
            settled = SettledPreference(signal=signal, events=agreeing)
            dissenting = []
    if settled and settled.signal.value:
        return settled
    return None


def _events_with(value: str, evidence: Iterable[Evidence]) -> list[Event]:
    return [event for event, signal in evidence if signal.value == value]


def _find_weakened_key(signal: Signal) -> str | None:
    """Return the other key that an inference speaks against.

    Refusing a tool weakens the case for it, and accepting it weakens the case against it.
    """
    if signal.basis != "inference":
        return None
    if signal.value == AVOID:
        tool = tools().get(signal.key.removeprefix("tool:"))
        return tool.key if tool else None
    if signal.key.startswith("tool:") and signal.value in tools():
        return f"tool:{signal.value}"
    return None
