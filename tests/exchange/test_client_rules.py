import pytest

from vault_tools.exchange import client_rules


def test_an_import_that_names_no_possible_file_is_passed_over(shop, write_in_shop):
    write_in_shop({"CLAUDE.md": "@a\0b.md\n@style.md\n", "style.md": "Keep functions short.\n"})
    assert client_rules.load_rules("claude", shop, shop) == {"Keep functions short."}


@pytest.mark.parametrize("typed", ["{home}/moved", "~/moved"])
def test_a_moved_client_folder_is_found_where_the_installer_finds_it(memory, home, shop, monkeypatch, typed):
    monkeypatch.setenv("CODEX_HOME", typed.format(home=home))
    (home / "moved").mkdir()
    (home / "moved/AGENTS.md").write_text("Keep functions short.\n")
    assert client_rules.load_rules("codex", shop, shop) == {"Keep functions short."}
    assert [found.path for found in memory.import_(discover=True).found] == [str(home / "moved/AGENTS.md")]
