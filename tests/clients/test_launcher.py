import json
import subprocess
import sys


def settings(home):
    return json.loads((home / ".claude/settings.json").read_text())


def test_hooks_exit_0_with_the_runtime_or_the_launcher_missing(run, home, monkeypatch):
    home = home / "a b'c"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(sys, "executable", str(home / "gone/python"))
    run("install", "--yes", "--client", "claude")
    launcher = home / ".agents/scripts/memory"
    assert "missing" in subprocess.run([launcher, "status"], capture_output=True, text=True).stderr
    assert subprocess.run([launcher, "hook", "prompt"]).returncode == 0
    launcher.unlink()
    command = settings(home)["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 0
