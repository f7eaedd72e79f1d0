"""Finds the lessons that a tool call would bring, and marks and counts nothing."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.services import trigger_cache
from vault_tools.services.loading import guidance_paths, load_visible
from vault_tools.triggers import firing
from vault_tools.triggers.calls import ToolCall
from vault_tools.triggers.compiling import compile_triggers
from vault_tools.vault.format.documents import Document
from vault_tools.vault.visibility import View


class Firing(NamedTuple):
    """An entry that a call would bring, and the first of its triggers that matched."""

    entry: Document
    trigger: str
    holds: bool


def guidance_in_force(session: Session, view: View) -> list[Document]:
    """Return the entries of a view whose triggers count."""
    return list(load_visible(session, view, guidance_paths(session, view)))


class DryFiring:
    """The triggers of the session's project, matched as the hooks match them."""

    def __init__(self, session: Session, entries: Sequence[Document]) -> None:
        self._entries = [entry for entry in entries if entry.when and _may_fire(session, entry)]
        self._matcher = compile_triggers([entry.when for entry in self._entries])
        mode = trigger_cache.trigger_mode()
        self._may_hold = mode != firing.TELL
        if mode == firing.OFF:
            session.warn("The setting `triggers` is off. This is what would fire if it were `hold`.")

    def firings(self, call: ToolCall, kinds: Collection[str]) -> list[Firing]:
        """Return what a call would bring, each entry once. Its paths are from the repository's root."""
        by_lesson: dict[int, Firing] = {}
        for match in self._matcher.matches(call, kinds):
            found = Firing(self._entries[match.lesson], match.trigger, match.holds and self._may_hold)
            by_lesson.setdefault(match.lesson, found)
        return list(by_lesson.values())


def _may_fire(session: Session, entry: Document) -> bool:
    """Return False for an entry whose premise fails in the checkout."""
    if not session.checkout:
        return True
    lesson = trigger_cache.to_lesson(entry)
    return lesson.in_force(session.slug, str(session.checkout.root)) is not None
