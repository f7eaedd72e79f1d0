import json
import re

import pytest

from vault_tools.clients import codex_trust


def trust(home, config):
    """Trust the last hook of each event in hooks.json, as Codex records it."""
    for event, groups in json.loads((home / ".codex/hooks.json").read_text())["hooks"].items():
        label = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        key = f"{home}/.codex/hooks.json:{label}:{len(groups) - 1}:0"
        digest = codex_trust.hash_hook(label, groups[-1].get("matcher"), groups[-1]["hooks"][0])
        config += f'[hooks.state."{key}"]\ntrusted_hash = "{digest}"\n'
    (home / ".codex/config.toml").write_text(config)


@pytest.mark.parametrize("group", [{"hooks": []}, "text", {"hooks": None}, {"hooks": ["text"]}])
def test_trust_in_codex_is_seen_beside_any_other_hook(run, put, home, group):
    put(".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [group]}}))
    assert "trust the" in run("install", "--yes").out
    trust(home, "[hooks.state]\nother = 1\n")
    ran = run("install", "--yes")
    assert ran.code == 0
    assert "trust the" not in ran.out


def test_a_change_names_the_hooks_that_need_trust_again(run, home):
    run("install", "--yes", "--client", "codex")
    trust(home, "")
    to_do = run("install", "--yes", "--observe", "--json").json["to_do"]
    assert any(task.endswith("skips UserPromptSubmit, PostToolUse.") for task in to_do)
    trust(home, "")
    assert "PostToolUse" in run("uninstall", "--yes", "--observe").out


def test_a_state_of_another_shape_is_no_trust(run, put):
    put(".codex/config.toml", '[hooks]\nstate = "on"\n')
    assert "trust the" in run("install", "--yes").out
