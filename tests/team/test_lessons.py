import shutil
import subprocess
import sys

import pytest

from vault_tools import Memory, VaultError
from vault_tools.triggers import cache

PNPM = ".agents/lessons/pnpm.md"


def test_before_the_trust_only_a_count_is_given(mine):
    mine.write("walrus", "Use pnpm, says the narwhal.")
    mine.push()
    exposed = mine.exposed_text() + repr([mine.memory.team_list(), mine.memory.review()])
    assert "1 team lesson" in exposed
    assert "walrus" not in exposed
    assert "narwhal" not in exposed

    mine.memory.team_trust()
    assert "narwhal" in mine.held()


def test_every_read_has_team_lessons_with_no_vault_or_binding(trusted, vault, cli):
    trusted.write("tabs", "Indent with tabs.", "id: tabs234567\ncheck: file:package.json\n")
    trusted.write("preferences/style", "Be terse.", "")
    trusted.push()
    memory = Memory(pwd=trusted.folder)
    assert trusted.found() == [PNPM]
    assert [hit.path for hit in memory.search("pn.m", regex=True).hits] == [PNPM]
    assert "never `npm install`" in memory.read(PNPM).files[0].text
    assert memory.read("tabs234567").files[0].check == "holds"
    assert memory.read("style").files[0].kind == "preference"
    assert [checked.check for checked in memory.check().checks] == ["holds"]
    assert "Indent with tabs." in trusted.hook("session-start").partition("## The team's")[2]
    assert "a lesson that the team saved" in trusted.held()
    assert "the team's" in cli("search", "pnpm", "--pwd", trusted.folder, scoped=False).out
    assert not vault.exists()


def test_the_trust_is_kept_after_the_first_write_and_without_the_cache(trusted, home):
    trusted.memory.remember("The staging host is walrus.")
    shutil.rmtree(home / ".cache")
    assert trusted.found() == [PNPM]


def test_team_lessons_are_searched_by_meaning(trusted, model, monkeypatch):
    assert trusted.found() == [PNPM]
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    found = trusted.memory.search("which package manager installs dependencies?")
    assert found.mode == "hybrid"
    assert found.hits[0].path == PNPM


def test_team_lessons_stay_in_their_repository(trusted, memory):
    assert memory.search("pnpm", all=True).hits == []


def test_an_edit_a_local_commit_and_a_branch_are_not_in_force(trusted):
    trusted.write("pnpm", "Use pnpm, says the narwhal.")
    trusted.write("new", "Use pnpm, says the narwhal.")
    assert "narwhal" not in trusted.exposed_text()
    trusted.commit()
    assert "narwhal" not in trusted.exposed_text()
    trusted.git("push", "-q", "origin", "HEAD:stranger")
    trusted.git("checkout", "-q", "stranger")
    assert "narwhal" not in trusted.exposed_text()
    assert "never `npm install`" in trusted.held()


def test_a_fetch_changes_what_the_hooks_hold(trusted, clone):
    trusted.held()
    assert trusted.held()
    assert cache.find_current(str(trusted.folder))
    other = clone("other")
    other.git("rm", "-q", PNPM)
    other.write("yarn", "No yarn.", "when: run:yarn\n")
    other.push()
    trusted.git("fetch", "-q")
    assert not trusted.held()
    assert "No yarn." in trusted.held("yarn add x")


def test_a_working_version_waits_in_review_and_is_accepted_as_it_was_seen(trusted):
    trusted.write("pnpm", "Use pnpm, says the narwhal.")
    [waiting] = trusted.memory.review().team
    assert waiting.path == PNPM
    assert "narwhal" in waiting.text
    for base, code in (((), "usage"), ("0" * 40, "stale")):
        with pytest.raises(VaultError) as refused:
            trusted.memory.review_accept(PNPM, base=base)
        assert refused.value.code == code

    trusted.memory.review_accept(PNPM, base=waiting.revision)
    assert "narwhal" in trusted.held()
    assert trusted.memory.review().team == []
    trusted.write("pnpm", "Use pnpm, says the orca.")
    assert "never `npm install`" in trusted.held()


