import pytest

from vault_tools.services import rule_updates


def test_rule_files_are_not_compared_if_nothing_was_imported(memory, monkeypatch):
    memory.remember("The shop uses pnpm.")
    monkeypatch.setattr(rule_updates, "find_drift", lambda session: pytest.fail("It parses all guidance."))
    assert memory.status().drifted == []


def test_a_file_drifts_while_its_rules_still_wait(memory, shop):
    file = shop / "AGENTS.md"
    file.write_text("- Sign every tag.\n")
    memory.import_(file)
    file.write_text("- Sign every tag.\n- Ask before a release.\n")
    assert memory.status().drifted == ["~/shop/AGENTS.md"]


def test_a_model_that_cannot_be_used_is_a_warning(memory, monkeypatch):
    memory.remember("The shop uses pnpm.")
    monkeypatch.setenv("AGENT_MEMORY_MODEL", "nobody/unfetched")
    [warning] = memory.status().warnings
    assert "keywords only" in warning
    assert "memory model fetch nobody/unfetched" in warning


def test_a_file_that_sync_left_out_is_no_hand_edit_and_needs_no_git_program(
    memory, lesson, vault, git, monkeypatch
):
    saved = memory.capture(**lesson)
    git(vault, "update-index", "--skip-worktree", saved.path)
    (vault / saved.path).unlink()
    monkeypatch.setenv("PATH", "")

    assert memory.status().uncommitted == 0
    diagnosis = memory.doctor()
    assert any(saved.path in finding.message for finding in diagnosis.notes + diagnosis.problems)
