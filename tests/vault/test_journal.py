import subprocess
import sys

import pytest

from tests.vault.writing import assert_clean, save
from vault_tools.vault import disk

CRASH = """
import os, sys
from vault_tools import Memory
from vault_tools.vault import disk
from vault_tools.vault.git import committing

shop, base, module_name, function, suffix = sys.argv[1:]
module = {"disk": disk, "committing": committing}[module_name]
real = getattr(module, function)

def exit_after(*arguments, **keywords):
    result = real(*arguments, **keywords)
    if function != "replace" or str(arguments[0]).endswith(suffix):
        os._exit(9)
    return result

setattr(module, function, exit_after)
Memory(pwd=shop, slug="shop").move("projects/shop/a.md", base=base, global_=True)
"""


def crash_during_move(shop, base, module, function, suffix):
    """Move an entry in a process that exits after `function`: for `replace`, once a path has `suffix`."""
    command = [sys.executable, "-c", CRASH, shop, base, module, function, suffix]
    assert subprocess.run(command).returncode == 9


@pytest.mark.parametrize(
    ("module", "function", "suffix"),
    [
        ("disk", "replace", "journal.json"),
        ("disk", "replace", "a.md"),
        ("committing", "stage", ""),
        ("committing", "commit", ""),
    ],
)
def test_the_next_command_finishes_a_crashed_write(memory, shop, vault, git, module, function, suffix):
    base = save(memory, "projects/shop/a.md", "words").revision
    crash_during_move(shop, base, module, function, suffix)
    assert [file.path for file in memory.index().files] == ["global/a.md"]
    assert git(vault, "log", "--format=%s").splitlines() == ["move: a", "save: a", "Start the vault"]
    assert_clean(git, vault)


def test_finishing_a_crashed_write_keeps_an_edit_made_since(memory, shop, vault, by_hand):
    base = save(memory, "projects/shop/a.md", "words").revision
    crash_during_move(shop, base, "disk", "replace", "journal.json")
    by_hand("projects/shop/a.md", "edited after the crash")
    assert {file.text for file in memory.read().files} == {"words", "edited after the crash"}


def test_a_damaged_journal_does_not_block_writes(memory, vault, git):
    save(memory, "global/a.md", "x")
    disk.replace(vault / ".git/agent-memory/journal.json", b'[[["global/a.md", "ne')
    save(memory, "global/b.md", "y")
    assert_clean(git, vault)
