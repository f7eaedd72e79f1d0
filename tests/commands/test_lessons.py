import dataclasses

import pytest

from vault_tools import Memory, NotFoundError, UsageError, VaultError


def test_a_captured_lesson_is_found_whole(memory, lesson):
    written = memory.capture(**lesson, tags=["js"], aliases=["依赖"])
    for query in ("pnpm", "依赖"):
        [hit] = memory.search(query).hits
        assert (hit.path, hit.revision, hit.kind) == (
            "projects/shop/install-with-pnpm.md",
            written.revision,
            "lesson",
        )
        assert all(part in hit.text for part in lesson.values())
    assert memory.read(written.id).files[0].path == written.path
    with pytest.raises(dataclasses.FrozenInstanceError):
        written.path = "other"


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


@pytest.mark.parametrize("missing", ["premise", "guidance", "why"])
@pytest.mark.parametrize("blank", [None, " \n"])
def test_capture_insists_on_every_part(memory, vault, lesson, missing, blank):
    with pytest.raises(UsageError, match=f"--{missing}"):
        memory.capture(**{**lesson, missing: blank})
    assert not vault.exists()


def test_the_same_lesson_twice_is_stored_once(memory, lesson):
    first = memory.capture(**lesson, global_=True)
    again = memory.capture(**{**lesson, "title": "Another", "why": f"  {lesson['why'].upper()}"})
    assert (again.status, again.path, again.commit, again.id) == (
        "duplicate",
        first.path,
        first.commit,
        first.id,
    )


def test_an_expired_twin_does_not_stop_a_lesson(memory, lesson):
    memory.capture(**lesson, valid_until="2020-01-01")
    assert memory.capture(**lesson).status == "active"


def test_one_title_never_overwrites_another_lesson(memory, lesson):
    paths = {memory.capture(**{**lesson, "guidance": text}).path for text in ("One.", "Two.")}
    assert paths == {"projects/shop/install-with-pnpm.md", "projects/shop/install-with-pnpm-2.md"}


def test_half_a_surrogate_pair_does_not_poison_reads(memory):
    memory.remember("broken \ud83d emoji")
    assert memory.search("broken").hits[0].text.strip() == "broken \ufffd emoji"


@pytest.mark.parametrize(
    "request_", [{"text": "x" * 100_001}, {"text": "a\0b"}, {"text": "x", "valid_until": "03/04/2026"}]
)
def test_impossible_input_is_refused(memory, vault, request_):
    with pytest.raises(VaultError):
        memory.remember(**request_)
    assert not vault.exists()


def test_a_projects_preference_wins_and_keeps_its_history(memory):
    memory.remember("Answer at length.", key="output:style", global_=True)
    first = memory.remember("Answer in verse.", key="output:style")
    second = memory.remember("Answer briefly.", key="Output:Style")
    assert (second.path, second.id) == ("projects/shop/preferences/output/style.md", first.id)
    assert (
        [file.path for file in memory.read().files]
        == [hit.path for hit in memory.search("answer").hits]
        == [second.path]
    )
    assert "verse" in memory.read("output:style", at=1).files[0].text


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


def test_a_new_value_of_a_preference_keeps_its_audience(memory):
    memory.remember("One.", key="a:b", confidentiality="internal", tags=["t"], valid_until="2999-01-01")
    memory.remember("Two.", key="a:b")
    text = memory.read("a:b").files[0].text
    assert all(line in text for line in ("confidentiality: internal", "tags: [t]", "valid_until: 2999-01-01"))


@pytest.mark.parametrize(
    "texts", [("Run git branch -D", "Run git branch -d"), ("a:\n  b:\n  c:", "a:\n  b:\n    c:")]
)
def test_code_that_differs_by_case_or_indentation_is_another_entry(memory, texts):
    assert [memory.remember(text).status for text in texts] == ["active", "active"]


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
