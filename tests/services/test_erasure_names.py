"""What `forget --path` and `restricted read` take for a path, an id, a key, a file name or a title."""

import pytest

from vault_tools import Memory, VaultError
from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import AT_A_TERMINAL, Caller, Scope


@pytest.fixture
def at_terminal(shop):
    def run(command, **values):
        caller = Caller("cli", "manual", confirmed=AT_A_TERMINAL)
        return dispatch(command, values, Scope(pwd=str(shop), slug="shop"), caller)

    return run


def retire(memory, written):
    memory.retire(written.path, base=written.revision, reason="Over.")


def test_a_title_or_a_file_name_names_an_entry_at_a_terminal_only(memory, vault, lesson, at_terminal):
    written = memory.capture(**lesson | {"title": "Install in CI/CD"})
    file_name = written.path.rpartition("/")[2]
    for name in ("install in ci/cd", file_name, file_name.removesuffix(".md")):
        assert at_terminal("forget", path=name).targets == [written.path]
        with pytest.raises(VaultError, match="never had"):
            memory.forget(path=name)
    with pytest.raises(VaultError, match="never had"):
        at_terminal("forget", path="Install in")
    assert at_terminal("forget", path="Install in CI/CD", yes=True).receipt
    assert not (vault / written.path).exists()


def test_a_title_of_several_entries_is_refused_with_their_paths(memory, vault, lesson, at_terminal):
    retired = memory.capture(**lesson, global_=True)
    retire(memory, retired)
    assert at_terminal("forget", path=lesson["title"]).targets == [retired.path]
    current = memory.capture(**lesson)
    sealed = memory.capture(**lesson | {"guidance": "Use the mirror."}, confidentiality="restricted")
    head = memory.status().commit
    with pytest.raises(VaultError, match="3 entries are called") as refusal:
        at_terminal("forget", path=lesson["title"], yes=True)
    assert all(written.path in refusal.value.hint for written in (retired, current, sealed))
    assert memory.status().commit == head


def test_another_projects_title_counts_only_with_all(memory, home, lesson, at_terminal):
    (home / "blog").mkdir()
    other = Memory(pwd=home / "blog", slug="blog").capture(**lesson)
    with pytest.raises(VaultError, match="never had"):
        at_terminal("forget", path=lesson["title"])
    assert at_terminal("forget", path=lesson["title"], all=True).targets == [other.path]


def test_a_key_comes_before_a_title(memory, lesson, at_terminal):
    memory.capture(**lesson | {"title": "Editor"})
    preference = memory.remember("Use vim.", key="editor")
    assert at_terminal("forget", path="editor").targets == [preference.path]


@pytest.mark.parametrize("name", ["k7old2entry", "The old plan"])
def test_an_id_or_a_title_does_not_erase_a_later_entry_at_the_same_path(
    memory, vault, git, by_hand, at_terminal, name
):
    path = by_hand("global/plan.md", "---\nid: k7old2entry\n---\n# The old plan\nSell the shop.\n")
    memory.commit()
    retire(memory, memory.read(path).files[0])
    later = "---\nid: m4new8entry\n---\n# The new plan\nOpen a second one.\n"
    by_hand(path, later)
    memory.commit()
    assert at_terminal("forget", path=name, yes=True).receipt
    assert (vault / path).read_text() == later
    assert "Sell the shop" not in git(vault, "log", "--all", "--patch")


def test_a_sealed_entry_is_read_by_its_title_at_a_terminal_only(memory, lesson, at_terminal):
    sealed = memory.capture(**lesson, confidentiality="restricted")
    assert at_terminal("restricted read", path=lesson["title"]).files[0].path == sealed.path
    with pytest.raises(VaultError, match="no sealed entry"):
        memory.restricted_read(lesson["title"])
    memory.capture(**lesson, confidentiality="restricted", global_=True)
    with pytest.raises(VaultError, match="2 entries are called"):
        at_terminal("restricted read", path=lesson["title"])
