"""A vault's key, bindings, notes and index follow it, and paths below HOME follow HOME."""

import hashlib
import json
import shutil
import subprocess
import sys

import pytest

from vault_tools import Memory, VaultError
from vault_tools.vault import identity
from vault_tools.vault.secrets.sealing import Keys
from vault_tools.vault.vault import Vault


@pytest.fixture
def used(memory):
    memory.remember("The walrus has tusks.")
    memory.remember("The safe opens with seven turns.", confidentiality="restricted")
    memory.scratch("Feed the walrus.")
    assert memory.search("walrus").hits
    return memory


def has_its_stores(memory):
    notes = [note.text for note in memory.scratch().notes]
    bound = [project.folders for project in memory.project_list().projects]
    return "Feed the walrus." in notes and any(bound) and bool(memory.restricted_search("safe").hits)


def as_the_first_release_left_it(home, *vaults):
    """Remove the vaults' identities, and make stored paths absolute. The folders' names need no change."""
    identity.places_file().unlink()
    for vault in vaults:
        (vault / ".git/agent-memory/identity").unlink()
        assert Vault(vault, "personal").state.name == hashlib.sha256(bytes(vault)).hexdigest()[:16]
    for file in (*home.rglob("settings.json"), *home.rglob("projects.json")):
        file.write_text(file.read_text().replace('"~/', f'"{home}/'))


def erase(memory, word):
    return memory.forget(word, yes=True, plan=memory.forget(word).plan)


@pytest.mark.parametrize("by_first_release", [False, True])
@pytest.mark.parametrize("moved", [".agents/memory", ".agents"])
def test_stores_follow_a_vault_behind_a_link(used, home, vault, traces, moved, by_first_release):
    if by_first_release:
        as_the_first_release_left_it(home, vault)
    (home / moved).rename(home / "disk")
    (home / moved).symlink_to(home / "disk")
    assert has_its_stores(used)
    assert erase(used, "walrus").receipt
    assert traces(home, "walrus") == []


def test_stores_that_the_first_release_kept_under_two_paths_are_merged(used, home, vault, shop):
    as_the_first_release_left_it(home, vault)
    vault.rename(home / "disk")
    later = Memory(home / "disk", shop, "shop")
    later.scratch("Feed the seal.")
    Keys(Vault(home / "disk", "personal")).create()
    later.remember("The gate opens with a whistle.", confidentiality="restricted")
    as_the_first_release_left_it(home, home / "disk")
    vault.symlink_to(home / "disk")
    assert has_its_stores(used)
    assert len(used.scratch().notes) == 2
    assert used.restricted_search("whistle").hits


def test_a_new_vault_in_the_old_place_takes_nothing_from_one_that_moved(used, home, vault, shop):
    vault.rename(home / "disk")
    used.remember("A fresh start.")
    assert used.scratch().notes == []
    moved = Memory(home / "disk", shop, "shop")
    assert "has moved" in moved.search("walrus").warnings[0]
    assert has_its_stores(moved)
    assert moved.search("walrus").warnings == used.search("fresh").warnings


@pytest.mark.parametrize("how", ["copy", "clone"])
def test_a_second_vault_neither_shares_nor_takes_the_stores(used, home, vault, shop, git, how):
    second = Memory(home / "second", shop, "shop")
    if how == "copy":
        shutil.copytree(vault, home / "second")
        assert f"a copy of {vault}" in second.index().warnings[0]
    else:
        git(home, "clone", "-q", vault, "second")
    second.remember("Only here.")
    second.scratch("Feed the seal.")
    (home / "second").rename(home / "third")
    third = Memory(home / "third", shop, "shop")
    assert [note.text for note in third.scratch().notes] == ["Feed the seal."]
    assert any("key" in problem.message for problem in third.doctor().problems)
    assert has_its_stores(used)
    assert len(used.scratch().notes) == 1


def test_a_copy_inherits_the_stores_once_the_original_is_deleted(used, home, vault, shop):
    shutil.copytree(vault, home / "disk")
    copy = Memory(home / "disk", shop, "shop")
    assert copy.search("walrus").hits
    shutil.rmtree(vault)
    assert has_its_stores(copy)


