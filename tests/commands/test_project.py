import pytest

from vault_tools import Memory, VaultError
from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import Caller, Scope
from vault_tools.learning import usage
from vault_tools.vault.vault import Vault


def test_a_pause_refuses_proposals_until_it_ends_and_unbind_removes_the_folder(memory, shop):
    memory.project_bind()
    memory.project_pause()
    with pytest.raises(VaultError, match="paused"):
        memory.propose(text="An idea.")
    memory.project_pause(off=True)
    assert memory.propose(text="An idea.").status == "candidate"
    memory.project_unbind()
    assert [project.folders for project in memory.project_list().projects] == [[]]


def test_a_rename_onto_an_existing_slug_merges_and_loses_nothing(memory, shop, home, vault, git):
    Memory(pwd=home, slug="store").remember("Theirs.", title="Same")
    memory.remember("Ours.", title="Same")
    memory.log_write(title="T", what="a", why="b", instead_of="c")
    waiting = memory.propose(text="An idea.")
    memory.review_reject(memory.propose(text="A bad idea.").id)
    memory.project_rename("shop", "store")
    merged = Memory(pwd=shop, slug="store")
    assert sorted(file.text.split()[-1] for file in merged.read().files) == ["Ours.", "Theirs."]
    assert len(merged.log_search("T").hits) == 1
    assert merged.review_accept(waiting.id).path == "projects/store/an-idea.md"
    assert merged.propose(text="A bad idea.").status == "duplicate"
    assert [(project.slug, len(project.folders)) for project in merged.project_list().projects] == [
        ("store", 2)
    ]
    assert git(vault, "status", "-s") == ""


def test_what_this_machine_keeps_follows_a_rename(memory, shop):
    accepted = '{"tool":"rg","exit_code":0,"user_action":"accept"}'
    memory.remember("Git is there.", check="cmd:git --version")
    memory.run_checks(approve="git --version")
    memory.scratch("Port 5433 is the test database.")
    memory.observe("\n".join([accepted] * 4))
    memory.checkpoint(conversation="chat", idempotency_key="1", turns=[{"role": "user", "text": "Hello."}])
    memory.reflect_prepare("chat")
    memory.reflect_apply("chat", answer={"candidates": []})
    memory.project_rename("shop", "store")
    renamed = Memory(pwd=shop, slug="store")
    assert len(renamed.scratch().notes) == 1
    assert memory.scratch().notes == []
    assert [candidate.title for candidate in renamed.observe(accepted).candidates] == ["tool:search"]
    assert renamed.run_checks().checks[0].check == "holds"
    assert renamed.reflect_prepare("chat").turns == []


def test_a_rename_keeps_what_became_of_learned_advice(memory, shop):
    def learned(advice):
        for number in range(3):
            result = memory.learn(task=f"{advice} {number}", result="No", outcome="fail", next_change=advice)
        return result.candidates[0].id

    memory.review_accept(learned("Prune images before building"))
    memory.review_reject(learned("Cache the wheels"))
    gone = memory.review_accept(learned("Sign the tags"))
    memory.retire(gone.path, base=gone.revision, reason="No longer.")
    learned("Use buildx")
    memory.project_rename("shop", "store")
    again = Memory(pwd=shop, slug="store").learn()
    assert again.candidates == []
    assert {policy.status for policy in again.policies} == {"accepted", "rejected", "retired", "waiting"}
    assert any(policy.accepted for policy in Memory(pwd=shop, slug="store").learn(report=True).policies)


def test_a_merge_leaves_one_value_in_force_and_every_candidate_acceptable(memory, home, by_hand):
    store = Memory(pwd=home, slug="store")
    store.remember("Long.", key="style")
    store.remember("Theirs.", title="Same")
    memory.remember("Brief.", key="style")
    memory.propose(text="Ours.", title="Same")
    by_hand("inbox/d.md", "---\nkind: decision\ncandidate_target: logs/shop/d.md\n---\nWe chose SQLite.\n")
    memory.commit()
    memory.project_rename("shop", "store")
    assert [preference.text for preference in store.prefs().active] == ["Long."]
    waiting = store.inbox().candidates
    written = {store.review_accept(candidate.path, base=candidate.revision).path for candidate in waiting}
    assert written == {"projects/store/preferences/style.md", "projects/store/same-2.md", "logs/store/d.md"}
    assert [preference.text for preference in store.prefs().active] == ["Brief."]


@pytest.mark.parametrize("command", ["propose", "scratch"])
def test_a_project_with_no_folder_and_no_entry_can_be_renamed(memory, command):
    dispatch(command, {"text": "An idea."}, Scope(slug="shpo"), Caller("mcp", "mcp"))
    assert [project.slug for project in memory.project_list().projects] == ["shpo"]
    memory.project_rename("shpo", "shop")
    assert len(memory.inbox().candidates) + len(memory.scratch().notes) == 1


def test_a_rename_takes_along_when_each_entry_was_last_used(memory, vault):
    personal = Vault(vault, "personal")
    usage.record(personal, [memory.remember("Backups run every night.").path, "global/other.md"])
    memory.project_rename("shop", "store")
    assert list(usage.last_days(personal)) == ["global/other.md", "projects/store/backups-run-every-night.md"]
