import errno
import gc
import json
import os
import subprocess
import sys
import threading

import pytest

from vault_tools import Memory, StaleError, VaultError, WriteError
from vault_tools.vault import disk
from vault_tools.vault.git import committing, locks, program

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def save(memory, path, text, base="new", **more):
    return memory.save(path=path, base=base, content=text, reason="A test.", **more)


def start(shop, *arguments):
    command = [
        sys.executable,
        "-m",
        "vault_tools",
        *arguments,
        "--pwd",
        str(shop),
        "--slug",
        "shop",
        "--json",
    ]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL)


def assert_sound(git, vault):
    assert git(vault, "status", "--porcelain") == ""
    assert "error" not in git(vault, "fsck", "--strict")
    assert not list((vault / ".git").rglob("index.lock"))


def test_the_first_write_creates_the_vault(memory, vault, git, lesson, home):
    written = memory.capture(**lesson)
    assert git(vault, "log", "--format=%s").splitlines() == ["capture: Install with pnpm", "Start the vault"]
    assert git(vault, "rev-parse", "main", f"main:{written.path}").split() == [
        written.commit,
        written.revision,
    ]
    assert (home / ".agents" / "logs").resolve() == vault / "logs"
    assert_sound(git, vault)


def test_sixteen_processes_capture_at_once(shop, vault, git):
    parts = ("--title", "Same title", "--premise", "p", "--why", "w", "--guidance")
    running = [start(shop, "capture", *parts, f"Rule number {number}") for number in range(16)]
    results = [json.loads(process.communicate()[0]) for process in running]
    assert len({result["path"] for result in results}) == len(list(vault.glob("projects/shop/*.md"))) == 16
    assert git(vault, "rev-list", "--count", "HEAD", "--", "projects") == "16"
    assert_sound(git, vault)


def test_of_two_saves_with_one_base_one_wins(memory, shop, vault):
    base = save(memory, "global/a.md", "first").revision
    running = [
        start(shop, "save", "--path", "global/a.md", "--base", base, "--reason", "r", "--content", t)
        for t in "xy"
    ]
    results = [json.loads(process.communicate()[0]) for process in running]
    assert sorted(process.returncode for process in running) == [0, 3]
    assert results[0]["revision"] == results[1]["revision"] != base


def test_a_stale_base_changes_nothing(memory, vault, git):
    first = save(memory, "global/a.md", "first")
    with pytest.raises(StaleError) as raised:
        save(memory, "global/a.md", "second")
    assert raised.value.revision == first.revision
    assert (git(vault, "rev-parse", "HEAD"), (vault / "global/a.md").read_text()) == (first.commit, "first")


def test_staged_and_unstaged_work_stays_as_it_was(memory, vault, git, by_hand):
    save(memory, "global/b.md", "committed")
    by_hand("global/a.md", "staged")
    git(vault, "add", "global/a.md")
    by_hand("global/a.md", "staged, then edited")
    by_hand("global/b.md", "edited")
    before = git(vault, "status", "--porcelain"), git(vault, "diff"), git(vault, "diff", "--cached")
    save(memory, "global/c.md", "ours")
    assert (git(vault, "status", "--porcelain"), git(vault, "diff"), git(vault, "diff", "--cached")) == before
    assert git(vault, "show", "--name-only", "--format=") == "global/c.md"


def test_a_hand_edit_is_committed_before_it_is_replaced(memory, vault, git, by_hand):
    save(memory, "global/a.md", "first")
    by_hand("global/a.md", "by hand")
    save(memory, "global/a.md", "third", memory.read("global/a.md").files[0].revision)
    assert git(vault, "show", "HEAD~:global/a.md") == "by hand"
    assert_sound(git, vault)


