import pytest

from vault_tools import Memory, NotFoundError


def test_a_read_sees_global_and_its_own_project(memory, home, by_hand):
    memory.remember("Walrus here.")
    memory.remember("Walrus everywhere.", global_=True)
    other = Memory(pwd=home, slug="Other").remember("Walrus elsewhere.")
    by_hand("loose/walrus.md", "Walrus unfiled.")
    by_hand("README.md", "Walrus rules.")
    assert other.path == "projects/other/walrus-elsewhere.md"
    assert len(memory.search("walrus").hits) == 2
    assert len(memory.search("walrus", all=True).hits) == 4
    assert memory.status().unfiled == ["loose/walrus.md"]
    assert memory.read("README.md").files[0].text == "Walrus rules."
    with pytest.raises(NotFoundError):
        memory.read(other.path)


def test_a_missing_vault_reads_as_empty_and_stays_missing(memory, vault):
    found = memory.search("x")
    inbox = memory.inbox()
    listings = [memory.read(), memory.index(), memory.handoff_read()]
    assert found.hits == []
    assert inbox.candidates == []
    assert all(listing.files == [] for listing in listings)
    assert all("no vault" in result.warnings[0] for result in (found, inbox, *listings))
    assert not vault.exists()


def test_reads_are_capped_between_entries(memory, by_hand):
    for number in range(5):
        by_hand(f"global/{number}.md", f"walrus {number} " + "x " * 50)
    for result in (memory.read(budget=250), memory.search("walrus", budget=250)):
        kept = getattr(result, "hits", None) or result.files
        assert len(kept) == 2
        assert result.omitted == 3
        assert all(entry.text.count("x") == 50 for entry in kept)


def test_a_long_note_is_omitted_and_later_entries_are_still_read(memory, by_hand):
    by_hand("global/a.md", "long " * 10_000)
    short = by_hand("global/b.md", "Short.")
    result = memory.read()
    assert [file.path for file in result.files] == [short]
    assert result.omitted == 1
