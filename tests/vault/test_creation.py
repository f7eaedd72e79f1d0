from tests.vault.writing import assert_clean
from vault_tools import Memory


def test_the_first_write_creates_the_vault(memory, vault, git, lesson, home):
    written = memory.capture(**lesson)
    assert git(vault, "log", "--format=%s").splitlines() == ["capture: Install with pnpm", "Start the vault"]
    assert git(vault, "rev-parse", "main") == written.commit
    assert git(vault, "rev-parse", f"main:{written.path}") == written.revision
    assert (home / ".agents" / "logs").resolve() == vault / "logs"
    assert_clean(git, vault)


def test_a_folder_of_notes_is_adopted_untouched(tmp_path, shop, git):
    (tmp_path / "README.md").write_text("my own rules")
    (tmp_path / "note.md").write_text("mine")
    git(tmp_path, "init", "-q", "-b", "trunk")
    Memory(tmp_path, shop, "shop").remember("A fact.")
    assert (tmp_path / "README.md").read_text() == "my own rules"
    assert git(tmp_path, "status", "-sb").splitlines() == ["## trunk", "?? README.md", "?? note.md"]


def test_a_repository_whose_creation_was_killed_is_created_again(memory, vault):
    (vault / ".git").mkdir(parents=True)
    for name in ("config.lock", "HEAD.lock"):
        (vault / ".git" / name).touch()
    assert memory.remember("Tea is at four.").status == "active"
