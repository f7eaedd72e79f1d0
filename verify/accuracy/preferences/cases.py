"""The labelled sentences, and whether extraction gets one right."""

from pathlib import Path
from typing import NamedTuple

from vault_tools.learning.preferences.signals import Signal
from vault_tools.learning.preferences.statements import signals_in


class Case(NamedTuple):
    label: str
    text: str

    @property
    def is_trap(self) -> bool:
        return "=" not in self.label and self.label != "general"

    @property
    def is_right(self) -> bool:
        """Exactly the labelled key and value, and nothing besides."""
        found = [f"{signal.key}={signal.value}" for signal in stated(self.text)]
        return len(found) == 1 if self.label == "general" else found == [self.label] * (not self.is_trap)


def stated(message: str) -> list[Signal]:
    return [signal for signal in signals_in(message) if signal.basis == "statement"]


def load(name: str) -> list[Case]:
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [Case(*line.split(" | ", 1)) for line in lines if line and not line.startswith("#")]
