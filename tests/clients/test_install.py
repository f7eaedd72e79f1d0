import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import Caller, Scope

ROOT = Path(__file__).parents[2]
CROWDED = {
    ".claude/settings.json": '{\r\n\t"model": "opus", // mine\r\n'
    '\t"permissions": {"allow": ["Bash(memory search *)"], '
    '"ask": []},\r\n\t"autoMemoryEnabled": true,\r\n\t"hooks": {\r\n\t\t"SessionStart": [\r\n\t\t\t'
    '{"hooks": [{"type": "command", "command": "caf\\u00e9"}]}\r\n\t\t]\r\n\t}\r\n}',
    ".claude/CLAUDE.md": b"# Mine\r\ncaf\xe9, with no final newline",
    ".claude.json": '{"mcpServers":{"other":{"command":"x"}},"n":1.50}',
    ".codex/hooks.json": "",
    ".codex/config.toml": '# top\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y"  # why\n'
    "\n# about z\n[z]\na = 1",
    ".codex/rules/default.rules": "# theirs\n",
    ".grok/config.toml": "[compat.claude]\nmcps = false\nagents = false\n",
    ".gemini/settings.json": "/* all mine */\n{ }\n",
    ".cursor/mcp.json": '\ufeff{"mcpServers": {}}',
    ".config/opencode/opencode.jsonc": '{\n  "mcp": {\n    "a": {}, // kept\n  },\n}\n',
}


def settings(home):
    return json.loads((home / ".claude/settings.json").read_text())


def test_uninstall_gives_back_the_same_bytes(run, put, snapshot, vault, home):
    for name, content in CROWDED.items():
        put(name, content)
    before = snapshot()
    result = run("install", "--yes", "--mcp", "--observe", "--claude-memory", "off", "--json").json
    assert result["skipped"] == []
    installed = snapshot()
    assert [name for name in CROWDED if installed[name] == before[name]] == [".codex/rules/default.rules"]
    assert tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"].keys() == {
        "other",
        "agent-memory",
    }
    assert run("install", "--yes", "--json").json["changes"] == []
    assert run("uninstall", "--yes").code == 0
    assert snapshot() == before
    assert (vault / "vault.yaml").exists()


def test_what_others_add_after_the_install_is_kept(run, put, home):
    put(".claude/CLAUDE.md", "Above.\n")
    config = put(".codex/config.toml", "a = 1\n")
    run("install", "--yes", "--mcp")
    edited = settings(home)
    edited["permissions"]["allow"].append("Read")
    edited["hooks"]["SessionStart"][0]["hooks"].append({"command": "theirs"})
    edited["hooks"]["UserPromptSubmit"][0]["hooks"][0]["timeout"] = 99
    put(".claude/settings.json", json.dumps(edited))
    put(".claude/CLAUDE.md", (home / ".claude/CLAUDE.md").read_text() + "Below.\n")
    config.write_text(config.read_text() + "\n# about b\n[b]\nc = 2\n")
    assert run("install", "--yes", "--json").json["changes"] == []
    run("uninstall", "--yes")
    hooks = {"SessionStart": [{"hooks": [{"command": "theirs"}]}]}
    assert settings(home) == {"hooks": hooks, "permissions": {"allow": ["Read"]}}
    assert (home / ".claude/CLAUDE.md").read_text() == "Above.\nBelow.\n"
    assert config.read_text().split() == ["a", "=", "1", "#", "about", "b", "[b]", "c", "=", "2"]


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
    before = (file := put(name, content)).read_bytes()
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
    skill, command = (
        put(".claude/skills/handoff/SKILL.md", "Theirs."),
        put(".local/bin/memory", "#!/bin/sh\n"),
    )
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


@pytest.mark.parametrize("updates", [True, False])
def test_an_install_whose_record_was_lost_is_recognised(run, put, home, updates):
    put(".claude/settings.json", '{"model": "opus"}')
    run("install", "--yes")
    (home / ".agents/agent-memory.json").unlink()
    if updates:
        assert run("install", "--yes", "--json").json["changes"] == []
    run("uninstall", "--yes")
    assert "memory" not in (home / ".claude/settings.json").read_text()
    assert not (home / ".local/bin/memory").exists()


def test_grok_gets_its_own_set_up_only_without_claude(run, put, home):
    config = put(".grok/config.toml", '[permission]\nallow = [\n  "Read",  # mine\n]\n')
    before = config.read_text()
    run("install", "--yes")
    assert not (home / ".claude").exists()
    assert "Bash(memory search *)" in tomllib.loads(config.read_text())["permission"]["allow"]
    assert "memory context" in (home / ".grok/AGENTS.md").read_text()
    run("install", "--yes", "--client", "claude")
    assert config.read_text() == before
    assert not (home / ".grok/AGENTS.md").exists()