@pytest.mark.parametrize("edit", [f"key {TOKEN}", "---\nconfidentiality: restricted\n---\nprivate"])
def test_a_hand_edit_that_cannot_be_committed_is_not_replaced(memory, vault, git, by_hand, edit):
    first = save(memory, "global/a.md", "first")
    by_hand("global/a.md", edit)
    with pytest.raises(VaultError, match="hand edit"):
        save(memory, "global/a.md", "third", git(vault, "hash-object", "global/a.md"))
    assert (git(vault, "rev-parse", "HEAD"), (vault / "global/a.md").read_text()) == (first.commit, edit)


@pytest.mark.parametrize(
    "path",
    [
        *(
            "/etc/a.md",
            "../a.md",
            "global/../../a.md",
            "global\\..\\..\\a.md",
            ".git/a.md",
            "global/.GIT/a.md",
        ),
        *("global/a.txt", "vault.yaml", "logs/shop/a.md", "inbox/a.md", "projects/other/a.md", "a.md"),
        *("global/out/a.md", "global/logs/a.md", "global/TAKEN.md", "global/cafe\u0301.md", "global/CON.md"),
    ],
)
def test_paths_outside_the_whitelist_are_refused(memory, vault, git, home, path):
    save(memory, "global/taken.md", "x")
    head = save(memory, "global/caf\u00e9.md", "y").commit
    (vault / "global/out").symlink_to(home)
    (vault / "global/logs").symlink_to(vault / "logs")
    with pytest.raises(VaultError) as raised:
        save(memory, path, "x")
    assert raised.value.code in ("bad_path", "not_found")
    assert git(vault, "rev-parse", "HEAD") == head
    assert not (home / "a.md").exists()


def test_reads_do_not_follow_links_out(memory, vault, home):
    save(memory, "global/a.md", "x")
    (home / "diary.md").write_text("outside words")
    (vault / "global/link.md").symlink_to(home / "diary.md")
    for path in ("global/link.md", ".git/config", str(home / "diary.md")):
        with pytest.raises(VaultError) as raised:
            memory.read(path)
        assert raised.value.code == "bad_path"
    assert memory.search("outside").hits == []


def test_the_surroundings_change_nothing(memory, shop, home, vault, git, by_hand):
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
        assert (
            start(shop, "save", "global/a.md", "--base=new", "--reason=r", "--content=a\r\nb\r\n").wait() == 0
        )
        by_hand("global/b.md", "by hand")
        assert json.loads(start(shop, "commit").communicate()[0])["paths"] == ["global/b.md"]
    assert git(vault, "cat-file", "-s", "HEAD:global/a.md") == "6"
    assert (git(shop, "rev-list", "--count", "HEAD"), git(shop, "status", "-s"), git(home, "ls-files")) == (
        "1",
        "",
        "",
    )
    assert_sound(git, vault)


def test_commits_made_at_the_same_moment_all_survive(memory, vault, git, by_hand):
    save(memory, "global/start.md", "x")
    theirs, stop = [], threading.Event()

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
    assert {written.path for written in ours} <= set(
        git(vault, "ls-tree", "-r", "--name-only", "HEAD").split()
    )


def test_a_file_left_staged_as_deleted_is_seen_and_restored(memory, vault, git):
    save(memory, "global/a.md", "x")
    git(vault, "rm", "-q", "--cached", "global/a.md")
    assert [problem.path for problem in memory.doctor().problems] == ["global/a.md"]
    memory.commit()
    assert_sound(git, vault)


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
    assert_sound(git, vault)


CRASH = """
import os, sys
from vault_tools import Memory
from vault_tools.vault import disk
from vault_tools.vault.git import committing, locks
module, name = {"disk": disk, "committing": committing}[sys.argv[1]], sys.argv[2]
real = getattr(module, name)
def die(*arguments, **keywords):
    result = real(*arguments, **keywords)
    if name != "replace" or str(arguments[0]).endswith(sys.argv[3]):
        os._exit(9)
    return result
setattr(module, name, die)
Memory(pwd=sys.argv[4], slug="shop").move("projects/shop/a.md", base=sys.argv[5], global_=True)
"""


def crash(shop, base, module, function, suffix=""):
    assert subprocess.run([sys.executable, "-c", CRASH, module, function, suffix, shop, base]).returncode == 9


