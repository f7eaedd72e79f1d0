"""Each check of the installation, and the fix for each that failed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line

if TYPE_CHECKING:
    from vault_tools.operations.verifying import Verification


def verification(result: Verification) -> Iterator[Block]:
    for check in result.checks:
        if check.problem:
            yield Line(f"FAIL  {check.name}: {check.problem}", "red")
            yield Line(f"      Fix: {check.hint}")
        else:
            yield Line(f"ok    {check.name}", "green")
    failed = sum(bool(check.problem) for check in result.checks)
    yield Line(f"{failed} of {len(result.checks)} checks failed." if failed else "Everything works.", "bold")