def test_codex_is_followed_to_its_folder_and_its_override_file(run, put, monkeypatch):
    override = put("elsewhere/AGENTS.override.md", "Mine.\n")
    monkeypatch.setenv("CODEX_HOME", str(override.parent))
    assert "trust the" in run("install", "--yes").out
    assert "## Long-term memory" in override.read_text()


@pytest.mark.parametrize("flags", [(), ("--dry-run", "--yes")])
def test_without_a_yes_nothing_changes(run, put, snapshot, flags):
    put(".claude/settings.json", "{}")
    before = snapshot(everything=True)
    bootstrap = subprocess.run(
        [sys.executable, "-S", ROOT / "install", *flags], capture_output=True, text=True
    )
    for shown in (run("install", *flags).out, bootstrap.stdout):
        assert "settings.json" in shown
        assert ('"Bash(memory search *)",' in shown) == bool(flags)
    assert snapshot(everything=True) == before


def test_a_person_is_asked_and_enter_is_safe(run, put, home, vault):
    put(".claude/settings.json", '{"permissions": {"defaultMode": "bypassPermissions"}}')
    answers, questions = iter(["", str(home / "work"), "", "", "y"]), []

    def ask(question, hidden):
        questions.append(question)
        return next(answers)

    dispatch("install", {}, Scope(), Caller("cli", "manual", "at a terminal", ask=ask))
    assert "Prompts are off in Claude Code" in questions[0]
    assert "review: strict" in (vault / "vault.yaml").read_text()
    assert (home / ".agents/memory-work/vault.yaml").exists()
    assert "autoMemoryEnabled" not in settings(home)


def test_strict_review_allows_an_update_but_no_way_round_it(run, home):
    assert run("install", "--yes", "--review", "strict").code == 0
    assert run("install", "--yes").code == 0
    for flags in (("--review", "ask"), ("--vault", home / "other"), ("--work", home / "shop")):
        assert run("install", "--yes", *flags, "--json").json["error"]["code"] == "needs_person"


def test_a_folder_of_notes_is_adopted_with_a_warning_about_dropbox(run, put):
    note = put("Dropbox/notes/global/tabs.md", "Indent with tabs.")
    assert "can corrupt" in run("install", "--yes", "--vault", note.parents[1]).out
    assert "Indent with tabs." in run("search", "tabs", "--all").out


def test_the_service_is_started_and_stopped(run, machine, home):
    (machine / "systemctl").write_text(f'#!/bin/sh\necho "$@" >> {home}/calls\n')
    (machine / "systemctl").chmod(0o755)
    unit = home / ".config/systemd/user/agent-memory.service"
    run("install", "--yes", "--service")
    assert f'ExecStart="{home}/.agents/scripts/memory" serve' in unit.read_text()
    run("uninstall", "--yes", "--service")
    verbs = [line.split()[1] for line in (home / "calls").read_text().splitlines()]
    assert verbs == ["daemon-reload", "enable", "restart", "disable"]
    assert not unit.exists()
    assert (home / ".local/bin/memory").exists()


def test_hooks_exit_0_with_the_runtime_or_the_launcher_missing(run, home, monkeypatch):
    monkeypatch.setenv("HOME", str(home := home / "a b'c"))
    monkeypatch.setattr(sys, "executable", str(home / "gone/python"))
    run("install", "--yes", "--client", "claude")
    launcher = home / ".agents/scripts/memory"
    assert "missing" in subprocess.run([launcher, "status"], capture_output=True, text=True).stderr
    assert subprocess.run([launcher, "hook", "prompt"]).returncode == 0
    launcher.unlink()
    command = settings(home)["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 0


def test_a_runtime_that_does_not_work_replaces_nothing(cli, snapshot, monkeypatch, put):
    assert "Saved projects/trial/install-with-pnpm.md" in cli("install", "--yes", scoped=False).out
    before = snapshot()
    (broken := put("python", "#!/bin/sh\nexit 1\n")).chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(broken))
    assert cli("install", "--yes", scoped=False).code == 1
    broken.unlink()
    assert snapshot() == before


def test_verify_names_each_fault_with_its_fix_and_writes_nothing(run, put, snapshot, home):
    run("install", "--yes", "--client", "claude,codex")
    put(".claude/settings.json", "{}")
    (home / ".agents/skills/handoff/SKILL.md").unlink()
    before, ran = snapshot(everything=True), run("verify", "--json")
    failed = {check["name"] for check in ran.json["checks"] if check["problem"] and check["hint"]}
    assert failed == {"Claude Code: hooks, permission rules", "Codex: skill", "Codex: trust"}
    assert ran.code == 1
    assert snapshot(everything=True) == before
