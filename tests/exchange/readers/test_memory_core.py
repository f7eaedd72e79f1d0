import shlex

import pytest

from vault_tools import Memory
from vault_tools.services import left_by_memory_core
from vault_tools.vault.vault import Vault


@pytest.fixture
def agents(home):
    files = {
        "logs/shop/2026-03-01-queue.md": "# Queue the emails\n\nCheckout waited for SMTP.\n",
        "logs/Blog/2026-03-02-hugo.md": "# Build with Hugo\n\nJekyll was slow.\n",
        "handoffs/shop/handoff.md": "# Refunds\n\nThe test still fails.\n",
    }
    for name, text in files.items():
        file = home / ".agents" / name
        file.parent.mkdir(parents=True)
        file.write_text(text)
    return home / ".agents"


def run_hint(cli, hint):
    return cli(*shlex.split(hint.split("`")[1])[1:], scoped=False)


def test_decisions_and_handoffs_come_in_under_their_own_slugs(memory, agents):
    assert [item.path for item in memory.import_(agents / "logs").items] == [
        "logs/blog/2026-03-02-hugo.md",
        "logs/shop/2026-03-01-queue.md",
    ]
    memory.import_(agents / "handoffs")
    assert memory.log_search("SMTP").hits[0].title == "Queue the emails"
    assert "still fails" in memory.handoff_read().files[0].text
    assert Memory(pwd=agents, slug="blog").import_(agents / "logs").unchanged == 2


def test_a_waiting_handoff_is_not_replaced(memory, agents):
    memory.handoff_write(content="Ours.")
    memory.import_(agents / "handoffs")
    assert "Ours." in memory.handoff_read().files[0].text
    assert "still fails" in memory.handoff_read(name="handoff-2").files[0].text


def test_what_was_imported_as_notes_is_not_doubled(memory, agents):
    memory.import_(agents / "logs/shop", format="notes")
    assert memory.import_(agents / "logs/shop").unchanged == 1


def test_doctor_names_each_folder_until_its_command_has_run(memory, cli, agents):
    def hints():
        return [note.hint for note in memory.doctor().notes if "memory-core" in note.message]

    assert [run_hint(cli, hint).code for hint in hints()] == [0, 0, 0]
    assert hints() == []


def test_discovery_takes_this_projects_folders_and_names_the_others(memory, agents):
    result = memory.import_(discover=True, yes=True)
    assert [item.path for item in result.items] == [
        "logs/shop/2026-03-01-queue.md",
        "handoffs/shop/handoff.md",
    ]
    [other] = result.warnings
    assert "~/.agents/logs/Blog has 1 decision" in other


def test_the_vaults_own_shortcuts_are_not_named(memory):
    memory.log_write(title="Queue", what="A queue.", why="SMTP is slow.", instead_of="Threads.")
    assert not [note for note in memory.doctor().notes if "memory-core" in note.message]


def test_unfiled_lessons_are_offered_a_place(memory, cli, agents, by_hand):
    by_hand("shop/pnpm.md", "Install with pnpm.\n")
    by_hand("style.md", "Keep diffs small.\n")
    hints = [note.hint for note in memory.doctor().notes if note.path]
    assert [run_hint(cli, hint).code for hint in hints] == [0, 0]
    assert {file.path for file in memory.index().files} >= {"global/style.md", "projects/shop/pnpm.md"}


def test_each_thing_that_is_left_gets_a_line(agents, by_hand, vault):
    by_hand("style.md", "Keep diffs small.\n")
    lines = left_by_memory_core.describe(Vault(vault, "personal", is_personal=True))
    assert [line.split(" has ")[0] for line in lines] == [
        "~/.agents/logs/Blog",
        "~/.agents/logs/shop",
        "~/.agents/handoffs/shop",
        "The vault",
    ]
