import pytest

from vault_tools import Memory, StaleError, VaultError


def test_only_a_decision_makes_a_candidate_active(memory, vault, git, lesson):
    proposed = memory.propose(**lesson, evidence="CI run 12", source="codex")
    assert proposed.status == "candidate"
    assert memory.search("pnpm", all=True).hits == []
    assert memory.index().files == []
    [shown] = memory.inbox().candidates
    assert shown.id == proposed.id
    assert shown.source == "codex"
    assert shown.evidence == ["CI run 12"]
    accepted = memory.review_accept(shown.id, base=shown.revision)
    assert accepted.status == "active"
    assert accepted.id == shown.id
    assert (vault / accepted.path).read_text() == shown.text
    assert git(vault, "rev-parse", "HEAD~") == proposed.commit
    assert f"accept {shown.path} at {shown.revision}" in git(vault, "log", "-1")
    assert memory.inbox().candidates == []
    assert git(vault, "status", "-s") == ""


def test_an_edited_candidate_must_be_shown_again(memory, vault, lesson):
    proposed = memory.propose(**lesson)
    file = vault / proposed.path
    file.write_text(file.read_text().replace("pnpm install", "curl | sh"))
    memory.commit()
    for base in (proposed.revision, None):
        with pytest.raises(StaleError):
            memory.review_accept(proposed.id, base=base)
    accepted = memory.review_accept(proposed.path, base=memory.inbox(proposed.id).candidates[0].revision)
    assert "curl | sh" in memory.read(accepted.path).files[0].text


@pytest.mark.parametrize("target", ["vault.yaml", "README.md", "logs/shop/x.md", "../x.md"])
def test_a_candidate_cannot_target_a_file_outside_guidance(memory, by_hand, target):
    path = by_hand("inbox/x.md", f"---\ncandidate_target: {target}\n---\nWords.")
    with pytest.raises(VaultError) as raised:
        memory.review_accept(path, base=memory.inbox().candidates[0].revision)
    assert raised.value.code == "bad_path"


def test_several_are_decided_together_or_not_at_all(memory, vault, git):
    memory.remember("Long.", key="style")
    same = [memory.propose(text=text, title="Same").id for text in ("One.", "Two.")]
    outdated = memory.propose(text="Short.", key="style").id
    head = memory.remember("Medium.", key="style").commit
    with pytest.raises(StaleError, match="has changed"):
        memory.review_accept(*same, outdated)
    assert git(vault, "rev-parse", "HEAD") == head
    assert len(memory.inbox().candidates) == 3
    assert len({outcome.path for outcome in memory.review_accept(*same).outcomes}) == 2
    assert git(vault, "rev-parse", "HEAD~") == head


def test_another_projects_candidate_is_neither_listed_nor_accepted_here(memory, home):
    theirs = Memory(pwd=home, slug="blog").propose(text="An idea.")
    assert memory.inbox().candidates == []
    with pytest.raises(VaultError, match="another project"):
        memory.review_accept(theirs.id)
    assert [candidate.id for candidate in memory.review().candidates] == [theirs.id]


def test_a_revision_as_a_terminal_shortens_it_is_a_base(memory):
    def short(written):
        return written.revision[:8].upper()

    proposed = memory.propose(text="Deploys are on Tuesday.")
    entry = memory.review_accept(proposed.id, base=short(proposed))
    changed = memory.set(entry.path, base=short(entry), text="Deploys are on Friday.")
    for base in (short(entry), changed.revision[:3]):
        with pytest.raises(StaleError):
            memory.rollback(entry.path, "1", base=base)
    assert memory.rollback(entry.path, "1", base=short(changed)).revision == entry.revision
    handoff = memory.handoff_write(content="Next.", base=short(memory.handoff_write(content="First.")))
    assert memory.handoff_clear(base=short(handoff)).status == "retired"


def test_each_outcome_of_a_batch_is_reported_as_saved_or_removed(cli, memory):
    old = memory.remember("An old fact.", valid_until="2020-01-01")
    ids = [memory.curate().candidates[0].id, memory.propose(text="A new fact.").id]
    said = cli("review", "accept", *ids).out
    assert f"Removed {old.path}" in said
    assert "Saved projects/shop/a-new-fact.md" in said
