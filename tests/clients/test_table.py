import json
import tomllib

import pytest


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


def test_opencode_still_reads_the_persons_claude_md(run, put, home):
    run("install", "--yes", "--client", "opencode")
    assert (home / ".config/opencode/AGENTS.md").exists()
    rules = put(".claude/CLAUDE.md", "Mine.\n")
    run("install", "--yes", "--client", "opencode")
    assert not (home / ".config/opencode/AGENTS.md").exists()
    assert rules.read_text().count("## Long-term memory") == 1


def test_opencodes_own_instructions_come_first(run, put):
    rules = put(".claude/CLAUDE.md", "For Claude.\n")
    own = put(".config/opencode/AGENTS.md", "For OpenCode.\n")
    run("install", "--yes", "--client", "opencode")
    assert "## Long-term memory" in own.read_text()
    assert rules.read_text() == "For Claude.\n"


@pytest.mark.parametrize(
    ("client", "variable", "files"),
    [
        ("gemini", "GEMINI_CLI_HOME", [".gemini/GEMINI.md", ".agents/skills/handoff/SKILL.md"]),
        ("opencode", "XDG_CONFIG_HOME", ["opencode/AGENTS.md", "opencode/opencode.json"]),
        ("opencode", "OPENCODE_CONFIG_DIR", ["AGENTS.md", "opencode.json"]),
        ("copilot", "COPILOT_HOME", ["copilot-instructions.md", "mcp-config.json"]),
    ],
)
def test_a_variable_moves_a_clients_files(run, home, monkeypatch, client, variable, files):
    monkeypatch.setenv(variable, str(home / "elsewhere"))
    run("install", "--yes", "--client", client, "--mcp")
    assert [name for name in files if not (home / "elsewhere" / name).is_file()] == []


def test_claude_may_read_the_reference_files_of_our_skills(run, home, tmp_path, monkeypatch):
    def allowed(folder):
        run("install", "--yes", "--client", "claude")
        return json.loads((folder / "settings.json").read_text())["permissions"]["allow"]

    assert "Read(~/.claude/skills/memory-ops/**)" in allowed(home / ".claude")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    assert f"Read(/{tmp_path}/claude/skills/memory-ops/**)" in allowed(tmp_path / "claude")


def test_a_write_from_copilots_shell_names_copilot_as_its_source(cli, vault, monkeypatch):
    monkeypatch.setenv("COPILOT_AGENT_SESSION_ID", "1")
    path = cli("remember", "Staging is wiped on Mondays.", "--json").json["path"]
    assert "source: copilot\n" in (vault / path).read_text()
