import os
import random
from functools import partial
from pathlib import Path

import pytest

from vault_tools import VaultError
from vault_tools.exchange.sync import sync_status
from vault_tools.vault import disk, private_files
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault


def save(machine, path, text):
    base = machine.read(path).files[0].revision if (machine.vault / path).exists() else "new"
    return machine.save(path=path, base=base, content=text, reason="Edit")


def test_a_second_machine_that_has_entries_joins(machine, remote):
    one = machine("one")
    two = machine("two", connected=False)
    one.config_set("mask", "email")
    first = one.remember("Deploy on Mondays.")
    one.write("global/typed.md", "Typed by hand.")
    assert one.sync().workspaces[0].committed == ["global/typed.md"]
    second = two.remember("Tea is at four.")
    joined = two.sync(remote=remote)
    assert "private" in joined.warnings[0]
    assert {first.path, "global/typed.md"} <= set(joined.workspaces[0].arrived)
    assert joined.workspaces[0].both_changed == {}
    assert one.sync().workspaces[0].arrived == [second.path]
    assert (
        machine("three").git("rev-parse", "HEAD")
        == one.git("rev-parse", "HEAD")
        == two.git("rev-parse", "HEAD")
    )
    assert one.git("status", "--short") + two.git("status", "--short") == ""


def test_both_versions_of_an_entry_are_kept_and_the_choice_is_in_review(machine):
    one = machine("one")
    for name in ("changed", "retired"):
        save(one, f"global/{name}.md", "As it was.")
    one.sync()
    two = machine("two")
    save(one, "global/changed.md", "The first machine's.")
    one.retire("global/retired.md", base=one.read("global/retired.md").files[0].revision, reason="Old")
    one.handoff_write(content="Left by the first.")
    one.sync()
    save(two, "global/changed.md", "The second machine's.")
    save(two, "global/retired.md", "Still needed.")
    two.handoff_write(content="Left by the second.")
    assert len(two.sync().workspaces[0].both_changed) == 3
    one.sync()
    waiting = {candidate.action: candidate for candidate in one.review().candidates}
    assert (waiting["replace"].text, waiting["retire"].target) == (
        "The second machine's.",
        "global/retired.md",
    )
    assert all(
        text in one.text() for text in ("first machine's", "Still needed", "by the first", "by the second")
    )
    one.review_accept([candidate.id for candidate in waiting.values()])
    assert (one.vault / "global/changed.md").read_text() == "The second machine's."
    assert not (one.vault / "global/retired.md").exists()


def test_a_held_back_edit_is_neither_sent_nor_overwritten(machine):
    one = machine("one")
    save(one, "global/a.md", "As it was.")
    one.sync()
    two = machine("two")
    held = "---\nconfidentiality: restricted\n---\nPrivate."
    two.write("global/a.md", held)
    assert [held.path for held in two.sync().workspaces[0].held] == ["global/a.md"]
    assert one.sync().workspaces[0].arrived == []
    save(one, "global/a.md", "Changed.")
    one.sync()
    with pytest.raises(VaultError, match="not committed"):
        two.sync()
    assert (two.vault / "global/a.md").read_text() == held


def test_files_from_a_remote_obey_the_whitelist(machine):
    one = machine("one")
    two = machine("two")
    one.write("global/run.md", "---\ncheck: cmd:true\n---\nRun it.")
    one.write(".claude/settings.json", "{}")
    one.write("global/Case.md", "Upper.")
    (one.vault / "global/run.md").chmod(0o755)
    (one.vault / "global/out.md").symlink_to(one.home / "shop")
    one.git("add", "-A")
    one.git("commit", "-qm", "By hand")
    one.run_checks(approve="true")
    one.sync()
    save(two, "global/case.md", "Lower.")
    assert two.sync().workspaces[0].refused == [".claude/settings.json", "global/out.md"]
    assert sorted(os.listdir(two.vault / "global")) == ["Case.md", "case-2.md", "run.md"]
    assert not os.access(two.vault / "global/run.md", os.X_OK)
    assert two.git("status", "--short") == ""
    one.sync()
    assert (one.vault / "global/out.md").is_symlink()
    assert (one.sync().workspaces[0].sent, two.sync().workspaces[0].sent) == (0, 0)
    assert two.search("run").hits[0].check == "unchecked"


def test_it_tries_again_if_the_remote_moved(machine, monkeypatch):
    one = machine("one")
    two = machine("two")
    push = Remote.push
    two.remember("Pushed in between.")

    def overtaken(*arguments):
        monkeypatch.setattr(Remote, "push", push)
        two.git("push", "-q", "origin", "main")
        return push(*arguments)

    one.remember("Pushed second.")
    monkeypatch.setattr(Remote, "push", overtaken)
    one.sync()
    two.sync()
    assert "Pushed in between." in one.text()
    assert one.text() == two.text()


def test_the_status_counts_unsynced_commits(machine, tmp_path):
    one = machine("one", connected=False)
    one.remember("Deploy on Mondays.")
    vault = Vault(one.vault, "personal")
    assert sync_status.read(vault) is None
    with pytest.raises(VaultError, match="--remote URL"):
        one.sync()
    with pytest.raises(VaultError, match="could not fetch"):
        one.sync(remote=tmp_path / "nowhere")
    assert str(sync_status.read(vault)).startswith("never synced; 2 unsynced commits")
    one.sync(remote=tmp_path / "remote.git")
    assert str(sync_status.read(vault)) == "last synced just now"


