from vault_tools.services import pack_contradictions

HEADING = "## These contradict each other"


def test_contradicting_entries_are_marked_until_one_is_gone(memory, vault):
    one = memory.remember("Always squash commits before merging.").path
    other = memory.remember("Never squash commits before merging.").path
    memory.remember("The staging database is on port 5433.")
    assert memory.context().text.partition(HEADING)[2].splitlines()[1:2] == [f"- {one} and {other}"]

    (vault / other).write_text("Sign every release.\n")
    assert HEADING not in memory.context().text


def test_the_same_entries_are_compared_only_once(memory, monkeypatch):
    memory.remember("Always squash commits before merging.")
    memory.remember("Never squash commits before merging.")
    first = memory.context().text
    assert HEADING in first
    monkeypatch.delattr(pack_contradictions, "_compare")
    assert memory.context().text == first


def test_another_build_compares_the_entries_again(memory, monkeypatch):
    memory.remember("Always squash commits before merging.")
    memory.remember("Never squash commits before merging.")
    with monkeypatch.context() as older:
        older.setattr(pack_contradictions.resident_socket, "BUILD", b"older")
        older.setattr(pack_contradictions, "_compare", lambda *_: [])
        assert HEADING not in memory.context().text
    assert HEADING in memory.context().text
