import pytest

from vault_tools import VaultError

ADR = """# 7. Queue the emails

Date: 4 July 2017

## Status
Accepted

## Context
Checkout waits for SMTP.

## Considered Options
* Threads

## Decision Outcome
Use a queue.
"""


def test_the_format_can_be_forced(memory, source):
    assert memory.import_(source({"0007-queue.md": ADR}), format="notes").items[0].path.startswith("imports/")
    with pytest.raises(VaultError, match="not a transcript of codex"):
        memory.import_(source({"n.md": "Words"}), format="codex")
