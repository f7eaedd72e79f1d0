"""Loads the labelled sentences, and says whether extraction gets one right."""

from pathlib import Path
from typing import NamedTuple

from vault_tools.learning.preferences.signals import Signal
from vault_tools.learning.preferences.statements import signals_in


class Case(NamedTuple):
    """A message, and its label: `key=value`, "general" for an unlisted topic, or the kind of trap."""

    label: str
    text: str

    @property
    def is_trap(self) -> bool:
        """Whether the message only looks like a preference."""
        return "=" not in self.label and self.label != "general"

    @property
    def is_right(self) -> bool:
        """Whether exactly what is labelled is found, and nothing besides."""
        found = [f"{signal.key}={signal.value}" for signal in find_statements(self.text)]
        if self.is_trap:
            return not found
        if self.label == "general":
            return len(found) == 1
        return found == [self.label]


def find_statements(message: str) -> list[Signal]:
    """Return the lasting preferences that are found in a message."""
    return [signal for signal in signals_in(message) if signal.basis == "statement"]


def load(name: str) -> list[Case]:
    """Return one of the sets: tuning, test or fresh."""
    cases = []
    for line in Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            label, text = line.split(" | ", 1)
            cases.append(Case(label=label, text=text))
    return cases
