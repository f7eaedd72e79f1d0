import re

import pytest

from vault_tools import StaleError


def test_supersede_replaces_and_undo_takes_it_back(memory, vault, git):
    old = memory.remember("Always indent with tabs.")
    new = memory.propose(text="Never indent with tabs.")
    assert [(conflict.path, conflict.relation) for conflict in new.conflicts] == [(old.path, "contradicts")]
    assert [entry.path for entry in memory.inbox(new.id).candidates[0].related] == [old.path]
    decided = memory.review_supersede(new.id, target=old.path)
    assert [file.path for file in memory.index().files] == [decided.path]
    memory.review_undo(decided.commit)
    assert git(vault, "diff", new.commit) == ""


def test_a_candidate_whose_entry_has_moved_says_so_and_can_still_be_used(memory):
    active = memory.remember("Brief.", key="style", confidentiality="internal")
    waiting = memory.propose(text="Long.", key="style", confidentiality="personal")
    memory.move("style", base=active.revision, global_=True)
    with pytest.raises(StaleError, match="was moved or retired"):
        memory.review_accept(waiting.id)
    decided = memory.review_supersede(waiting.id, target="style")
    assert re.search("is global.*was internal", str(decided.warnings))