@pytest.mark.parametrize(
    "moment",
    [
        ("disk", "replace", "journal.json"),
        ("disk", "replace", "a.md"),
        ("committing", "stage"),
        ("committing", "commit"),
    ],
)
def test_the_next_command_finishes_a_crashed_write(memory, shop, vault, git, moment):
    crash(shop, save(memory, "projects/shop/a.md", "words").revision, *moment)
    assert [file.path for file in memory.index().files] == ["global/a.md"]
    assert git(vault, "log", "--format=%s").splitlines() == ["move: a", "save: a", "Start the vault"]
    assert_sound(git, vault)


def test_replay_leaves_bytes_that_it_does_not_know(memory, shop, vault, by_hand):
    crash(shop, save(memory, "projects/shop/a.md", "words").revision, "disk", "replace", "journal.json")
    by_hand("projects/shop/a.md", "edited after the crash")
    assert {file.text for file in memory.read().files} == {"words", "edited after the crash"}


def test_a_damaged_journal_does_not_block_writes(memory, vault, git):
    save(memory, "global/a.md", "x")
    disk.replace(vault / ".git/agent-memory/journal.json", b'[[["global/a.md", "ne')
    save(memory, "global/b.md", "y")
    assert_sound(git, vault)


@pytest.mark.parametrize(
    ("setup", "way_out"),
    [
        (["checkout", "-q", "--detach"], "switch main"),
        (["update-ref", "MERGE_HEAD", "HEAD"], "merge --abort"),
        (["update-index", "--split-index"], "--no-split-index"),
    ],
)
def test_states_that_cannot_be_written_name_the_way_out(memory, vault, git, setup, way_out):
    save(memory, "global/a.md", "x")
    git(vault, *setup)
    with pytest.raises(WriteError) as raised:
        save(memory, "global/b.md", "y")
    assert way_out in raised.value.hint
    assert [file.path for file in memory.index().files] == ["global/a.md"]


def test_a_folder_of_notes_is_adopted_untouched(tmp_path, shop, git):
    (tmp_path / "README.md").write_text("my own rules")
    (tmp_path / "note.md").write_text("mine")
    git(tmp_path, "init", "-q", "-b", "trunk")
    Memory(tmp_path, shop, "shop").remember("A fact.")
    assert (tmp_path / "README.md").read_text() == "my own rules"
    assert git(tmp_path, "status", "-sb").splitlines() == ["## trunk", "?? README.md", "?? note.md"]


def test_a_newer_format_is_refused(memory, by_hand):
    by_hand("vault.yaml", "format: 2\n")
    with pytest.raises(VaultError, match="format 2"):
        memory.search("x")


def test_loose_objects_are_packed_once_they_have_grown(memory, vault, git, monkeypatch):
    save(memory, "global/a.md", "x")
    assert not list(vault.glob(".git/objects/pack/*.pack"))
    monkeypatch.setattr(program, "LOOSE_LIMIT_BYTES", -1)
    save(memory, "global/b.md", "y")
    assert git(vault, "count-objects").startswith("0 objects")
    assert_sound(git, vault)


def test_secrets_are_refused_without_being_repeated(memory, vault):
    for request in ({"text": f"Line one\nuse {TOKEN}"}, {"text": "Fine.", "evidence": TOKEN}):
        with pytest.raises(VaultError) as raised:
            memory.remember(**request)
        assert raised.value.code == "secret"
        assert TOKEN.lower()[4:] not in str(raised.value).lower()
    allowed = memory.remember(f"The sample token is\n{TOKEN}", allow_secret=True)
    assert memory.set(allowed.path, base=allowed.revision, tags=["sample"]).status == "active"
    assert memory.doctor().problems == []


def test_a_repository_whose_creation_was_killed_is_created_again(memory, vault):
    (vault / ".git").mkdir(parents=True)
    for name in ("config.lock", "HEAD.lock"):
        (vault / ".git" / name).touch()
    assert memory.remember("Tea is at four.").status == "active"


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
