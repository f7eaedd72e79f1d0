import pytest

from vault_tools.vault import bundled_files


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude/settings.json", '{"a": 1,}'),
        (".claude/settings.json", '{"hooks": []}'),
        (".claude/settings.json", '{"a": 1, "a": 2}'),
        (".claude/CLAUDE.md", "<!-- agent-memory:begin -->\nMy own words.\n"),
        (".claude/CLAUDE.md", "Mine".encode("utf-16")),
        (".codex/config.toml", "[broken"),
    ],
)
def test_a_file_in_doubt_is_reported_and_never_rewritten(run, put, name, content):
    file = put(name, content)
    before = file.read_bytes()
    (skipped,) = run("install", "--yes", "--mcp", "--force", "--json").json["skipped"]
    assert skipped["item"] == str(file)
    assert file.read_bytes() == before


def test_linked_instructions_stay_linked_and_get_one_block(run, put, home):
    shared = put("dotfiles/AGENTS.md", "Mine.\n")
    for link in (home / ".claude/CLAUDE.md", home / ".codex/AGENTS.md"):
        link.parent.mkdir()
        link.symlink_to(shared)
    run("install", "--yes")
    assert shared.read_text().count("## Long-term memory") == 1
    run("uninstall", "--yes", "--client", "claude")
    assert shared.read_text().count("## Long-term memory") == 1
    assert [path.name for path in (home / ".claude").iterdir()] == ["CLAUDE.md"]
    assert (home / ".codex/AGENTS.md").is_symlink()


def test_force_backs_up_what_is_foreign_and_uninstall_returns_it(run, put, snapshot, home):
    skill = put(".claude/skills/handoff/SKILL.md", "Theirs.")
    command = put(".local/bin/memory", "#!/bin/sh\n")
    before = snapshot()
    assert len(run("install", "--yes", "--json").json["skipped"]) == 2
    assert (skill.read_text(), command.read_text()) == ("Theirs.", "#!/bin/sh\n")
    run("install", "--yes", "--force")
    assert "name: handoff" in skill.read_text()
    assert [file.read_text() for file in home.glob(".agents/*backups/*/handoff/SKILL.md")] == ["Theirs."]
    run("uninstall", "--yes")
    assert snapshot() == before


def test_force_never_touches_a_vault(run, put, home):
    note = put(".agents/skills/handoff/global/note.md", "Mine.")
    result = run(
        "install", "--yes", "--force", "--client", "codex", "--vault", note.parents[1], "--json"
    ).json
    assert "is part of a vault" in result["skipped"][0]["reason"]
    assert note.read_text() == "Mine."


def test_a_skill_that_was_edited_outlives_update_and_uninstall(run, put):
    run("install", "--yes", "--client", "codex")
    skill = put(".agents/skills/handoff/SKILL.md", "My version.")
    assert "was edited" in run("install", "--yes").out
    run("uninstall", "--yes")
    assert skill.read_text() == "My version."


def skill_files(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_skills_reference_files_come_and_go_with_it(run, home):
    folder = home / ".agents/skills/memory-ops"
    run("install", "--yes", "--client", "codex")
    assert skill_files(folder) == skill_files(bundled_files.folder("skills") / "memory-ops")
    assert len(skill_files(folder)) > 1
    run("uninstall", "--yes")
    assert not folder.exists()


@pytest.mark.parametrize("is_linked", [False, True])
def test_reference_files_stay_out_of_someone_elses_skill(run, put, snapshot, home, is_linked):
    folder = home / ".agents/skills/memory-ops"
    theirs = home / "dotfiles/memory-ops" if is_linked else folder
    put(theirs / "SKILL.md", "Theirs.")
    put(theirs / "changing.md", "Theirs too.")
    if is_linked:
        folder.parent.mkdir(parents=True)
        folder.symlink_to(theirs)
    before = snapshot()
    assert len(run("install", "--yes", "--client", "codex", "--json").json["skipped"]) == 1
    assert skill_files(folder) == {"SKILL.md": "Theirs.", "changing.md": "Theirs too."}
    run("install", "--yes", "--force")
    assert skill_files(folder) == skill_files(bundled_files.folder("skills") / "memory-ops")
    run("uninstall", "--yes")
    assert snapshot() == before


def test_an_edited_reference_file_outlives_update_and_uninstall(run, put):
    run("install", "--yes", "--client", "codex")
    edited = put(".agents/skills/memory-ops/changing.md", "My version.")
    assert f"{edited} was edited" in run("install", "--yes").out
    run("uninstall", "--yes")
    assert skill_files(edited.parent) == {"changing.md": "My version."}
