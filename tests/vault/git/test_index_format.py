import pytest

from vault_tools.vault.git import index_format


@pytest.mark.parametrize("version", ["2", "3", "4"])
def test_the_extensions_are_removed_and_git_still_reads_every_entry(shop, git, version):
    (shop / "folder").mkdir()
    # Every amount of padding, and a name so long that version 4 needs two bytes to drop it.
    for length in [*range(1, 10), 200]:
        (shop / "folder" / ("a" * length)).write_text("text")
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Add files")
    if version != "2":
        git(shop, "update-index", "--skip-worktree", "folder/aa")
    git(shop, "update-index", "--index-version", version)
    entries = git(shop, "ls-files", "--stage", "-v")
    index = shop / ".git" / "index"
    assert b"TREE" in index.read_bytes()

    index.write_bytes(index_format.without_extensions(index.read_bytes()))

    assert b"TREE" not in index.read_bytes()
    assert git(shop, "ls-files", "--stage", "-v") == entries
    git(shop, "fsck", "--strict")


@pytest.mark.parametrize("version", ["3", "4"])
def test_the_paths_marked_skip_worktree_are_found(shop, git, version):
    marked = {"folder/aa", "folder/" + "a" * 200, "folder/b", "笔记.md"}
    (shop / "folder").mkdir()
    for path in [*marked, "folder/a", "folder/c"]:
        (shop / path).write_text("text")
    git(shop, "add", ".")
    git(shop, "update-index", "--skip-worktree", *marked)
    git(shop, "update-index", "--index-version", version)

    assert index_format.find_skip_worktree((shop / ".git" / "index").read_bytes()) == marked
