import json

import pytest


def trust(home, config):
    """Trust every hook in hooks.json, under the keys that Codex uses."""
    hooks = json.loads((home / ".codex/hooks.json").read_text())["hooks"]
    for event, label in (("SessionStart", "session_start"), ("UserPromptSubmit", "user_prompt_submit")):
        key = f"{home}/.codex/hooks.json:{label}:{len(hooks[event]) - 1}:0"
        config += f'[hooks.state."{key}"]\ntrusted_hash = "sha256:1"\n'
    (home / ".codex/config.toml").write_text(config)


@pytest.mark.parametrize("group", [{"hooks": []}, "text", {"hooks": None}, {"hooks": ["text"]}])
def test_trust_in_codex_is_seen_beside_any_other_hook(run, put, home, group):
    put(".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [group]}}))
    assert "trust the" in run("install", "--yes").out
    trust(home, "[hooks.state]\nother = 1\n")
    ran = run("install", "--yes")
    assert ran.code == 0
    assert "trust the" not in ran.out


def test_a_state_of_another_shape_is_no_trust(run, put):
    put(".codex/config.toml", '[hooks]\nstate = "on"\n')
    assert "trust the" in run("install", "--yes").out
