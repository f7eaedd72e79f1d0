"""What a hook would give the model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line

if TYPE_CHECKING:
    from vault_tools.operations.hooks import Injection


def injection(result: Injection) -> Iterator[Block]:
    return map(Line, result.text.split("\n"))
