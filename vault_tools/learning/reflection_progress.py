"""How far each conversation has been reviewed on this machine."""

import time
from collections.abc import Callable
from typing import NamedTuple

from vault_tools.local.ledger import Ledger
from vault_tools.vault.vault import Vault

DUE_TURNS = 10

_KEEP = 2_000


class ReflectionProgress(NamedTuple):
    """`reviewed` and `offered` are positions among the saved turns. `counted` are turns only reported."""

    slug: str
    conversation: str
    reviewed: int = 0
    offered: int = 0
    counted: int = 0
    time: float = 0

    def waiting(self, saved: int) -> int:
        return max(saved - self.reviewed, self.counted)


def load(vault: Vault, slug: str, conversation: str) -> ReflectionProgress:
    return _among(Ledger(vault, "reviews", ReflectionProgress).read(), slug, conversation)


def update(
    vault: Vault, slug: str, conversation: str, change: Callable[[ReflectionProgress], ReflectionProgress]
) -> ReflectionProgress:
    with Ledger(vault, "reviews", ReflectionProgress).editing() as records:
        changed = change(_among(records, slug, conversation))._replace(time=time.time())
        records[:] = [*(other for other in records if other[:2] != changed[:2]), changed][-_KEEP:]
    return changed


def _among(records: list[ReflectionProgress], slug: str, conversation: str) -> ReflectionProgress:
    return next((r for r in records if r[:2] == (slug, conversation)), ReflectionProgress(slug, conversation))
