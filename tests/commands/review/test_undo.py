import pytest

from vault_tools import StaleError


def test_an_undo_after_a_later_change_points_to_rollback(memory):
    accepted = memory.review_accept(memory.propose(text="An idea.").id)
    memory.move(accepted.path, base=accepted.revision, global_=True)
    with pytest.raises(StaleError, match=r"later change.*memory rollback"):
        memory.review_undo(accepted.commit)
