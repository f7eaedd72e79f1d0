"""One piece of evidence for a preference, and how it is worded when nobody has worded it."""

from typing import Literal, NamedTuple

from vault_tools.learning.preferences.word_lists import tools, topics

Basis = Literal["inference", "statement", "setting"]

# From the weakest to the strongest.
BASES: tuple[Basis, ...] = ("inference", "statement", "setting")
AVOID = "avoid"


class Signal(NamedTuple):
    """Evidence that a person wants `value` for `key`. It is stored as a list, so the order is fixed."""

    key: str
    # Empty if the evidence only speaks against other values.
    value: str
    basis: Basis
    # The person's own sentence, where it says this and nothing else.
    text: str = ""
    # Whether it was said of all projects.
    everywhere: bool = False

    @property
    def wording(self) -> str:
        """The preference as a sentence."""
        if self.text:
            return self.text
        for tool in tools().values():
            if tool.key == self.key:
                return f"Use `{self.value}` for {tool.job}."
        kind, _, name = self.key.partition(":")
        if kind == "tool" and self.value == AVOID:
            return f"Do not use `{name}`."
        if kind == "tool" and self.value == "prefer":
            return f"Prefer `{name}`."
        label = next((topic.label for topic in topics() if topic.key == self.key), self.key)
        if self.value == "ask":
            return f"{label}: ask first."
        return f"{label}: {self.value}."
