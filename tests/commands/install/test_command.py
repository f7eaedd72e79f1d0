import subprocess
import sys
from pathlib import Path

import pytest

from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import Caller, Scope

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("flags", [(), ("--dry-run", "--yes")])
def test_a_preview_or_a_dry_run_changes_nothing(run, put, snapshot, flags):
    put(".claude/settings.json", "{}")
    before = snapshot(everything=True)
    bootstrap = subprocess.run(
        [sys.executable, "-S", ROOT / "install", *flags], capture_output=True, text=True
    )
    for shown in (run("install", *flags).out, bootstrap.stdout):
        assert "settings.json" in shown
        assert ('"Bash(memory search *)",' in shown) == bool(flags)
    assert snapshot(everything=True) == before


def test_a_person_is_asked_and_the_default_answers_are_safe(run, put, home, vault, claude_settings):
    put(".claude/settings.json", '{"permissions": {"defaultMode": "bypassPermissions"}}')
    answers = iter(["", str(home / "work"), "", "", "y"])
    questions = []

    def ask(question, hidden):
        questions.append(question)
        return next(answers)

    dispatch("install", {}, Scope(), Caller("cli", "manual", "at a terminal", ask=ask))
    assert "Prompts are off in Claude Code" in questions[0]
    assert "review: strict" in (vault / "vault.yaml").read_text()
    assert (home / ".agents/memory-work/vault.yaml").exists()
    assert "autoMemoryEnabled" not in claude_settings()


def test_strict_review_allows_an_update_but_no_option_that_avoids_review(run, home):
    assert run("install", "--yes", "--review", "strict").code == 0
    assert run("install", "--yes").code == 0
    for flags in (("--review", "ask"), ("--vault", home / "other"), ("--work", home / "shop")):
        assert run("install", "--yes", *flags, "--json").json["error"]["code"] == "needs_person"
