"""How far each conversation has been reflected on, on this machine."""

import time
from collections.abc import Callable
from typing import NamedTuple

from vault_tools.local import stores
from vault_tools.vault.vault import Vault

# A reflection is due once this many turns wait for one.
DUE_TURNS = 10

# The ledger is read whole, so only the latest conversations stay in it.
_KEPT_CONVERSATIONS = 2_000


class ReflectionProgress(NamedTuple):
    """One conversation's progress. The names of the fields are stored.

    `reviewed` and `offered` are positions among the saved turns. `counted` are turns only reported.
    """

    slug: str
    conversation: str
    reviewed: int = 0
    offered: int = 0
    counted: int = 0
    time: float = 0

    def count_waiting(self, saved: int) -> int:
        """Return how many turns wait for a reflection, given how many are saved."""
        return max(saved - self.reviewed, self.counted)

    def is_for(self, slug: str, conversation: str) -> bool:
        """Return whether this is the progress of that conversation."""
        return self.slug == slug and self.conversation == conversation


def load(vault: Vault, slug: str, conversation: str) -> ReflectionProgress:
    """Return a conversation's progress, which for a new one is none."""
    records = stores.REFLECTION_PROGRESS.open(vault, ReflectionProgress).read()
    return _find(records, slug, conversation)


def update(
    vault: Vault, slug: str, conversation: str, change: Callable[[ReflectionProgress], ReflectionProgress]
) -> ReflectionProgress:
    """Apply `change` to a conversation's progress, and save and return the result."""
    with stores.REFLECTION_PROGRESS.open(vault, ReflectionProgress).editing() as records:
        changed = change(_find(records, slug, conversation))._replace(time=time.time())
        others = [record for record in records if not record.is_for(slug, conversation)]
        records[:] = [*others, changed][-_KEPT_CONVERSATIONS:]
    return changed


def _find(records: list[ReflectionProgress], slug: str, conversation: str) -> ReflectionProgress:
    for record in records:
        if record.is_for(slug, conversation):
            return record
    return ReflectionProgress(slug=slug, conversation=conversation)
