"""One piece of evidence for a preference, and how it is worded when nobody has worded it."""

from typing import Literal, NamedTuple

from vault_tools.learning.preferences.word_lists import tools, topics

Basis = Literal["inference", "statement", "setting"]

BASES: tuple[Basis, ...] = ("inference", "statement", "setting")
AVOID = "avoid"


class Signal(NamedTuple):
    """`text` is the person's own sentence, where it says this and nothing else."""

    key: str
    value: str
    basis: Basis
    text: str = ""
    everywhere: bool = False

    @property
    def wording(self) -> str:
        name = self.key.partition(":")[2]
        if self.text:
            return self.text
        if job := next((tool.job for tool in tools().values() if tool.key == self.key), None):
            return f"Use `{self.value}` for {job}."
        if self.key.startswith("tool:") and self.value in (AVOID, "prefer"):
            return f"{'Do not use' if self.value == AVOID else 'Prefer'} `{name}`."
        label = next((topic.label for topic in topics() if topic.key == self.key), self.key)
        return f"{label}: {'ask first' if self.value == 'ask' else self.value}."
