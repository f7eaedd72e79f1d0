import os
import re
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")


def at_a_terminal(arguments, keys="", **environment):
    """Runs the real command on a pseudo-terminal, with the keys typed ahead."""
    import tty

    ours, theirs = pty.openpty()
    tty.setcbreak(theirs)
    os.write(ours, keys.encode())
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


def test_one_key_decides_each_candidate(memory, by_hand):
    memory.remember("Always indent with tabs.")
    texts = ["Keep this.", "Drop this.", "Never indent with tabs.", "Later."]
    for number, text in enumerate(texts):
        fields = f"created: 2026-01-0{number + 1}\ncandidate_target: projects/shop/{number}.md"
        by_hand(f"inbox/{number}.md", f"---\n{fields}\nevidence: seen twice\n---\n{text}\n")
    code, screen = at_a_terminal(["review"], "aaursn.\n", COLUMNS="100")
    assert (code, "It contradicts" in screen, "evidence: seen twice" in screen) == (0, True, True)
    assert [file.path for file in memory.index().files] == ["projects/shop/0.md", "projects/shop/2.md"]
    assert [candidate.path for candidate in memory.inbox().candidates] == ["inbox/3.md"]
    assert "remember: Always indent with tabs" in screen
    assert memory.review().captured == []


@pytest.mark.parametrize("mark", [None, "CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "GROK_AGENT"])
def test_an_agents_terminal_is_not_a_persons_yes(memory, mark):
    memory.config_set("review", "strict")
    code, screen = at_a_terminal(["remember", "A fact.", "--global"], **({mark: "1"} if mark else {}))
    assert (code, "Proposed" in screen, len(memory.index().files)) == (0, bool(mark), 0 if mark else 1)


@pytest.mark.parametrize("flags", [[], ["--no-llm"]], ids=["with a model", "without"])
def test_no_llm_holds_for_every_decision(memory, home, flags):
    memory.remember("Deploys happen on Tuesday mornings.")
    memory.propose(text="Deploys need a second reviewer.")
    client, called = home / "bin" / "claude", home / "called"
    client.parent.mkdir()
    client.write_text(f"#!/bin/sh\n: > '{called}'\n")
    client.chmod(0o755)
    code, _ = at_a_terminal(["review", *flags], "a.q", AGENT_MEMORY_LLM="claude", PATH=str(client.parent))
    assert (code, memory.inbox().candidates, called.exists()) == (0, [], not flags)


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
