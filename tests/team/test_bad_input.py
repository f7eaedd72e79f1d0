"""Other people wrote the folder. Whatever is in it, the person's own memory works."""

import os

import pytest

from vault_tools import Memory
from vault_tools.local import stores, workspaces
from vault_tools.team import versions

PNPM = ".agents/lessons/pnpm.md"


@pytest.fixture
def own(mine):
    return mine.memory.remember("The staging host is walrus.").path


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"narwhal " * 10_000, "larger than 64 KiB"),
        (b"narwhal\0\1\2\xff" * 50, "binary"),
        (b"", "empty"),
        (b"---\nwhen: [run:x\n---\nnarwhal\n", "front matter is broken"),
        (b"---\nconfidentiality: restricted\n---\nnarwhal\n", "restricted"),
    ],
    ids=["huge", "binary", "empty", "broken", "restricted"],
)
def test_a_bad_file_is_named_and_left_out(trusted, own, data, reason):
    trusted.write_bytes("bad.md", data)
    trusted.push()
    assert reason in trusted.listed()["bad.md"].note
    assert trusted.found("narwhal") == []
    assert trusted.found() == [PNPM]
    assert trusted.found("walrus") == [own]
    [checked] = trusted.memory.check(team=True).checks
    assert checked.check == "fails"
    assert reason in checked.check_detail


def test_a_link_is_not_followed(trusted, home):
    (home / "private.md").write_text("narwhal")
    (trusted.folder / ".agents/lessons/link.md").symlink_to(home / "private.md")
    assert trusted.memory.review().team == []
    trusted.push()
    assert "link" in trusted.listed()["link.md"].note
    assert "narwhal" not in trusted.exposed_text()


@pytest.mark.parametrize("folder", [".agents", ".agents/lessons"])
def test_a_linked_folder_is_neither_read_nor_written(mine, own, home, folder, cli):
    outside = home / "outside"
    (outside / "lessons").mkdir(parents=True)
    for file in (outside / "a.md", outside / "lessons/a.md"):
        file.write_text("Use pnpm, says the narwhal.")
    (mine.folder / folder).parent.mkdir(exist_ok=True)
    (mine.folder / folder).symlink_to(outside)
    mine.push()
    assert "link" in mine.memory.team_trust().lessons[0].note
    assert "narwhal" not in mine.exposed_text()
    base = mine.memory.read(own).files[0].revision
    ran = cli("share", own, "--base", base, "--pwd", mine.folder, "--slug", "shop", scoped=False)
    assert ran.code == 1
    assert "behind a link" in ran.err
    assert len(list(outside.rglob("*.md"))) == 2


def test_a_pipe_does_not_block(trusted):
    os.mkfifo(trusted.folder / ".agents/lessons/pipe.md")
    assert trusted.listed()["pipe.md"].note == "It is not a regular file."


def test_many_pinned_team_lessons_leave_the_persons_own_in_the_pack(trusted, own):
    trusted.memory.remember("Invoices hold integer cents.", global_=True)
    for number in range(60):
        trusted.write(f"filler{number}", "Mind this. " * 30, "pinned: true\nkind: preference\n")
    trusted.push()
    pack = trusted.hook("session-start")
    assert pack.index("host is walrus") < pack.index("filler")
    assert "integer cents" in pack
    assert trusted.memory.read(budget=500).files[0].path == own


def test_files_beyond_the_limit_are_reported(trusted, monkeypatch):
    monkeypatch.setattr(versions, "MOST_FILES", 1)
    trusted.write("second")
    trusted.push()
    assert trusted.listed()[".agents/lessons"].state == "unusable"
    assert trusted.found() == [PNPM]


def test_a_file_may_take_the_place_of_a_folder(trusted):
    trusted.write("a.md/b", "Narwhal.")
    trusted.push()
    assert trusted.found("narwhal")
    trusted.git("rm", "-qr", ".agents/lessons/a.md")
    path = trusted.write("a", "Narwhal.")
    trusted.push()
    assert trusted.found("narwhal") == [path]


def test_a_shallow_clone_and_a_detached_head_have_the_default_branch(trusted, clone):
    shallow = clone("shallow", "--depth=1")
    shallow.git("checkout", "-q", "--detach")
    assert shallow.memory.team_trust().branch == "origin/main"
    assert shallow.held()


def test_a_clone_of_only_a_strangers_branch_has_no_default_branch(trusted, own, clone):
    trusted.git("push", "-q", "origin", "HEAD:stranger")
    partial = clone("partial", "--depth=1", "--branch=stranger")
    listed = partial.memory.team_trust()
    assert listed.branch is None
    assert "no default branch" in listed.warnings[0]
    assert partial.held() == ""
    assert partial.found("walrus") == [own]


def test_with_no_remote_the_local_default_branch_counts(trusted):
    trusted.git("remote", "remove", "origin")
    assert trusted.memory.team_trust().branch == "main"
    trusted.held()
    trusted.write("pnpm", "Narwhal.")
    assert "Narwhal" not in trusted.held()
    trusted.commit()
    assert "Narwhal" in trusted.held()


def test_other_line_endings_are_the_same_version(trusted):
    file = trusted.folder / PNPM
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert trusted.memory.review().team == []


def test_damaged_choices_bring_a_warning(trusted, own):
    stores.TEAM_CHOICES.path(workspaces.choose(None, None, None)).write_text("{")
    found = trusted.memory.search("walrus")
    assert found.hits[0].path == own
    assert "team's lessons are left out" in found.warnings[0]
    assert "host is walrus" in trusted.hook("session-start")


def test_a_folder_outside_git_has_no_team(home, cli):
    ran = cli("team", "trust", "--pwd", home, scoped=False)
    assert ran.code == 2
    assert "not in a Git repository" in ran.err
    assert Memory(pwd=home).check(team=True).checks == []