@pytest.mark.parametrize("how", ["clone", "sync"])
def test_a_vault_that_is_fetched_anew_opens_and_erases_what_was_kept(used, home, vault, git, traces, how):
    git(home, "clone", "-q", "--bare", vault, "remote.git")
    shutil.rmtree(vault)
    if how == "clone":
        git(home, "clone", "-q", "remote.git", vault)
    else:
        used.sync(remote=home / "remote.git")
    assert used.restricted_search("safe").hits
    assert erase(used, "walrus").receipt
    assert traces(home / ".local", "walrus") + traces(home / ".cache", "walrus") == []


def test_a_moved_vault_finds_its_stores_where_nothing_can_be_recorded(used, home, vault, shop):
    vault.rename(home / "disk")
    listed = identity.places_file().read_bytes()
    lock = identity.places_file().with_name("vaults.json.lock")
    lock.unlink(missing_ok=True)
    lock.mkdir()
    assert has_its_stores(Memory(home / "disk", shop, "shop"))
    assert identity.places_file().read_bytes() == listed


def test_a_hook_for_the_old_place_does_not_fire_the_moved_vaults_lessons(
    memory, lesson, home, vault, shop, monkeypatch
):
    def is_held(conversation):
        call = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
        payload = json.dumps({"session_id": conversation, "cwd": str(shop), **call})
        hook = [sys.executable, "-m", "vault_tools", "hook", "before-tool"]
        return "deny" in subprocess.run(hook, input=payload, text=True, capture_output=True).stdout

    memory.capture(**lesson, when="run:npm install")
    assert is_held("before")
    vault.rename(home / "disk")
    monkeypatch.setenv("AGENT_MEMORY_VAULT", str(home / "disk"))
    assert is_held("moved")
    monkeypatch.delenv("AGENT_MEMORY_VAULT")
    assert not is_held("old place")


@pytest.mark.parametrize("by_first_release", [False, True])
@pytest.mark.parametrize("has_workspace", [False, True])
def test_paths_below_home_follow_it(
    used, home, vault, tmp_path, monkeypatch, has_workspace, by_first_release
):
    vaults = [vault]
    if has_workspace:
        (home / "work/api").mkdir(parents=True)
        Memory().workspace_add("work", under=home / "work")
        Memory(pwd=home / "work/api", slug="api").scratch("A note at work.")
        Memory(pwd=home / "work/api", slug="api").remember("A fact at work.")
        vaults.append(home / ".agents/memory-work")
    if by_first_release:
        as_the_first_release_left_it(home, *vaults)
    new = home.rename(tmp_path / "new-home")
    monkeypatch.setenv("HOME", str(new))

    assert has_its_stores(Memory(pwd=new / "shop", slug="shop"))
    assert Memory().project_list().projects[0].folders == [str(new / "shop")]
    if has_workspace:
        at_work = Memory(pwd=new / "work/api", slug="api")
        assert at_work.project_list().projects[0].folders == [str(new / "work/api")]
        assert at_work.remember("Another.").workspace == "work"
        assert len(at_work.scratch().notes) == 1
    assert not home.exists()


def test_a_damaged_list_of_vaults_is_named(used):
    identity.places_file().write_text("[")
    with pytest.raises(VaultError, match=r"vaults\.json"):
        used.search("walrus")
    identity.places_file().unlink()
    assert has_its_stores(used)


def test_doctor_names_missing_folders_and_the_stores_of_a_deleted_vault(used, home, shop, vault):
    (home / "work").mkdir()
    Memory().workspace_add("work", under=home / "work")
    Memory(home / "gone", shop, "shop").remember("A fact.")
    left = Vault(home / "gone", "personal").state
    shutil.rmtree(home / "gone")
    (home / "work").rename(home / "job")
    shop.rename(home / "store")
    found = Memory().doctor()
    [problem] = found.problems
    assert str(home / "work") in problem.message
    notes = "\n".join(note.message for note in found.notes)
    assert f"bound to {shop}, which is missing" in notes
    assert str(left) in notes
    assert str(Vault(vault, "personal").state) not in notes
