import pytest

from vault_tools import Memory, NotFoundError


def test_the_model_finds_a_paraphrase_and_not_an_absent_topic(memory, model, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    memory.capture(
        premise="Photos are large.",
        guidance="Shrink each photo before uploading.",
        why="Pages loaded slowly.",
    )
    found = memory.search("compress images")
    assert (found.mode, len(found.hits)) == ("hybrid", 1)
    assert memory.search("medieval falconry").hits == []


def test_with_no_model_search_says_how_to_get_one(memory):
    memory.remember("A fact.")
    found = memory.search("fact")
    assert (found.mode, len(found.hits)) == ("keyword", 1)
    assert "memory model fetch" in found.warnings[0]


def test_a_read_sees_global_and_its_own_project(memory, home, by_hand):
    memory.remember("Walrus here.")
    memory.remember("Walrus everywhere.", global_=True)
    other = Memory(pwd=home, slug="Other").remember("Walrus elsewhere.")
    by_hand("loose/walrus.md", "Walrus unfiled.")
    by_hand("README.md", "Walrus rules.")
    assert other.path == "projects/other/walrus-elsewhere.md"
    assert [len(memory.search("walrus", all=everywhere).hits) for everywhere in (False, True)] == [2, 4]
    assert memory.status().unfiled == ["loose/walrus.md"]
    assert memory.read("README.md").files[0].text == "Walrus rules."
    with pytest.raises(NotFoundError):
        memory.read(other.path)


def test_a_missing_vault_reads_as_empty_and_stays_missing(memory, vault):
    results = memory.search("x"), memory.read(), memory.index(), memory.handoff_read(), memory.inbox()
    assert [results[0].hits, results[1].files, results[2].files, results[3].files, results[4].candidates] == [
        []
    ] * 5
    assert all("no vault" in result.warnings[0] for result in results)
    assert not vault.exists()


def test_reads_are_capped_between_entries(memory, by_hand):
    for number in range(5):
        by_hand(f"global/{number}.md", f"walrus {number} " + "x " * 50)
    for result in (memory.read(budget=250), memory.search("walrus", budget=250)):
        kept = getattr(result, "hits", None) or result.files
        assert (len(kept), result.omitted) == (2, 3)
        assert all(entry.text.count("x") == 50 for entry in kept)


def test_index_filters(memory, by_hand, lesson):
    old = by_hand("global/old.md", "---\ncreated: 2020-01-01\ntags: Ops\n---\nOld.")
    new = memory.capture(**lesson).path

    def listed(**filters):
        return [file.path for file in memory.index(**filters).files]

    assert listed() == listed(rebuild=True) == [old, new]
    assert listed(tags=["ops"]) == listed(kinds=["note"]) == [old]
    assert listed(since="2021-01-01") == listed(kinds="lesson") == [new]


def test_a_long_note_does_not_crowd_out_the_rest(memory, by_hand):
    by_hand("global/a.md", "long " * 10_000)
    short = by_hand("global/b.md", "Short.")
    result = memory.read()
    assert ([file.path for file in result.files], result.omitted) == ([short], 1)


def test_a_tag_selects_the_same_entries_in_every_command(memory, home):
    paths = [memory.remember(f"About {tag}.", tags=tag).path for tag in ("ci", "js", "ops")]
    for tags in (["CI", "#js"], "ci, js"):
        assert [file.path for file in memory.index(tags=tags).files] == paths[:2]
    packed = memory.export(home / "pack", password="x", tags="ci, js", kinds="fact,lesson")
    assert [entry.path for entry in packed.entries] == paths[:2]
