"""A context pack, which is already laid out for its reader."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line

if TYPE_CHECKING:
    from vault_tools.operations.context import Packed
    from vault_tools.operations.hooks import Injection


def packed(result: Packed | Injection) -> Iterator[Block]:
    return map(Line, result.text.split("\n"))


injection = packed
