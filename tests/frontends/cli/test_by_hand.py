import json

import pytest


def test_only_a_person_in_a_bound_folder_needs_no_here(memory, typed, cli, shop, home, monkeypatch):
    saved = memory.remember("A walrus.")
    code, screen = typed("index")
    assert code == 0
    assert saved.path in screen
    assert saved.id in screen
    assert typed("index", folder=home).code == 2
    assert typed("index", CODEX_THREAD_ID="1").code == 2
    assert json.loads(typed("index", "--json").screen)["ok"] is False
    monkeypatch.chdir(shop)
    assert cli("index", scoped=False).code == 2


def test_a_bound_folder_does_not_narrow_the_inbox(memory, typed, by_hand):
    memory.remember("A walrus.")
    by_hand("inbox/1.md", "---\ncandidate_target: projects/blog/heron.md\n---\nA heron.\n")
    assert "A heron." in typed("inbox").screen


def test_the_best_hit_comes_last_for_a_person_and_first_for_an_agent(memory, typed):
    memory.remember("A walrus has tusks.")
    memory.remember("The zoo feeds its walrus at noon.")
    best, other = (hit.path for hit in memory.search(["walrus", "tusks"]).hits)
    screen = typed("search", "walrus", "tusks").screen
    assert screen.index(other) < screen.index(best)
    screen = typed("search", "walrus", "tusks", "--here", GROK_AGENT="1").screen
    assert screen.index(best) < screen.index(other)


def test_a_file_name_or_title_stands_for_a_path(memory, typed, cli, lesson):
    first = memory.capture(**lesson)
    second = memory.remember("Deploy on Tuesdays.", title="Ship CI/CD weekly")
    assert cli("read", "Install with pnpm").code == 1
    assert (
        typed("save", "install-with-pnpm.md", "--content", "# Use pnpm\n", "--reason", "Shorter.").code == 0
    )
    assert "+# Use pnpm" in typed("diff", "install-with-pnpm").screen

    code, screen = typed("retire", "use PNPM", "Ship CI/CD weekly", "--reason", "Old.")
    assert code == 0
    assert "Removed 2 entries" in screen
    assert memory.index().files == []
    assert "retire: 2 entries" in typed("history").screen
    assert typed("rollback", "Ship CI/CD weekly", "1").code == 0
    assert [file.path for file in memory.index().files] == [second.path]
    assert memory.history().changes[-2].paths == [first.path, second.path]


def test_an_ambiguous_name_is_refused_with_only_the_paths_in_view(memory, typed, by_hand):
    memory.remember("A walrus.")
    by_hand("global/deploy.md", "On Tuesdays.")
    by_hand("projects/shop/deploy.md", "On Fridays.")
    by_hand("projects/blog/deploy.md", "Daily.")
    by_hand("projects/shop/old/deploy.md", "---\nconfidentiality: restricted\n---\nNever.")
    code, screen = typed("retire", "deploy", "--reason", "Old.")
    assert code == 2
    assert "by its path: global/deploy.md, projects/shop/deploy.md." in screen


@pytest.mark.parametrize("with_server", [False, True], ids=["alone", "beside a resident process"])
def test_capture_asks_for_what_is_missing(memory, typed, start, with_server):
    memory.remember("A walrus.")
    if with_server:
        start("serve")
    code, screen = typed("capture", "--guidance=Run pnpm.", answers="We pin pnpm.\nnpm broke CI.\n")
    assert code == 0
    assert "Premise (" in screen
    assert "Guidance (" not in screen
    text = memory.read("projects/shop/run-pnpm.md").files[0].text
    assert "## Premise\nWe pin pnpm." in text
    assert "## Why\nnpm broke CI." in text


def test_capture_says_what_is_wrong_before_it_asks(typed):
    code, screen = typed("capture", "Use pnpm.")
    assert code == 2
    assert "memory remember" in screen
    code, screen = typed("capture")
    assert code == 2
    assert "--slug" in screen
    assert "Premise (" not in screen


def test_a_persons_terminal_satisfies_strict_review(memory, typed):
    memory.config_set("review", "strict")
    code, screen = typed("remember", "A fact.", "--global")
    assert code == 0
    assert "Proposed" not in screen
    assert len(memory.index().files) == 1


@pytest.mark.parametrize(
    "variable", ["CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "GROK_AGENT", "COPILOT_AGENT_SESSION_ID"]
)
def test_an_agents_terminal_only_proposes_under_strict_review(memory, typed, variable):
    memory.config_set("review", "strict")
    code, screen = typed("remember", "A fact.", "--global", **{variable: "1"})
    assert code == 0
    assert "Proposed" in screen
    assert memory.index().files == []
