import pytest

from vault_tools import VaultError


def test_kinds_and_tags_narrow_a_pack_and_no_other_file_is_replaced(memory, home, lesson):
    path = memory.capture(**lesson, tags=["JS"]).path
    memory.capture(premise="a", guidance="b", why="c")
    memory.remember("A tagged fact.", tags=["js"])
    exported = memory.export(home / "p", password="x", kinds="lesson", tags="js")
    assert [entry.path for entry in exported.entries] == [path]
    for file, options in ((home / "shop/package.json", {"password": "x"}), (home / "q", {})):
        with pytest.raises(VaultError, match=r"is not a pack|needs a passphrase"):
            memory.export(file, **options)


@pytest.mark.parametrize(
    "arguments",
    [("~no-such-user/p", "--password", "x"), ("p", "--password-file", "~no-such-user/phrase")],
)
def test_the_home_folder_of_an_unknown_user_is_named_as_missing(cli, memory, arguments):
    memory.remember("A fact.")
    ran = cli("export", *arguments)
    assert ran.code == 1
    assert "~no-such-user" in ran.err
    assert "unexpectedly" not in ran.err
