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


def test_a_file_name_or_title_stands_for_a_path(memory, typed, cli, lesson):
    first = memory.capture(**lesson)
    second = memory.remember("Deploy on Tuesdays.", title="Ship CI/CD weekly")
    assert cli("read", "Install with pnpm").code == 1
    assert typed("save", "install-with-pnpm.md", "--content", "# Use pnpm\n", "--reason", "Shorter.")[0] == 0
    assert "+# Use pnpm" in typed("diff", "install-with-pnpm")[1]

    code, screen = typed("retire", "use PNPM", "Ship CI/CD weekly", "--reason", "Old.")
    assert (code, "Removed 2 entries" in screen, memory.index().files) == (0, True, [])
    assert "retire: 2 entries" in typed("history")[1]
    assert typed("rollback", "Ship CI/CD weekly", "1")[0] == 0
    assert [file.path for file in memory.index().files] == [second.path]
    assert memory.history().changes[-2].paths == [first.path, second.path]


def test_a_name_must_be_of_one_entry_in_view(memory, typed, by_hand):
    memory.remember("A walrus.")
    by_hand("global/deploy.md", "On Tuesdays.")
    by_hand("projects/shop/deploy.md", "On Fridays.")
    by_hand("projects/blog/deploy.md", "Daily.")
    by_hand("projects/shop/old/deploy.md", "---\nconfidentiality: restricted\n---\nNever.")
    code, screen = typed("retire", "deploy", "--reason", "Old.")
    assert (code, "by its path: global/deploy.md, projects/shop/deploy.md." in screen) == (2, True)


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
