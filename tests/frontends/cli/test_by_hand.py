import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

pty = pytest.importorskip("pty")

MEMORY = [sys.executable, "-m", "vault_tools"]


@pytest.fixture
def typed(shop):
    """Runs the real command in the project's folder on a pseudo-terminal, with any answers typed ahead."""

    def run(*arguments, answers="", folder=shop, **variables):
        ours, theirs = pty.openpty()
        os.write(ours, answers.encode())
        environment = {**os.environ, "COLUMNS": "120", "NO_COLOR": "1", **variables}
        process = subprocess.Popen(
            [*MEMORY, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, cwd=folder, env=environment
        )
        os.close(theirs)
        screen = b""
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(4096):
                screen += chunk
        return process.wait(), screen.decode()

    return run


def test_only_a_person_in_a_bound_folder_needs_no_here(memory, typed, cli, shop, home, monkeypatch):
    saved = memory.remember("A walrus.")
    code, screen = typed("index")
    assert (code, saved.path in screen, saved.id in screen) == (0, True, True)
    assert typed("index", folder=home)[0] == 2
    assert typed("index", CODEX_THREAD_ID="1")[0] == 2
    assert json.loads(typed("index", "--json")[1])["ok"] is False
    monkeypatch.chdir(shop)
    assert cli("index", scoped=False).code == 2


def test_a_bound_folder_does_not_narrow_the_inbox(memory, typed, by_hand):
    memory.remember("A walrus.")
    by_hand("inbox/1.md", "---\ncandidate_target: projects/blog/heron.md\n---\nA heron.\n")
    assert "A heron." in typed("inbox")[1]


def test_the_best_hit_comes_last_for_a_person_and_first_for_an_agent(memory, typed):
    memory.remember("A walrus has tusks.")
    memory.remember("The zoo feeds its walrus at noon.")
    best, other = (hit.path for hit in memory.search(["walrus", "tusks"]).hits)
    _, screen = typed("search", "walrus", "tusks")
    assert screen.index(other) < screen.index(best)
    _, screen = typed("search", "walrus", "tusks", "--here", GROK_AGENT="1")
    assert screen.index(best) < screen.index(other)


@pytest.mark.parametrize("with_server", [False, True], ids=["alone", "beside a resident process"])
def test_capture_asks_for_what_is_missing(memory, typed, start, with_server):
    memory.remember("A walrus.")
    if with_server:
        start("serve")
    code, screen = typed("capture", "--guidance=Run pnpm.", answers="We pin pnpm.\nnpm broke CI.\n")
    assert (code, "Premise (" in screen, "Guidance (" in screen) == (0, True, False)
    text = memory.read("projects/shop/run-pnpm.md").files[0].text
    assert "## Premise\nWe pin pnpm." in text
    assert "## Why\nnpm broke CI." in text


def test_capture_says_what_is_wrong_before_it_asks(typed):
    code, screen = typed("capture", "Use pnpm.")
    assert (code, "memory remember" in screen) == (2, True)
    code, screen = typed("capture")
    assert (code, "--slug" in screen, "Premise (" in screen) == (2, True, False)
