import os
import re
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")


def at_a_terminal(arguments, **environment):
    """Runs the real command on a pseudo-terminal."""
    import tty

    ours, theirs = pty.openpty()
    tty.setcbreak(theirs)
    command = [sys.executable, "-m", "vault_tools", *arguments]
    process = subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env={**os.environ, **environment}
    )
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(4096):
                screen += chunk
        except OSError:
            pass
    return process.wait(), screen.decode()


@pytest.mark.parametrize(
    "mark", [None, "CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "GROK_AGENT", "COPILOT_AGENT_SESSION_ID"]
)
def test_an_agents_terminal_is_not_a_persons_yes(memory, mark):
    memory.config_set("review", "strict")
    code, screen = at_a_terminal(["remember", "A fact.", "--global"], **({mark: "1"} if mark else {}))
    assert (code, "Proposed" in screen, len(memory.index().files)) == (0, bool(mark), 0 if mark else 1)


def test_lines_break_between_words_and_commands_stay_whole(memory, shop):
    memory.remember("The walrus sleeps.")
    scope = ["--pwd", str(shop), "--slug", "shop"]
    for arguments in (["forget", "walrus"], ["read", "nothing"], ["remember", "Seals swim."]):
        screen = at_a_terminal([*arguments, *scope], COLUMNS="60", NO_COLOR="1", TERM="vt100")[1]
        lines = re.sub(r"\x1b\[\d*m", "", screen).splitlines()
        long = [line.strip() for line in lines if len(line) > 60]
        assert len(long) == (arguments[0] == "forget"), long
        assert all(line.startswith("memory forget") and "--plan" in line for line in long)


@pytest.mark.parametrize("columns", [60, 200])
def test_a_path_in_a_table_stays_whole(memory, shop, columns):
    path = memory.remember("Never mock the database in an integration test.").path
    arguments = ["index", "--pwd", str(shop), "--slug", "shop"]
    screen = at_a_terminal(arguments, COLUMNS=str(columns), NO_COLOR="1", TERM="vt100")[1]
    assert (path in screen, "───" in screen) == (True, columns == 200)
