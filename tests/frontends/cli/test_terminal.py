from rich.console import Console

from vault_tools.core.results import blocks_of
from vault_tools.frontends import plain
from vault_tools.frontends.cli import terminal


def on_screen(result):
    console = Console(force_terminal=True, color_system=None, width=120)
    with console.capture() as screen:
        terminal.show(blocks_of(result), console)
    return screen.get()


def test_a_terminal_shows_the_start_of_a_revision_and_a_pipe_all_of_it(memory):
    written = memory.remember("A walrus.")
    for result in (written, memory.read(), memory.search("walrus"), memory.index()):
        assert written.revision[:8] in on_screen(result)
        assert written.revision[:9] not in on_screen(result)
        assert written.revision in plain.render(blocks_of(result))


def test_a_terminal_shortens_the_revisions_of_handoffs_and_candidates(memory):
    handoff = memory.handoff_write(content="Later.")
    candidate = memory.propose(text="An idea.")
    assert f"revision {handoff.revision[:8]} " in on_screen(memory.handoff_read())
    assert f"revision {candidate.revision[:8]} " in on_screen(memory.inbox())
