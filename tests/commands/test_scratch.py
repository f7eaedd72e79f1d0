from vault_tools import Memory
from vault_tools.learning import scratch_notes


def texts(result):
    return [note.text for note in result.notes]


def test_a_window_is_bounded_and_seen_only_by_its_conversation(memory):
    for number in range(scratch_notes.WINDOW_NOTES + 5):
        memory.scratch(f"Note {number}", conversation="a")
    assert texts(memory.scratch(conversation="a")) == [f"Note {number}" for number in range(24, 4, -1)]
    assert texts(memory.scratch(conversation="b")) == texts(memory.scratch()) == []
    for letter in "xyz":
        memory.scratch(letter * 1_900, conversation="a")
    assert [text[0] for text in texts(memory.scratch(conversation="a"))] == ["z", "y"]


def test_a_projects_note_lasts_a_week(memory, home, days_pass):
    memory.scratch("Port 5433 is the test database.")
    days_pass(6.9)
    assert len(memory.scratch().notes) == 1
    assert Memory(pwd=home, slug="blog").scratch().notes == []
    days_pass(0.2)
    assert memory.scratch().notes == []


def test_a_note_that_is_needed_again_and_again_is_proposed_once(memory):
    counts = [len(memory.scratch("Port 5433 is the test database.").candidates) for _ in range(6)]
    assert counts == [0, 0, 0, 1, 0, 0]


def test_a_note_that_keeps_answering_queries_is_proposed_by_curate(memory):
    memory.scratch("Port 5433 is the test database.")
    for query in ("database port", "database port", "release notes", "which port"):
        assert ("5433" in memory.context(query).text) == ("port" in query)
    assert memory.curate().candidates == []
    memory.context("test database")
    assert len(memory.curate().candidates) == 1


def test_a_line_cut_short_by_a_crash_is_passed_over(memory, home):
    memory.scratch("First.")
    with next(home.rglob("scratch.jsonl")).open("ab") as stream:
        stream.write(b'{"id": "x", "te\xe4')
    memory.scratch("Second.")
    assert texts(memory.scratch()) == ["Second.", "First."]


def test_a_note_that_masking_makes_longer_than_the_window_is_kept(memory, by_hand):
    by_hand("vault.yaml", "format: 1\nmask: [email]\n")
    [masked] = texts(memory.scratch("ann@ex.org " * 180, conversation="a"))
    assert len(masked) > scratch_notes.WINDOW_CHARS
    assert texts(memory.scratch(conversation="a")) == [masked]
