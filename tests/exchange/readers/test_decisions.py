import pytest

from vault_tools.exchange.readers import decisions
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


MADR = """# Cache the prices

## Considered Options

* Redis Cluster
* [Redis](https://redis.io)
* Memcached

## Decision Outcome

Chosen option: {chosen}, because we run it already.

## Pros and Cons of the Options

### Redis

* Good, because it persists

### Memcached

* Bad, because it forgets
"""


@pytest.mark.parametrize("chosen", ['"Redis"', "**redis**", "[Redis](https://redis.io)"])
def test_only_the_options_that_lost_are_under_instead_of(memory, vault, source, chosen):
    [item] = memory.import_(source({"0001-cache.md": MADR.format(chosen=chosen)})).items
    entry = documents.load(vault, item.path)
    lost = entry.sections[0].parts["instead_of"].value
    assert "* Redis Cluster\n* Memcached" in lost
    assert "it forgets" in lost
    assert lost.count("Redis") == 1
    assert "it persists" in entry.text
    assert "it persists" not in lost


def test_all_options_stay_if_the_chosen_one_is_not_among_them(memory, vault, source):
    [item] = memory.import_(source({"0001-cache.md": MADR.format(chosen='"No cache"')})).items
    assert documents.load(vault, item.path).sections[0].parts["instead_of"].value.count("Redis") == 3


def test_a_record_that_was_imported_with_all_its_options_is_not_doubled(memory, source, monkeypatch):
    file = source({"0001-cache.md": MADR.format(chosen='"Redis"')})
    with monkeypatch.context() as as_in_format_1:
        as_in_format_1.setattr(decisions, "_set_chosen_option_apart", list)
        memory.import_(file)
    assert counts(memory.import_(file)) == (0, 0, 1, 0)


def test_the_chosen_options_name_may_have_quotes_in_it(memory, vault, source):
    text = MADR.replace("Redis Cluster", 'Redis "Cluster" mode').format(chosen="\"Redis 'Cluster' mode\"")
    text = text.replace("* Memcached", '* Redis "Cluster" proxy')
    [item] = memory.import_(source({"0001-cache.md": text})).items
    assert "mode" not in documents.load(vault, item.path).sections[0].parts["instead_of"].value
