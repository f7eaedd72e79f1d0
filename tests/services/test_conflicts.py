def test_long_prose_is_not_compared_as_a_rule(memory, by_hand):
    def conflicts_with(filler):
        by_hand("projects/shop/a.md", f"# One\nAlways deploy on Fridays.{filler}")
        by_hand("projects/shop/b.md", f"# Two\nNever deploy on Fridays.{filler}")
        return memory.conflicts().pairs

    sentence = " The deployment went through several stages that week, as the team recalls."
    assert conflicts_with(sentence * 6) == []
    assert [pair.relation for pair in conflicts_with(sentence)] == ["contradicts"]