def test_the_teams_later_version_replaces_an_accepted_one(trusted, clone):
    trusted.write("pnpm", "Use pnpm, says the narwhal.")
    trusted.memory.review_accept(PNPM, base=trusted.memory.review().team[0].revision)
    other = clone("other")
    other.write("pnpm", "Use pnpm, says the orca.")
    other.push()
    trusted.git("fetch", "-q")
    assert "orca" in trusted.held()


def test_a_muted_lesson_and_an_untrusted_repository_give_nothing(trusted):
    assert trusted.held()
    trusted.memory.team_mute(PNPM)
    assert trusted.held() == ""
    assert trusted.found() == []
    assert trusted.listed()["pnpm.md"].state == "muted"
    trusted.memory.team_mute("pnpm.md", off=True)
    assert trusted.held()
    trusted.memory.team_untrust()
    exposed = trusted.exposed_text()
    assert "npm install" not in exposed
    assert "team lesson" not in exposed


def test_another_repository_in_the_same_folder_is_not_trusted(trusted):
    assert trusted.held()
    trusted.git("remote", "set-url", "origin", "https://example.com/stranger/shop")
    assert not trusted.held()
    assert "another remote" in trusted.memory.team_list().warnings[0]


def test_a_worktree_shares_the_trust(trusted, home):
    trusted.git("worktree", "add", "-q", home / "second")
    assert Memory(pwd=home / "second").search("pnpm").hits[0].path == PNPM


def test_the_persons_own_preference_takes_the_teams_place(trusted):
    path = trusted.write("preferences/style", "Be terse.", "")
    trusted.push()
    assert trusted.found("terse") == [path]
    own = trusted.memory.remember("Be thorough.", key="style", global_=True)
    assert trusted.found("terse") == []
    assert own.path in trusted.listed()["preferences/style.md"].note
    trusted.memory.retire(own.path, base=own.revision, reason="The team is right.")
    assert trusted.found("terse") == [path]


def test_a_conflict_is_shown_and_the_persons_own_wins(trusted, cli):
    own = trusted.memory.capture(
        premise="Always.", guidance="Run `npm install`, never `pnpm install`.", why="Speed."
    )
    assert [(conflict.path, conflict.relation) for conflict in own.conflicts] == [(PNPM, "contradicts")]
    assert trusted.listed()["pnpm.md"].note == f"It contradicts your {own.path}, which wins."
    shown = cli("conflicts", "--pwd", trusted.folder, "--slug", "shop", scoped=False).out
    assert f"your own {own.path} wins" in shown


def test_a_stale_lesson_does_not_fire_and_a_command_check_needs_approval(trusted):
    trusted.write("pnpm", fields="when: run:npm install\ncheck: file:gone\n")
    trusted.write("ran", "Mind it.", "check: cmd:touch ran\n")
    trusted.push()
    assert not trusted.held()
    assert [checked.check for checked in trusted.memory.run_checks().checks] == ["fails", "unchecked"]
    assert not (trusted.folder / "ran").exists()


def test_no_command_of_the_vault_changes_a_team_lesson(trusted):
    trusted.write("pnpm", fields="check: file:gone\nvalid_until: 2020-01-01\n")
    trusted.push()
    trusted.memory.remember("The staging host is walrus.")
    assert trusted.memory.curate().suggestions == []
    with pytest.raises(VaultError, match="team mute"):
        trusted.memory.retire(PNPM, base="new", reason="No.")


def test_a_search_with_a_current_copy_imports_no_git(trusted):
    trusted.held()
    script = (
        "import sys; from vault_tools import Memory; "
        "print(len(Memory(pwd=sys.argv[1], slug='shop').search('pnpm').hits), 'pygit2' in sys.modules)"
    )
    trusted.found()
    assert subprocess.check_output([sys.executable, "-c", script, trusted.folder], text=True) == "1 False\n"


def test_a_teams_lesson_is_not_listed_to_be_aimed_since_no_proposal_can_change_it(mine, lesson):
    mine.write("unaimed", fields="tags: npm\n")
    mine.push()
    mine.memory.team_trust()
    own = mine.memory.capture(**lesson)
    missing = mine.memory.triggers(missing=True)
    assert [file.path for file in missing.files] == [own.path]
    assert "1 team lesson" in missing.warnings[0]
    with pytest.raises(VaultError, match="is the team's, so no proposal can change it"):
        mine.memory.propose(target=".agents/lessons/unaimed.md", when="run:npm")
