def test_saving_what_has_expired_says_that_it_is_not_recalled(memory):
    waiting = memory.propose(text="An idea.", valid_until="2020-01-01")
    for written in (memory.review_accept(waiting.id), memory.remember("A fact.", valid_until="2020-01-01")):
        assert "not recalled" in written.warnings[0]
