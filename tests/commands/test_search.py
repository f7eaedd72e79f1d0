def test_the_model_finds_a_paraphrase_and_not_an_absent_topic(memory, model, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    memory.capture(
        premise="Photos are large.",
        guidance="Shrink each photo before uploading.",
        why="Pages loaded slowly.",
    )
    found = memory.search("compress images")
    assert found.mode == "hybrid"
    assert len(found.hits) == 1
    assert memory.search("medieval falconry").hits == []


def test_with_no_model_search_says_how_to_get_one(memory):
    memory.remember("A fact.")
    found = memory.search("fact")
    assert found.mode == "keyword"
    assert len(found.hits) == 1
    assert "memory model fetch" in found.warnings[0]


def test_a_default_search_says_when_a_chat_matches_better(memory, by_hand, model, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    memory.remember("The Retrier lives in net.py.")
    by_hand("conversations/shop/chat.md", "## user\nCap the Retrier at seven attempts.")
    assert "conversation" in " ".join(memory.search(["retrier", "attempts"]).warnings)
    assert memory.search(["retrier", "net.py"]).warnings == []
    assert memory.search(["retrier", "attempts"], kinds=["fact"]).warnings == []


def test_the_empty_note_of_an_archived_file_is_no_hit(memory, home):
    (home / "budget.bin").write_bytes(b"\0\1\2")
    memory.import_(home / "budget.bin")
    assert memory.index().files
    assert memory.search("budget").hits == []
