import pytest

from vault_tools import VaultError
from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import Caller, Scope


def test_kinds_and_tags_narrow_a_pack_which_needs_a_passphrase_and_replaces_no_other_file(
    memory, home, lesson
):
    path = memory.capture(**lesson, tags=["JS"]).path
    memory.capture(premise="a", guidance="b", why="c")
    memory.remember("A tagged fact.", tags=["js"])
    exported = memory.export(home / "p", password="x", kinds="lesson", tags="js")
    assert [entry.path for entry in exported.entries] == [path]
    with pytest.raises(VaultError, match="is not a pack"):
        memory.export(home / "shop/package.json", password="x")
    with pytest.raises(VaultError, match="needs a passphrase"):
        memory.export(home / "q")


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


def test_an_export_names_its_global_entries_and_can_leave_them_out(memory, home, shop):
    own = memory.remember("The shop uses pnpm.")
    memory.remember("My daughter is called Mia.", global_=True)
    pack = home / "team.pack"
    told = []
    caller = Caller("cli", "manual", tell=lambda line: told.append((line, pack.exists())))
    dispatch("export", {"file": pack, "password": "long words"}, Scope(pwd=str(shop), slug="shop"), caller)
    [(line, was_written)] = told
    assert "--project-only" in line
    assert not was_written
    assert "--project-only" in memory.export(pack, password="long words").warnings[0]
    narrow = memory.export(pack, password="long words", project_only=True)
    assert [entry.path for entry in narrow.entries] == [own.path]
    assert narrow.warnings == []