def test_all_syncs_each_workspace_with_its_own_remote(machine, remote, tmp_path, git):
    from vault_tools import Memory

    one = machine("one")
    one.workspace_add("work", under=one.home / "work")
    one.workspace_add("idle", under=one.home / "idle")
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "work.git")
    work = Memory(workspace="work")
    work.sync(remote=tmp_path / "work.git")
    work.remember("At work.", global_=True)
    one.remember("At home.")
    result = one.sync(all=True)
    assert {report.workspace: report.sent for report in result.workspaces} == {"personal": 1, "work": 1}
    assert "idle has no remote" in result.warnings[0]
    assert "At work" not in git(remote, "log")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_SEEDS", 1))))
def test_three_clones_converge_and_lose_no_text(machine, seed):
    """A text may leave the files only where the machine that had it in view replaced or removed it."""
    chance = random.Random(seed)
    clones = [machine(name) for name in "abc"]
    owed = set()
    for step in range(45):
        clone = chance.choice(clones)
        word = f"word{step}x"
        path = f"global/shared-{chance.randrange(3)}.md"
        before = clone.text()
        waiting = clone.inbox().candidates
        action = chance.choice(
            ["add", "save", "save", "propose", "review", "review", "retire", "hand", *["sync"] * 4]
        )
        if action == "sync":
            clone.sync()
            continue
        if action == "add":
            clone.capture(title="Same title", premise="Always.", guidance=f"Say {word}.", why="Habit.")
        elif action == "save":
            save(clone, path, f"Saved {word}.")
        elif action == "propose":
            clone.propose(text=f"Proposed {word}.")
        elif action == "hand":
            clone.write(f"handoffs/shop/{chance.choice('ab')}.md", f"Typed {word}.")
        elif action == "retire" and (clone.vault / path).exists():
            clone.retire(path, base=clone.read(path).files[0].revision, reason="Old")
        elif action == "review" and waiting:
            candidate = chance.choice(waiting)
            try:
                chance.choice([clone.review_accept, clone.review_reject])(candidate.path)
            except VaultError as error:
                if error.code != "stale":
                    raise
        after = clone.text()
        owed = {old for old in owed if old in after or old not in before}
        if word in after:
            owed.add(word)
    for clone in [*clones, *clones]:
        assert clone.sync().exit_code == 0
    assert len({clone.git("rev-parse", "HEAD") for clone in clones}) == 1
    assert {clone.git("status", "--short") for clone in clones} == {""}
    assert len(owed) > 3
    assert [word for word in owed if word not in clones[0].text()] == []
    assert "<<<<<<<" not in clones[0].text()


@pytest.mark.parametrize(
    "lock",
    ["config", "refs/agent-memory/incoming", "refs/agent-memory/synced/main", "refs/remotes/origin/main"],
)
def test_the_locks_that_a_killed_sync_left_do_not_stop_the_next(machine, remote, lock):
    one = machine("one")
    one.remember("Deploy on Mondays.")
    for name in ("agent-memory/busy", f"{lock}.lock"):
        (one.vault / ".git" / name).touch()
    assert one.sync(remote=remote.rename(remote.with_name("moved.git"))).workspaces[0].sent


def test_an_interrupted_merge_is_finished_with_one_copy_of_each_version(machine, monkeypatch):
    one = machine("one")
    place_all = disk.place_all
    save(one, "global/a.md", "As it was.")
    one.sync()
    two = machine("two")
    save(one, "global/a.md", "The first machine's.")
    one.sync()
    save(two, "global/a.md", "The second machine's.")

    def place_one(root, files):
        monkeypatch.setattr(disk, "place_all", place_all)
        place_all(root, [next(files)])
        raise KeyboardInterrupt

    monkeypatch.setattr(disk, "place_all", place_one)
    with pytest.raises(KeyboardInterrupt):
        two.sync()
    assert two.sync().exit_code == 0
    assert [two.text().count(text) for text in ("first machine's", "second machine's")] == [1, 1]


def test_files_under_different_locks_can_be_replaced_at_once(machine, monkeypatch):
    """A sync notes its end beside the journal, and a review beside the bindings."""
    one = machine("one")
    chmod = Path.chmod
    vault = Vault(one.vault, "personal")
    head = one.git("rev-parse", "HEAD")
    for outer, inner in (
        (partial(disk.replace, vault.journal), partial(Remote(Repository(one.vault)).note_synced, head)),
        (
            partial(private_files.write_private, vault.state / "a.json"),
            partial(private_files.write_private, vault.state / "b.json", b"{}"),
        ),
    ):

        def overtaken(*arguments, inner=inner):
            monkeypatch.setattr(Path, "chmod", chmod)
            inner()

        outer(b"first")
        monkeypatch.setattr(Path, "chmod", overtaken)
        outer(b"second")
        assert outer.args[0].read_bytes() == b"second"


def test_a_report_says_which_consent_it_waits_for(machine):
    one = machine("one")
    one.remember("The zanzibarite contract.")
    one.sync()
    two = machine("two")
    one.erase("zanzibarite")
    [erasing] = one.sync().workspaces
    one.sync(rewrite_remote=True)
    [following] = two.sync().workspaces
    assert (erasing.needs_rewrite_remote, erasing.needs_yes) == (True, False)
    assert (following.needs_rewrite_remote, following.needs_yes) == (False, True)
    assert (erasing.waits_for, following.waits_for) == (["--rewrite-remote"], ["--yes"])
