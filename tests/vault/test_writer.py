import errno
import gc
import json
import os
import subprocess
import sys
import threading

import pytest

from tests.vault.writing import assert_clean, save
from vault_tools import StaleError, VaultError, WriteError
from vault_tools.vault.git import committing, locks, program

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def start(shop, *arguments):
    scope = ["--pwd", str(shop), "--slug", "shop"]
    command = [sys.executable, "-m", "vault_tools", *arguments, *scope, "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL)


def test_sixteen_processes_capture_at_once(shop, vault, git):
    parts = ("--title", "Same title", "--premise", "p", "--why", "w", "--guidance")
    running = [start(shop, "capture", *parts, f"Rule number {number}") for number in range(16)]
    results = [json.loads(process.communicate()[0]) for process in running]
    assert len({result["path"] for result in results}) == len(list(vault.glob("projects/shop/*.md"))) == 16
    assert git(vault, "rev-list", "--count", "HEAD", "--", "projects") == "16"
    assert_clean(git, vault)


def test_of_two_saves_with_one_base_one_wins(memory, shop, vault):
    base = save(memory, "global/a.md", "first").revision
    arguments = ["save", "--path", "global/a.md", "--base", base, "--reason", "r", "--content"]
    running = [start(shop, *arguments, content) for content in ("x", "y")]
    results = [json.loads(process.communicate()[0]) for process in running]
    assert sorted(process.returncode for process in running) == [0, 3]
    assert results[0]["revision"] == results[1]["revision"] != base


def test_a_stale_base_changes_nothing(memory, vault, git):
    first = save(memory, "global/a.md", "first")
    with pytest.raises(StaleError) as raised:
        save(memory, "global/a.md", "second")
    assert raised.value.revision == first.revision
    assert git(vault, "rev-parse", "HEAD") == first.commit
    assert (vault / "global/a.md").read_text() == "first"


def test_staged_and_unstaged_work_stays_as_it_was(memory, vault, git, by_hand):
    save(memory, "global/b.md", "committed")
    by_hand("global/a.md", "staged")
    git(vault, "add", "global/a.md")
    by_hand("global/a.md", "staged, then edited")
    by_hand("global/b.md", "edited")

    def uncommitted():
        return [git(vault, "status", "--porcelain"), git(vault, "diff"), git(vault, "diff", "--cached")]

    before = uncommitted()
    save(memory, "global/c.md", "ours")
    assert uncommitted() == before
    assert git(vault, "show", "--name-only", "--format=") == "global/c.md"


def test_a_hand_edit_is_committed_before_it_is_replaced(memory, vault, git, by_hand):
    save(memory, "global/a.md", "first")
    by_hand("global/a.md", "by hand")
    save(memory, "global/a.md", "third", memory.read("global/a.md").files[0].revision)
    assert git(vault, "show", "HEAD~:global/a.md") == "by hand"
    assert_clean(git, vault)


@pytest.mark.parametrize("edit", [f"key {TOKEN}", "---\nconfidentiality: restricted\n---\nprivate"])
def test_a_hand_edit_that_cannot_be_committed_is_not_replaced(memory, vault, git, by_hand, edit):
    first = save(memory, "global/a.md", "first")
    by_hand("global/a.md", edit)
    with pytest.raises(VaultError, match="hand edit"):
        save(memory, "global/a.md", "third", git(vault, "hash-object", "global/a.md"))
    assert git(vault, "rev-parse", "HEAD") == first.commit
    assert (vault / "global/a.md").read_text() == edit


def test_the_persons_git_settings_and_variables_do_not_affect_a_write(
    memory, shop, home, vault, git, by_hand
):
    hooks = home / "hooks"
    hooks.mkdir()
    (hooks / "pre-commit").write_text("#!/bin/sh\nexit 1\n")
    (hooks / "pre-commit").chmod(0o755)
    (home / "ignore").write_text("*.md\n")
    git(home, "init", "-q")
    (home / ".gitconfig").write_text(
        f"[commit]\ngpgsign=true\n[core]\nautocrlf=true\nhooksPath={hooks}\nexcludesFile={home}/ignore\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_DIR", str(shop / ".git"))
        patch.setenv("GIT_INDEX_FILE", str(shop / ".git/index"))
        saving = start(shop, "save", "global/a.md", "--base=new", "--reason=r", "--content=a\r\nb\r\n")
        assert saving.wait() == 0
        by_hand("global/b.md", "by hand")
        assert json.loads(start(shop, "commit").communicate()[0])["paths"] == ["global/b.md"]
    assert git(vault, "cat-file", "-s", "HEAD:global/a.md") == "6"
    assert git(shop, "rev-list", "--count", "HEAD") == "1"
    assert git(shop, "status", "-s") == ""
    assert git(home, "ls-files") == ""
    assert_clean(git, vault)


def test_commits_made_at_the_same_moment_all_survive(memory, vault, git, by_hand):
    save(memory, "global/start.md", "x")
    theirs = []
    stop = threading.Event()

    def commit_by_hand():
        for number in range(10_000):
            if stop.is_set() and theirs:
                return
            git(vault, "add", by_hand(f"global/hand-{number}.md", f"hand {number}"), check=False)
            if git(vault, "commit", "-m", f"hand {number}", "--", f"global/hand-{number}.md", check=False):
                theirs.append(f"hand {number}")

    person = threading.Thread(target=commit_by_hand)
    person.start()
    try:
        ours = [save(memory, f"global/ours-{number}.md", f"ours {number}") for number in range(12)]
    finally:
        stop.set()
        person.join()
    assert {written.commit for written in ours} <= set(git(vault, "rev-list", "HEAD").split())
    assert set(theirs) <= set(git(vault, "log", "--format=%s").splitlines())
    memory.commit()
    committed = git(vault, "ls-tree", "-r", "--name-only", "HEAD").split()
    assert {written.path for written in ours} <= set(committed)


def test_a_file_left_staged_as_deleted_is_seen_and_restored(memory, vault, git):
    save(memory, "global/a.md", "x")
    git(vault, "rm", "-q", "--cached", "global/a.md")
    assert [problem.path for problem in memory.doctor().problems] == ["global/a.md"]
    memory.commit()
    assert_clean(git, vault)


def test_someone_elses_index_lock_is_left_and_the_text_kept(memory, vault, monkeypatch):
    save(memory, "global/a.md", "x")
    monkeypatch.setattr(locks, "_PATIENCE_SECONDS", 0.05)
    (vault / ".git/index.lock").touch()
    with pytest.raises(WriteError, match=r"index\.lock") as raised:
        memory.remember("Words worth keeping.")
    [draft] = memory.status().unsaved
    assert draft in raised.value.hint
    with open(draft) as kept:
        assert "Words worth keeping." in kept.read()
    assert (vault / ".git/index.lock").exists()
    assert not list(vault.glob("projects/*/*"))


@pytest.mark.parametrize("failure", [errno.ENOSPC, errno.EROFS])
def test_a_write_that_fails_half_way_is_undone(memory, vault, git, failure):
    first = save(memory, "global/a.md", "first")

    def fail(*arguments):
        raise OSError(failure, os.strerror(failure))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(committing, "_author", fail)
        with pytest.raises(WriteError, match=os.strerror(failure)):
            save(memory, "global/a.md", "second", first.revision)
    assert memory.read("global/a.md").files[0].text == "first"
    assert_clean(git, vault)


@pytest.mark.parametrize(
    ("setup", "fix"),
    [
        (["checkout", "-q", "--detach"], "switch main"),
        (["update-ref", "MERGE_HEAD", "HEAD"], "merge --abort"),
        (["update-index", "--split-index"], "--no-split-index"),
    ],
)
def test_a_repository_that_cannot_be_written_names_the_git_command_that_fixes_it(
    memory, vault, git, setup, fix
):
    save(memory, "global/a.md", "x")
    git(vault, *setup)
    with pytest.raises(WriteError) as raised:
        save(memory, "global/b.md", "y")
    assert fix in raised.value.hint
    assert [file.path for file in memory.index().files] == ["global/a.md"]


def test_loose_objects_are_packed_once_they_have_grown(memory, vault, git, monkeypatch):
    save(memory, "global/a.md", "x")
    assert not list(vault.glob(".git/objects/pack/*.pack"))
    monkeypatch.setattr(program, "LOOSE_LIMIT_BYTES", -1)
    save(memory, "global/b.md", "y")
    assert git(vault, "count-objects").startswith("0 objects")
    assert_clean(git, vault)


def test_secrets_are_refused_without_being_repeated(memory, vault):
    for request in ({"text": f"Line one\nuse {TOKEN}"}, {"text": "Fine.", "evidence": TOKEN}):
        with pytest.raises(VaultError) as raised:
            memory.remember(**request)
        assert raised.value.code == "secret"
        assert TOKEN.lower()[4:] not in str(raised.value).lower()
    allowed = memory.remember(f"The sample token is\n{TOKEN}", allow_secret=True)
    assert memory.set(allowed.path, base=allowed.revision, tags=["sample"]).status == "active"
    assert memory.doctor().problems == []


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="reads /proc")
def test_no_pack_stays_open_after_a_write(memory, vault, git):
    memory.remember("Tea is at four.")
    git(vault, "gc", "-q")
    gc.disable()
    try:
        memory.remember("Lunch is at one.")
        with open("/proc/self/maps") as maps:
            assert str(vault) not in maps.read()
    finally:
        gc.enable()
