"""The installed command, on a real pseudo-terminal."""

import re

import pytest

Terminal = pytest.importorskip("verify.benchmarks.app.terminal").Terminal


def write_script(file, body):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)
    return file


def test_a_candidate_is_edited_and_accepted_without_colour(memory, home):
    memory.config_set("review", "strict")
    memory.propose(text="Staging is wiped on Mondays.")
    # It fails the first time.
    editor = write_script(home / "editor", 'mkdir "$HOME/tried" && exit 3; echo "And on Fridays." >> "$1"')
    with Terminal("review", VISUAL=str(editor), NO_COLOR="1", COLORTERM="truecolor") as terminal:
        terminal.wait_for("a accept")
        colours = re.findall(rb"[34]8;2;(\d+);(\d+);(\d+)[;m]", terminal.output)
        assert {red == green == blue for red, green, blue in colours} == {True}
        terminal.type("e")
        terminal.wait_for("The editor ended with code 3")
        terminal.type("e")
        terminal.wait_for("And on Fridays.")
        terminal.type("aq")
        assert terminal.wait_for_exit() == 0
        assert "Decided 1; 0 still waiting." in terminal.text
    assert "And on Fridays." in memory.read().files[0].text


@pytest.mark.parametrize(
    ("flags", "is_called"), [([], True), (["--no-llm"], False)], ids=["default", "no-llm"]
)
def test_accepting_calls_the_model_unless_no_llm_is_given(memory, home, flags, is_called):
    memory.remember("Deploys happen on Tuesday mornings.")
    memory.propose(text="Deploys need a second reviewer.")
    called = home / "called"
    client = write_script(home / "bin" / "claude", f": > '{called}'")
    with Terminal("review", *flags, AGENT_MEMORY_LLM="claude", PATH=str(client.parent)) as terminal:
        terminal.wait_for("a accept")
        terminal.type("aq")
        assert terminal.wait_for_exit() == 0
    assert memory.inbox().candidates == []
    assert called.exists() is is_called


def test_an_agents_terminal_gets_no_app(memory):
    with Terminal("browse", CODEX_THREAD_ID="1") as terminal:
        assert terminal.wait_for_exit() == 1
        assert "memory index" in terminal.text


def test_with_no_terminal_review_prints_and_browse_says_what_to_use(memory, cli):
    memory.propose(text="Staging is wiped on Mondays.")
    assert "Staging is wiped" in cli("review").out
    refused = cli("browse")
    assert refused.code == 1
    assert "memory search" in refused.err
