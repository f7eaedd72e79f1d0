"""Reads and writes a run's file: one task, how it ended, and the reflection on it."""

import hashlib
from typing import NamedTuple

from vault_tools.text.display import one_line
from vault_tools.vault import naming
from vault_tools.vault.format import editing, markdown
from vault_tools.vault.format.documents import Document

# Both lengths are part of the paths of stored runs, so changing one would record old runs anew.
_TASK_CHARS_IN_PATH = 50
_DIGEST_CHARS = 10


class Run(NamedTuple):
    """A finished task. `path`, `created` and `is_internal` are known once it has been read from a file."""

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
        """A digest of the task and its result. Runs that share it are one piece of evidence."""
        return _digest(self.task, self.result)

    def path_in(self, slug: str) -> str:
        """Return the run's path in a project.

        The same report always has the same path, which makes recording it again harmless.
        """
        stem = naming.stem(one_line(self.task, _TASK_CHARS_IN_PATH))
        digest = _digest(self.task, self.result, self.root_cause, self.next_change, self.outcome)
        return f"runs/{slug}/{stem}-{digest}.md"

    def to_markdown(self, source: str) -> str:
        """Return the text of the run's file."""
        parts = {
            "task": self.task,
            "result": self.result,
            "root_cause": self.root_cause,
            "next_change": self.next_change,
        }
        return editing.compose("run", one_line(self.task), parts, {"source": source, "outcome": self.outcome})


def from_document(entry: Document) -> Run:
    """Return the run in a file. A part that is missing is empty."""
    parts = _read_parts(entry)
    return Run(
        task=parts.get("task", ""),
        result=parts.get("result", ""),
        root_cause=parts.get("root_cause", ""),
        next_change=parts.get("next_change", ""),
        outcome=(entry.field("outcome") or "").lower(),
        path=entry.path,
        created=entry.created or 0,
        is_internal=entry.access.confidentiality == "internal",
    )


def _read_parts(entry: Document) -> dict[str, str]:
    """Return the text under each heading, with `## Root cause` as `root_cause`."""
    subsections = markdown.subsections(entry.text, entry.body_start)
    return {part.title.lower().replace(" ", "_"): part.value for part in subsections}


def _digest(*texts: str) -> str:
    """Return a digest that ignores letter case, spacing and a final full stop."""
    normalized = [" ".join(text.casefold().split()).rstrip(".。") for text in texts]
    return hashlib.sha256("\0".join(normalized).encode()).hexdigest()[:_DIGEST_CHARS]
