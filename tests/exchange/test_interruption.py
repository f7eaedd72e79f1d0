import subprocess
import sys

import pytest

KILLED = """
import os, sys
from vault_tools import Memory
from vault_tools.vault import disk
real = disk.replace
def die(file, *arguments, **keywords):
    real(file, *arguments, **keywords)
    if file.name.endswith(sys.argv[1]):
        os._exit(9)
disk.replace = die
Memory(pwd=sys.argv[2], slug="shop").import_(sys.argv[3])
"""


@pytest.mark.parametrize(("after", "files"), [(".pack", 0), (".idx", 0), ("journal.json", 3), ("b.md", 3)])
def test_a_killed_import_leaves_all_or_nothing(memory, home, shop, vault, git, source, after, files):
    memory.remember("The vault exists.")
    source({"a.md": "alpha", "b.md": "beta", "c.md": "gamma"})
    assert subprocess.run([sys.executable, "-c", KILLED, after, shop, home / "in"]).returncode == 9
    memory.status()
    assert len(list(vault.glob("imports/**/*.md"))) == files
    assert memory.import_(home / "in").added == 3 - files
    assert git(vault, "status", "--short") == ""
    git(vault, "fsck", "--strict")
