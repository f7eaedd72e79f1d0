from vault_tools.vault.format import documents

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


def counts(result):
    return result.added, result.updated, result.unchanged, len(result.skipped)


def test_a_decision_record_becomes_a_decision_and_a_change_a_new_one(memory, vault, source):
    [item] = memory.import_(source({"0007-queue.md": ADR})).items
    assert item.path == "logs/shop/2017-07-04-7-queue-the-emails.md"
    first = documents.load(vault, item.path)
    parts = {name: part.value for name, part in first.sections[0].parts.items()}
    assert parts == {"what": "Use a queue.", "why": "Checkout waits for SMTP.", "instead_of": "* Threads"}
    assert "## Status\nAccepted" in first.text
    assert memory.log_search("SMTP").hits[0].path == item.path

    file = source({"0007-queue.md": ADR.replace("Accepted", "Superseded")})
    [newer] = memory.import_(file).items
    assert (newer.status, documents.load(vault, newer.path).field("supersedes")) == ("updated", item.path)
    assert documents.load(vault, item.path) == first
    assert counts(memory.import_(file)) == (0, 0, 1, 0)
