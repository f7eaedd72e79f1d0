"""Machines meet whatever their branches are called, and a broken reference is named."""

import pygit2
import pytest
from pygit2 import Signature

from vault_tools import VaultError


def on_branch(machine, name, branch, text):
    clone = machine(name, connected=False)
    clone.remember(text)
    clone.git("branch", "-M", branch)
    return clone


def split(machine, remote, branch):
    """Return two machines that have each pushed a branch of their own."""
    one = on_branch(machine, "one", branch, "The zanzibarite contract.")
    two = on_branch(machine, "two", "main", "Tea is at four.")
    for clone, name in ((one, branch), (two, "main")):
        clone.git("remote", "add", "origin", remote)
        clone.git("push", "-q", "origin", name)
    return one, two


@pytest.mark.parametrize(("branch", "default"), [("master", "main"), ("master", "master"), ("trunk", "main")])
def test_a_new_machine_meets_one_on_another_branch(machine, remote, git, branch, default):
    git(remote, "symbolic-ref", "HEAD", f"refs/heads/{default}")
    one = on_branch(machine, "one", branch, "Deploy on Mondays.")
    one.sync(remote=remote)
    two = machine("two")
    two.remember("Tea is at four.")
    assert two.sync().workspaces[0].branches == [branch]
    one.sync()
    assert one.text() == two.text()
    assert git(remote, "branch", "--format=%(refname:short)") == branch


@pytest.mark.parametrize("branch", ["master", "trunk"])
def test_a_split_vault_is_joined_and_an_erasure_reaches_both_branches(machine, remote, git, branch):
    one, two = split(machine, remote, branch)
    one.git("fetch", "-q")
    assert ["main has commits" in problem.message for problem in one.doctor().problems] == [True]
    for clone in (two, one, two):
        clone.sync()
    assert "zanzibarite" in two.text()
    assert one.text() == two.text()
    assert git(remote, "rev-parse", "main") == git(remote, "rev-parse", branch)
    assert one.doctor().problems == []
    one.erase("zanzibarite")
    assert one.sync(rewrite_remote=True).workspaces[0].not_rewritten == []
    assert "zanzibarite" not in git(remote, "log", "--all", "-p")


def test_joining_a_split_vault_undoes_no_erasure(machine, remote, git):
    one, two = split(machine, remote, "master")
    one.erase("zanzibarite")
    assert one.sync(rewrite_remote=True).exit_code == 0
    assert two.sync(yes=True).exit_code == 0
    assert "zanzibarite" not in git(remote, "log", "--all", "-p")
    assert "Tea is at four." in one.text()


def test_a_commit_of_the_same_second_on_the_other_branch_is_not_taken_for_the_erased_one(
    machine, remote, git, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(pygit2, "Signature", lambda name, email, *_: Signature(name, email, 1_700_000_000, 0))
        one, _ = split(machine, remote, "master")
    assert git(remote, "rev-parse", "main~") == git(remote, "rev-parse", "master~")
    one.erase("zanzibarite")
    one.sync(rewrite_remote=True)
    assert "Tea is at four." in one.text()
    assert "zanzibarite" not in git(remote, "log", "--all", "-p")


def test_a_side_branch_stays_apart(machine, remote, git):
    one = machine("one")
    one.git("switch", "-qc", "trial")
    one.remember("Only a trial.")
    one.sync()
    assert ["trial" in git(remote, "log", "-p", name) for name in ("main", "trial")] == [False, True]


@pytest.mark.parametrize(
    ("name", "content"),
    [("refs/remotes/origin/main 2", "1" * 40), ("refs/heads/lost", "1" * 40), ("refs/tags/empty", "")],
)
def test_a_stray_reference_is_named(machine, name, content):
    one = machine("one")
    one.write(f".git/{name}", content)
    one.write("global/typed.md", "Typed by hand.")
    with pytest.raises(VaultError, match=name) as refusal:
        one.sync()
    assert str(one.vault / ".git" / name) in refusal.value.hint
    assert [problem.message for problem in one.doctor().problems] == [refusal.value.message]
    (one.vault / ".git" / name).unlink()
    assert one.sync().workspaces[0].committed == ["global/typed.md"]


def test_a_stray_reference_on_the_remote_is_named(machine, remote):
    one = machine("one")
    (remote / "refs/heads/main 2").write_text("1" * 40)
    with pytest.raises(VaultError, match=r"broken reference.*refs/heads/main.*git fsck"):
        one.sync()
