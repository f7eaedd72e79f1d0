"""A run's file: one task, how it ended, and the reflection on it."""

import hashlib
from itertools import pairwise
from typing import NamedTuple

from vault_tools.text.display import one_line
from vault_tools.vault import naming
from vault_tools.vault.format import editing, markdown
from vault_tools.vault.format.documents import Document

_PARTS = ("task", "result", "root_cause", "next_change")


class Run(NamedTuple):
    task: str
    result: str
    root_cause: str
    next_change: str
    outcome: str
    path: str = ""
    created: float = 0
    is_internal: bool = False

    @property
    def fingerprint(self) -> str:
        """Runs that share it are one piece of evidence, however often they are reported."""
        return _digest(self.task, self.result)

    def path_in(self, slug: str) -> str:
        """The same report always has the same path, which makes recording it again harmless."""
        return f"runs/{slug}/{naming.stem(one_line(self.task, 50))}-{_digest(*self[:5])}.md"

    def text(self, source: str) -> str:
        parts = {name: getattr(self, name) for name in _PARTS}
        return editing.compose("run", one_line(self.task), parts, {"source": source, "outcome": self.outcome})


def from_document(entry: Document) -> Run:
    text = entry.text
    headings = [line for line in markdown.prose_lines(text, entry.body_start) if line.text.startswith("## ")]
    parts = {
        line.text[3:].strip().lower().replace(" ", "_"): markdown.value_of(text[line.end : following.start])
        for line, following in pairwise([*headings, markdown.Line(len(text), len(text), "")])
    }
    task, result, root_cause, next_change = (parts.get(name, "") for name in _PARTS)
    outcome, is_internal = (
        (entry.field("outcome") or "").lower(),
        entry.access.confidentiality == "internal",
    )
    return Run(task, result, root_cause, next_change, outcome, entry.path, entry.created or 0, is_internal)


def _digest(*texts: str) -> str:
    plain = "\0".join(" ".join(text.casefold().split()).rstrip(".。") for text in texts)
    return hashlib.sha256(plain.encode()).hexdigest()[:10]
