import tomllib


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
