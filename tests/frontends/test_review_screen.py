import os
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
