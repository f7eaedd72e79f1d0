def test_commit_records_hand_edits_and_holds_back_the_forbidden(memory, vault, git, by_hand):
    decision = memory.log_write(title="T", what="a", why="b", instead_of="c").path
    gone = memory.remember("Soon gone.").path
    (vault / gone).unlink()
    held = [
        by_hand("global/key.md", "AKIA" + "J7Q2MX4PLD5RT3WB"),
        by_hand("global/private.md", "---\nconfidentiality: restricted\n---\nx"),
        by_hand(decision, "Rewritten."),
    ]
    by_hand(".obsidian/workspace.md", "x")
    fine = by_hand("global/fine.md", "Fine.")
    result = memory.commit()
    assert result.paths == [fine, gone]
    assert [item.path for item in result.held] == held
    assert result.exit_code == 1
    assert sorted(line[3:] for line in git(vault, "status", "-s").splitlines()) == held
    assert sorted(problem.path for problem in memory.doctor().problems) == held
