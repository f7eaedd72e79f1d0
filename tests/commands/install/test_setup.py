import sys


def test_a_folder_of_notes_is_adopted_with_a_warning_about_dropbox(run, put):
    note = put("Dropbox/notes/global/tabs.md", "Indent with tabs.")
    assert "can corrupt" in run("install", "--yes", "--vault", note.parents[1]).out
    assert "Indent with tabs." in run("search", "tabs", "--all").out


def test_a_runtime_that_does_not_work_replaces_nothing(cli, snapshot, monkeypatch, put):
    assert "Saved projects/trial/install-with-pnpm.md" in cli("install", "--yes", scoped=False).out
    before = snapshot()
    (broken := put("python", "#!/bin/sh\nexit 1\n")).chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(broken))
    assert cli("install", "--yes", scoped=False).code == 1
    broken.unlink()
    assert snapshot() == before


def test_the_demonstration_uses_the_model_that_was_just_chosen(cli, model, monkeypatch):
    monkeypatch.delenv("AGENT_MEMORY_MODEL")
    assert "(hybrid search)" in cli("install", "--yes", "--model", model, scoped=False).out
