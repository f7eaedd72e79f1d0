import errno
from contextlib import closing

import pytest

from vault_tools import VaultError
from vault_tools.vault import limits
from vault_tools.vault.commit_message import Message
from vault_tools.vault.git import committing
from vault_tools.vault.git.spool import Spool
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.vault import Vault
from vault_tools.vault.write_checks import ANYWHERE
from vault_tools.vault.writer import Writer


@pytest.fixture
def write(vault):
    """Writes files through a spool, in one commit. Each file is its path, its base and its bytes."""

    def write_spooled(*files):
        writer = Writer(Vault(vault, "personal"))
        with closing(Spool(vault / ".git/agent-memory")) as spool:
            changes = [writer.spool_change(spool, *file) for file in files]
            writer.write(changes, Message("Import"), ANYWHERE)

    return write_spooled


def test_git_accepts_the_pack(write, vault, git):
    sizes = (0, 1, 15, 16, 2047, 2048, 300_000, 16)
    write(*((f"imports/p/{number}.bin", "new", b"x" * size) for number, size in enumerate(sizes)))
    [index] = vault.glob(".git/objects/pack/*.idx")
    index_by_git = vault.parent / "theirs.idx"
    git(vault, "index-pack", "--strict", "-o", index_by_git, index.with_suffix(".pack"))
    assert index.read_bytes() == index_by_git.read_bytes()
    assert tuple((vault / f"imports/p/{number}.bin").stat().st_size for number in range(8)) == sizes
    assert git(vault, "status", "--short") == ""


def test_only_an_original_may_be_large_and_all_of_it_is_checked(write, vault, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 4_096)
    large = b"x " * 4_090
    token = b"ghp_" + b"Zq7Lm2Xc9Vb4Nd8Ks1Hf5Jg3Tr6Wy0PaUe2i"
    write(("imports/p/a.log", "new", large))
    write(("imports/p/a.log", revision_of(large), large * 2))
    assert (vault / "imports/p/a.log").read_bytes() == large * 2
    with pytest.raises(VaultError, match="limit"):
        write(("imports/p/a.md", "new", large))
    with pytest.raises(VaultError, match="secret"):
        write(("imports/p/b.log", "new", large + token))


def test_a_decision_is_never_changed(write, vault, git):
    write(("logs/p/a.md", "new", b"old"))
    with pytest.raises(VaultError, match="never changed"):
        write(("logs/p/a.md", revision_of(b"old"), b"new"))
    assert git(vault, "status", "--short") == ""


def test_a_failed_write_is_undone(write, vault, git, monkeypatch):
    write(("imports/p/a.md", "new", b"old"))

    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(committing, "commit", full)
    with pytest.raises(VaultError, match="No space"):
        write(("imports/p/a.md", revision_of(b"old"), b"new"), ("imports/p/b.md", "new", b"new"))
    assert git(vault, "status", "--short") == ""
