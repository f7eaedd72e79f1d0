import pytest

from tests.vault.writing import save
from vault_tools import VaultError


@pytest.mark.parametrize(
    "path",
    [
        "/etc/a.md",
        "../a.md",
        "global/../../a.md",
        "global\\..\\..\\a.md",
        ".git/a.md",
        "global/.GIT/a.md",
        "global/a.txt",
        "vault.yaml",
        "logs/shop/a.md",
        "inbox/a.md",
        "projects/other/a.md",
        "a.md",
        "global/out/a.md",
        "global/logs/a.md",
        "global/TAKEN.md",
        "global/cafe\u0301.md",
        "global/CON.md",
    ],
)
def test_a_path_that_a_save_may_not_write_is_refused(memory, vault, git, home, path):
    save(memory, "global/taken.md", "x")
    head = save(memory, "global/caf\u00e9.md", "y").commit
    (vault / "global/out").symlink_to(home)
    (vault / "global/logs").symlink_to(vault / "logs")
    with pytest.raises(VaultError) as raised:
        save(memory, path, "x")
    assert raised.value.code in ("bad_path", "not_found")
    assert git(vault, "rev-parse", "HEAD") == head
    assert not (home / "a.md").exists()


def test_reads_do_not_follow_links_out(memory, vault, home):
    save(memory, "global/a.md", "x")
    (home / "diary.md").write_text("outside words")
    (vault / "global/link.md").symlink_to(home / "diary.md")
    for path in ("global/link.md", ".git/config", str(home / "diary.md")):
        with pytest.raises(VaultError) as raised:
            memory.read(path)
        assert raised.value.code == "bad_path"
    assert memory.search("outside").hits == []
