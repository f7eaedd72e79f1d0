import os
import sys

import pytest

from vault_tools import VaultError


def test_a_device_set_as_the_ignore_file_is_reported_and_commit_replaces_it(memory, vault, git):
    memory.remember("Tea is at four.")
    git(vault, "config", "core.excludesFile", "nul")
    git(vault, "config", "remote.origin.url", "../remote.git")
    assert "Git for Windows" in memory.doctor().problems[0].message
    memory.commit()
    assert git(vault, "config", "core.excludesFile") not in ("nul", os.devnull)
    assert git(vault, "config", "remote.origin.url") == "../remote.git"
    assert git(vault, "status", "--short") == ""
    assert memory.doctor().problems == []


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can give a folder away")
def test_a_vault_of_another_user_names_safe_directory(memory, vault, home, git):
    memory.remember("Tea is at four.")
    for folder in (vault, vault / ".git"):
        os.chown(folder, 1234, 1234)
    with pytest.raises(VaultError, match="another user") as refusal:
        memory.remember("Lunch is at noon.")
    assert f"safe.directory {vault}" in refusal.value.hint
    assert "safe.directory" in memory.doctor().problems[0].hint
    git(home, "config", "--global", "--add", "safe.directory", vault)
    assert memory.remember("Lunch is at noon.").commit
