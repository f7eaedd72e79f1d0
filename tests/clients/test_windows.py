"""What would be written on Windows, for a home with a space, an accent and a quote."""

import io
import json
import platform
import sys
import zipfile

import pytest

from vault_tools.clients import launcher


@pytest.fixture
def windows_home(home, monkeypatch):
    """A home with a runtime whose memory.exe is laid out as pip's: a program, a #! line and a ZIP file."""
    folder = home / "José O'Neil"
    python = folder / "runtime/Scripts/python.exe"
    python.parent.mkdir(parents=True)
    python.touch()
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "from vault_tools.frontends.cli import main\n")
    python.with_name("memory.exe").write_bytes(
        b"MZ\x90\0\xff" + f'#!"{python}"\n'.encode() + script.getvalue()
    )
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setattr(sys, "executable", str(python))
    return folder


def hooks_in(file):
    return json.loads(file.read_text(encoding="utf-8"))["hooks"]


def test_the_launcher_is_pips_own_program(run, windows_home):
    assert "memory.exe is a binary file" in run("install", "--dry-run", "--client", "none").out
    run("install", "--yes", "--client", "none")
    program = (windows_home / "runtime/Scripts/memory.exe").read_bytes()
    assert (windows_home / ".agents/scripts/memory.exe").read_bytes() == program
    assert str(launcher.installed_python()) == sys.executable
    run("uninstall", "--yes")
    assert not (windows_home / ".agents/scripts").exists()


def test_claude_code_gets_lists_of_arguments(run, windows_home):
    run("install", "--yes", "--client", "claude")
    run("install", "--yes", "--observe")
    groups = hooks_in(windows_home / ".claude/settings.json")["UserPromptSubmit"]
    handlers = [group["hooks"][0] for group in groups]
    assert [handler["args"] for handler in handlers] == [["hook", "prompt"], ["hook", "observe"]]
    assert {handler["command"] for handler in handlers} == {str(windows_home / ".agents/scripts/memory.exe")}


def test_the_other_clients_get_powershell_that_exits_0(run, home, windows_home):
    run("install", "--yes", "--client", "claude,codex,grok,copilot")
    call = f"try {{ & '{home}/José O''Neil/.agents/scripts/memory.exe' hook before-tool"
    ending = "} catch { }; exit 0"
    (codex,) = hooks_in(windows_home / ".codex/hooks.json")["PreToolUse"][0]["hooks"]
    assert codex["command"] == f"{call} {ending}"
    (copilot,) = hooks_in(windows_home / ".copilot/hooks/agent-memory.json")["PreToolUse"]
    assert copilot["command"] == f"{call} --client copilot {ending}"
    (shared_with_grok,) = hooks_in(windows_home / ".claude/settings.json")["PreToolUse"][0]["hooks"]
    assert shared_with_grok == {**codex, "shell": "powershell"}
