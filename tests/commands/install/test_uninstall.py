import json
import tomllib

import pytest

OWN_FILES = {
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


def test_uninstall_restores_the_same_bytes(run, put, snapshot, vault, home):
    for name, content in OWN_FILES.items():
        put(name, content)
    before = snapshot()
    result = run("install", "--yes", "--mcp", "--observe", "--claude-memory", "off", "--json").json
    assert result["skipped"] == []
    installed = snapshot()
    assert [name for name in OWN_FILES if installed[name] == before[name]] == [".codex/rules/default.rules"]
    assert tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"].keys() == {
        "other",
        "agent-memory",
    }
    assert run("install", "--yes", "--json").json["changes"] == []
    assert run("uninstall", "--yes").code == 0
    assert snapshot() == before
    assert (vault / "vault.yaml").exists()


def test_what_others_add_after_the_install_is_kept(run, put, home, claude_settings):
    put(".claude/CLAUDE.md", "Above.\n")
    config = put(".codex/config.toml", "a = 1\n")
    run("install", "--yes", "--mcp")
    edited = claude_settings()
    edited["permissions"]["allow"].append("Read")
    edited["hooks"]["SessionStart"][0]["hooks"].append({"command": "theirs"})
    edited["hooks"]["UserPromptSubmit"][0]["hooks"][0]["timeout"] = 99
    put(".claude/settings.json", json.dumps(edited))
    put(".claude/CLAUDE.md", (home / ".claude/CLAUDE.md").read_text() + "Below.\n")
    config.write_text(config.read_text() + "\n# about b\n[b]\nc = 2\n")
    assert run("install", "--yes", "--json").json["changes"] == []
    run("uninstall", "--yes")
    hooks = {"SessionStart": [{"hooks": [{"command": "theirs"}]}]}
    assert claude_settings() == {"hooks": hooks, "permissions": {"allow": ["Read"]}}
    assert (home / ".claude/CLAUDE.md").read_text() == "Above.\nBelow.\n"
    assert config.read_text().split() == ["a", "=", "1", "#", "about", "b", "[b]", "c", "=", "2"]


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
