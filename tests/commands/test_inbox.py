def test_a_candidate_is_shown_beside_an_entry_that_it_resembles(memory):
    close = memory.remember("The staging database is restored from a snapshot.").path
    memory.remember("Migrations are never edited once merged.")
    alike = memory.propose(text="Ask in the channel before you query the staging database snapshot.")
    unlike = memory.propose(text="Logos are never stretched in the slides or on printed posters.")
    assert [entry.path for entry in memory.inbox(alike.id).candidates[0].related] == [close]
    assert memory.inbox(unlike.id).candidates[0].related == []
