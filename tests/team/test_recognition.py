"""Projects that are known by their remote, submodules, and folders inside a repository."""

import pytest

from vault_tools import Memory

URL = "https://me:hunter2@example.com/Org/shop.git"


@pytest.fixture
def clone_at(clone):
    """Returns a new clone whose remote has this URL."""

    def make(name, url=URL):
        made = clone(name)
        made.git("remote", "set-url", "origin", url)
        return made

    return make


def save_rule(folder, slug="shop", **fields):
    return Memory(pwd=folder, slug=slug).remember("Use pnpm.", when="run:npm install", **fields)


def test_another_clone_is_recognised(clone_at, vault, git, cli, monkeypatch):
    second = clone_at("second", "git@example.com:org/shop.git")
    second.held()
    assert not second.held()
    written = save_rule(clone_at("first").folder)
    assert "Use pnpm." in second.held()
    assert "This is the project shop" in second.hook("session-start")
    monkeypatch.chdir(second.folder)
    assert written.path in cli("search", "pnpm", "--here", scoped=False).out
    assert cli("search", "pnpm", "--pwd", second.folder, scoped=False).code == 2
    history = git(vault, "log", "-p")
    assert "example.com/org/shop" in history
    assert "hunter2" not in history


def test_another_machine_recognises_a_clone_from_the_vault_alone(clone_at, vault, git, home, monkeypatch):
    save_rule(clone_at("first").folder)
    git(home, "clone", "-q", vault, "other/.agents/memory")
    second = clone_at("second")
    monkeypatch.setenv("HOME", str(home / "other"))
    assert "Use pnpm." in second.held()


def test_a_fork_and_a_remote_of_two_projects_are_asked_about(clone_at):
    save_rule(clone_at("first").folder)
    fork = clone_at("fork", "git@example.com:me/shop")
    fork.git("remote", "add", "upstream", URL)
    assert "may be the project shop. Ask the person" in fork.hook("session-start")
    assert not fork.held()

    save_rule(clone_at("second").folder, "store")
    third = clone_at("third")
    assert "may be the project shop or store" in third.hook("session-start")
    assert not third.held()


def test_a_binding_gains_its_remote_and_a_rename_and_an_unbind_reach_it(shop, git, clone_at, memory):
    save_rule(shop)
    git(shop, "remote", "add", "origin", URL)
    second = clone_at("second")
    assert not second.held()
    memory.remember("The staging host is walrus.")
    memory.project_rename("shop", "store")
    assert "This is the project store" in second.hook("session-start")
    Memory(pwd=second.folder).project_unbind()
    assert not second.held()


def test_a_clone_in_another_workspace_is_not_recognised(clone_at, home):
    save_rule(clone_at("first").folder)
    (home / "work").mkdir()
    Memory().workspace_add("work", under=home / "work")
    assert not clone_at("work/second").held()


def test_a_submodule_belongs_to_its_parent_until_it_has_a_project(mine, shop):
    mine.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", shop, "libs/core")
    (mine.folder / "only-here").write_text("")
    submodule = mine.folder / "libs/core"
    mine.memory.project_bind()
    assert save_rule(submodule, check="file:only-here").warnings == []
    call = {"cwd": str(submodule), "tool_name": "Bash", "tool_input": {"command": "npm install"}}
    assert "Use pnpm." in mine.hook("before-tool", **call)

    Memory(pwd=submodule, slug="core").project_bind()
    assert not mine.hook("before-tool", **call)


@pytest.mark.parametrize("pwd", [".", "apps/web"])
def test_a_check_that_fails_already_names_the_path_that_would_hold(shop, pwd):
    (shop / "apps/web").mkdir(parents=True)
    (shop / "apps/web/package.json").write_text("vite")
    [warning] = save_rule(shop / pwd, check="file:package.json#vite").warnings
    assert "`file:apps/web/package.json#vite` would hold" in warning


def test_binding_a_subfolder_says_what_it_binds(shop):
    (shop / "web").mkdir()
    [warning] = Memory(pwd=shop / "web", slug="web").project_bind().warnings
    assert "whole repository" in warning
    assert "`path:web/**`" in warning
