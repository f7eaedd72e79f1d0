import json
import shutil
import subprocess

import pytest

from vault_tools.clients import hook_entries
from vault_tools.clients.hook_entries import Hook

THEIRS = {"hooks": [{"type": "command", "command": "theirs"}]}
HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "grok": ".grok/hooks/agent-memory.json",
    "copilot": ".copilot/hooks/agent-memory.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}


def hooks_of(home, client):
    return json.loads((home / HOOK_FILES[client]).read_text())["hooks"]


def commands_of(home, client):
    items = [item for items in hooks_of(home, client).values() for item in items]
    return [handler["command"] for item in items for handler in item.get("hooks", [item])]


def install_the_first_hooks(run, monkeypatch):
    """Install for Codex with the hooks that the first release had under --observe."""
    hooks = [
        Hook("SessionStart", "session-start"),
        Hook("UserPromptSubmit", "prompt"),
        Hook("UserPromptSubmit", "observe"),
        Hook("PostToolUse", "observe"),
    ]
    with monkeypatch.context() as patch:
        patch.setattr(hook_entries, "codex_hooks", lambda observe: hooks)
        run("install", "--yes", "--client", "codex", "--observe")


@pytest.mark.parametrize(
    ("client", "tool", "denial"),
    [
        ("claude", "Bash", "hookSpecificOutput"),
        ("copilot", "Bash", "permissionDecision"),
        ("gemini", "run_shell_command", "decision"),
        ("cursor", "Shell", "permission"),
    ],
)
def test_the_installed_command_holds_a_call_in_the_clients_form(run, home, client, tool, denial):
    run("install", "--yes", "--client", client)
    run("remember", "Use pnpm.", "--when", "run:npm install", "--global", "--pwd", home, "--slug", "shop")
    (command,) = [command for command in commands_of(home, client) if "before-tool" in command]
    call = {"cwd": str(home), "session_id": "s", "tool_name": tool, "tool_input": {"command": "npm install"}}
    ran = subprocess.run(command, shell=True, input=json.dumps(call), capture_output=True, text=True)
    assert denial in json.loads(ran.stdout)
    assert "Use pnpm." in ran.stdout


@pytest.mark.parametrize("client", HOOK_FILES)
def test_every_hook_exits_0_with_the_launcher_gone(run, home, client):
    run("install", "--yes", "--client", client, "--observe")
    (home / ".agents/scripts/memory").unlink()
    commands = commands_of(home, client)
    assert any("after-tool --observe" in command for command in commands)
    assert {subprocess.run(command, shell=True, capture_output=True).returncode for command in commands} == {
        0
    }


def test_claude_code_is_not_kept_waiting_before_a_read(run, home):
    run("install", "--yes", "--client", "claude")
    hooks = hooks_of(home, "claude")
    assert "Read" not in hooks["PreToolUse"][0]["matcher"].split("|")
    assert "Read" in hooks["PostToolUse"][0]["matcher"].split("|")
    assert {"PostToolUseFailure", "SubagentStart"} <= hooks.keys()


def test_gemini_gets_its_timeouts_in_milliseconds(run, home):
    run("install", "--yes", "--client", "gemini")
    assert hooks_of(home, "gemini")["BeforeTool"][0]["hooks"][0]["timeout"] == 15_000


@pytest.mark.parametrize("client", ["grok", "cursor"])
def test_a_client_that_runs_claudes_hooks_gets_none_of_its_own(run, home, client):
    run("install", "--yes", "--client", client)
    assert commands_of(home, client)
    run("install", "--yes", "--client", "claude")
    assert not (home / HOOK_FILES[client]).exists()


def test_cursors_version_stays_for_hooks_that_others_have_added(run, put, home):
    run("install", "--yes", "--client", "cursor")
    settings = json.loads((home / ".cursor/hooks.json").read_text())
    settings["hooks"]["preToolUse"][0]["timeout"] = 99
    settings["hooks"]["stop"] = [{"command": "theirs"}]
    file = put(".cursor/hooks.json", json.dumps(settings))
    run("uninstall", "--yes")
    assert json.loads(file.read_text()) == {"version": 1, "hooks": {"stop": [{"command": "theirs"}]}}


def test_an_update_adds_the_tool_hooks_once_and_moves_no_other_hook(run, put, home, monkeypatch):
    install_the_first_hooks(run, monkeypatch)
    before = hooks_of(home, "codex")
    before["PostToolUse"].append(THEIRS)
    put(".codex/hooks.json", json.dumps({"hooks": before}))
    run("install", "--yes")
    after = hooks_of(home, "codex")
    assert after["SessionStart"] == before["SessionStart"]
    assert after["UserPromptSubmit"] == before["UserPromptSubmit"]
    ours, theirs = after["PostToolUse"]
    assert "hook after-tool --observe" in ours["hooks"][0]["command"]
    assert theirs == THEIRS
    assert len(after["PreToolUse"]) == 1
    assert run("install", "--yes", "--json").json["changes"] == []
    run("uninstall", "--yes")
    assert hooks_of(home, "codex") == {"PostToolUse": [THEIRS]}


@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_after_home_is_moved_each_hook_stands_once(run, put, home, tmp_path, monkeypatch, relocate):
    put(".claude/settings.json", '{"model": "opus"}')
    clients = ("claude", "codex", "copilot", "gemini")
    run("install", "--yes", "--client", ",".join(clients), "--mcp", "--observe")
    before = {client: commands_of(home, client) for client in clients}
    new_home = tmp_path / "moved"
    relocate(home, new_home)
    monkeypatch.setenv("HOME", str(new_home))

    result = run("install", "--yes", "--json").json
    assert result["skipped"] == []
    assert all(change["path"].startswith(str(new_home)) for change in result["changes"])
    for client, commands in before.items():
        assert commands_of(new_home, client) == [text.replace(str(home), str(new_home)) for text in commands]
    assert str(home) not in (new_home / ".claude/settings.json").read_text()
    run("uninstall", "--yes")
    assert (new_home / ".claude/settings.json").read_text() == '{"model": "opus"}'
