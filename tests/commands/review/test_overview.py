def test_review_lists_what_went_in_directly_until_it_is_seen(memory):
    direct = memory.remember("Straight in.")
    memory.review_accept(memory.propose(text="Through the inbox.").id)
    assert [change.path for change in memory.review().captured] == [direct.path]
    memory.review_done()
    assert memory.review().captured == []
