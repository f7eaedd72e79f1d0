import re
import sys

from vault_tools.clients import selftest


def test_a_folder_of_notes_is_adopted_with_a_warning_about_dropbox(run, put):
    note = put("Dropbox/notes/global/tabs.md", "Indent with tabs.")
    assert "can corrupt" in run("install", "--yes", "--vault", note.parents[1]).out
    assert "Indent with tabs." in run("search", "tabs", "--all").out


def test_a_runtime_that_does_not_work_replaces_nothing(cli, snapshot, monkeypatch, put):
    assert "Saved projects/trial/install-with-pnpm.md" in cli("install", "--yes", scoped=False).out
    before = snapshot()
    broken = put("python", "#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(broken))
    assert cli("install", "--yes", scoped=False).code == 1
    broken.unlink()
    assert snapshot() == before


def test_the_demonstration_uses_the_model_that_was_just_chosen(cli, model, monkeypatch):
    monkeypatch.delenv("AGENT_MEMORY_MODEL")
    shown = cli("install", "--yes", "--model", model, scoped=False).out
    assert "(hybrid search)" in shown
    assert f"use the search model {model}" in shown


def test_a_model_that_is_missing_is_not_listed_as_done(cli, home, monkeypatch):
    monkeypatch.delenv("AGENT_MEMORY_MODEL")
    done = cli("install", "--yes", "--json", "--model", home / "missing", scoped=False).json
    assert "search on keywords, with no model" in done["actions"]
    assert any("There is no model" in warning for warning in done["warnings"])


def test_the_demonstration_holds_the_wrong_command_and_passes_the_right_one(cli):
    shown = cli("install", "--yes", "--json", scoped=False).json["demonstration"]
    _, held, passed = re.split("An agent tries `npm install left-pad`|It tries `pnpm add left-pad`", shown)
    assert "This call did not run" in held
    assert "Run `pnpm install`, never `npm install`." in held
    assert passed == ". That passes."


def test_a_trigger_that_holds_the_right_command_fails_the_install(cli, snapshot, monkeypatch):
    monkeypatch.setattr(selftest, "TRIGGER", ("--when", "run:npm|pnpm"))
    before = snapshot()
    ran = cli("install", "--yes", "--json", scoped=False)
    assert "wrong command from the right one" in ran.json["error"]["message"]
    assert snapshot() == before
