import pytest

from vault_tools.core.results import blocks_of
from vault_tools.frontends import plain


def test_a_terminal_shows_the_start_of_a_revision_and_a_pipe_all_of_it(memory, on_screen):
    written = memory.remember("A walrus.")
    for result in (written, memory.read(), memory.search("walrus"), memory.index()):
        blocks = list(blocks_of(result))
        assert written.revision[:8] in on_screen(blocks)
        assert written.revision[:9] not in on_screen(blocks)
        assert written.revision in plain.render(blocks)


def test_a_terminal_shortens_the_revisions_of_handoffs_and_candidates(memory, on_screen):
    handoff = memory.handoff_write(content="Later.")
    candidate = memory.propose(text="An idea.")
    assert f"revision {handoff.revision[:8]} " in on_screen(blocks_of(memory.handoff_read()))
    assert f"revision {candidate.revision[:8]} " in on_screen(blocks_of(memory.inbox()))


@pytest.mark.parametrize(("columns", "is_table"), [("60", False), ("200", True)])
def test_a_path_stays_whole_whether_or_not_its_table_fits(memory, shop, typed, columns, is_table):
    path = memory.remember("Never mock the database in an integration test.").path
    screen = typed("index", "--pwd", shop, "--slug", "shop", COLUMNS=columns, TERM="vt100").screen
    assert path in screen
    assert ("───" in screen) is is_table
