import re

import pytest

from vault_tools import Memory, StaleError, UsageError, VaultError
from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import AT_A_TERMINAL, Caller, Scope


def test_only_a_decision_makes_a_candidate_active(memory, vault, git, lesson):
    proposed = memory.propose(**lesson, evidence="CI run 12", source="codex")
    assert (proposed.status, memory.search("pnpm", all=True).hits, memory.index().files) == (
        "candidate",
        [],
        [],
    )
    [shown] = memory.inbox().candidates
    assert (shown.id, shown.source, shown.evidence) == (proposed.id, "codex", ["CI run 12"])
    accepted = memory.review_accept(shown.id, base=shown.revision)
    assert (accepted.status, accepted.id, (vault / accepted.path).read_text()) == (
        "active",
        shown.id,
        shown.text,
    )
    assert git(vault, "rev-parse", "HEAD~") == proposed.commit
    assert f"accept {shown.path} at {shown.revision}" in git(vault, "log", "-1")
    assert (memory.inbox().candidates, git(vault, "status", "-s")) == ([], "")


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
def test_a_candidate_cannot_aim_outside_guidance(memory, by_hand, target):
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
    assert (git(vault, "rev-parse", "HEAD"), len(memory.inbox().candidates)) == (head, 3)
    assert len({outcome.path for outcome in memory.review_accept(*same).outcomes}) == 2
    assert git(vault, "rev-parse", "HEAD~") == head


def test_another_projects_candidate_is_out_of_reach(memory, home):
    theirs = Memory(pwd=home, slug="blog").propose(text="An idea.")
    assert memory.inbox().candidates == []
    with pytest.raises(VaultError, match="another project"):
        memory.review_accept(theirs.id)
    assert [candidate.id for candidate in memory.review().candidates] == [theirs.id]


def test_a_waiting_or_rejected_candidate_is_not_queued_again(memory, lesson):
    first = memory.propose(**lesson)
    assert memory.propose(**lesson).id == first.id
    memory.review_reject(first.id, reason="Wrong.")
    assert memory.propose(**{**lesson, "title": "New", "why": "Other words."}).status == "duplicate"
    assert memory.inbox().candidates == memory.search("pnpm", all=True).hits == []


def test_merge_keeps_both_wordings(memory, lesson):
    old = memory.capture(**lesson, tags=["js"])
    new = memory.propose(
        **{**lesson, "guidance": "Pass --frozen-lockfile in CI."}, tags=["ci"], confidentiality="internal"
    )
    with pytest.raises(UsageError, match="--target"):
        memory.review_merge(new.id)
    with pytest.raises(StaleError):
        memory.review_merge(new.id, target=old.path, target_base="0" * 40)
    memory.review_merge(new.id, target=old.id, target_base=old.revision)
    [file] = memory.read().files
    assert f"{lesson['guidance']}\n\nPass --frozen-lockfile in CI.\n" in file.text
    assert (file.text.count(lesson["why"]), "[js, ci]" in file.text, "internal" in file.text) == (
        1,
        True,
        True,
    )


def test_supersede_replaces_and_undo_takes_it_back(memory, vault, git):
    old = memory.remember("Always indent with tabs.")
    new = memory.propose(text="Never indent with tabs.")
    assert [(conflict.path, conflict.relation) for conflict in new.conflicts] == [(old.path, "contradicts")]
    assert [entry.path for entry in memory.inbox(new.id).candidates[0].related] == [old.path]
    decided = memory.review_supersede(new.id, target=old.path)
    assert [file.path for file in memory.index().files] == [decided.path]
    memory.review_undo(decided.commit)
    assert git(vault, "diff", new.commit) == ""


def test_review_lists_what_went_in_directly_until_it_is_seen(memory):
    direct = memory.remember("Straight in.")
    memory.review_accept(memory.propose(text="Through the inbox.").id)
    assert [change.path for change in memory.review().captured] == [direct.path]
    memory.review_done()
    assert memory.review().captured == []


def test_strict_review_takes_only_a_persons_yes(memory, shop, lesson):
    old = memory.remember("Old.")
    memory.config_set("review", "strict")
    waiting = memory.capture(**lesson)
    assert waiting.status == memory.remember("New.").status == "candidate"
    attempts = (
        lambda: memory.review_accept(waiting.id),
        lambda: memory.retire(old.path, base=old.revision, reason="r"),
        lambda: memory.save("global/a.md", base="new", content="x", reason="r"),
        lambda: memory.config_set("review", "ask"),
    )
    for attempt in attempts:
        with pytest.raises(VaultError, match="strict"):
            attempt()
    person = Caller("cli", "manual", AT_A_TERMINAL)
    assert dispatch("review accept", {"ids": waiting.id}, Scope(), person).status == "active"


@pytest.mark.parametrize(
    "settings", ["review: stirct", "review: [", "review: strict\nreview: ask", "review:strict"]
)
def test_settings_in_doubt_stop_changes_to_guidance(memory, by_hand, settings):
    by_hand("vault.yaml", f"format: 1\n{settings}\n")
    with pytest.raises(VaultError, match=r"vault\.yaml"):
        memory.remember("A fact.")


def test_a_candidate_is_shown_beside_an_entry_that_it_resembles(memory):
    close = memory.remember("The staging database is restored from a snapshot.").path
    memory.remember("Migrations are never edited once merged.")
    alike = memory.propose(text="Ask in the channel before you query the staging database snapshot.")
    unlike = memory.propose(text="Logos are never stretched in the slides or on printed posters.")
    assert [entry.path for entry in memory.inbox(alike.id).candidates[0].related] == [close]
    assert memory.inbox(unlike.id).candidates[0].related == []


def test_merge_drops_neither_words_nor_an_expiry(memory):
    old = memory.remember("Staging listens on port 8080")
    memory.review_merge(memory.propose(text="Staging listens on port 80").id, target=old.path)
    assert memory.read(old.path).files[0].text.endswith("port 8080\n\nStaging listens on port 80\n")
    with pytest.raises(VaultError, match="different times"):
        memory.review_merge(memory.propose(text="A freeze.", valid_until="2999-01-01").id, target=old.path)


def test_only_a_real_commit_is_marked_as_seen(memory):
    first, second = memory.remember("One fact."), memory.remember("Another thing.")
    with pytest.raises(VaultError, match="no commit"):
        memory.review_done(commit="nonsense")
    memory.review_done(commit=first.commit[:8])
    assert [change.path for change in memory.review().captured] == [second.path]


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


def test_each_outcome_of_a_batch_is_told_as_it_is(cli, memory):
    old = memory.remember("An old fact.", valid_until="2020-01-01")
    ids = [memory.curate().candidates[0].id, memory.propose(text="A new fact.").id]
    said = cli("review", "accept", *ids).out
    assert (f"Removed {old.path}" in said, "Saved projects/shop/a-new-fact.md" in said) == (True, True)


def test_one_guidance_waits_once_for_each_situation(memory):
    def status(premise):
        return memory.propose(premise=premise, guidance="Run the migrations first.", why="It broke.").status

    premises = [
        "When deploying to staging.",
        "When deploying to production.",
        "When we deploy to production.",
    ]
    assert list(map(status, premises)) == ["candidate", "candidate", "duplicate"]


def test_strict_lets_no_secret_in_and_does_not_say_that_a_rejected_text_waits(cli, memory):
    memory.review_reject(memory.propose(text="Never use tabs.").id)
    memory.config_set("review", "strict")
    said = cli("remember", "Never use tabs.").out
    assert ("Not saved" in said, "own terminal" in said, "waits" in said) == (True, True, False)
    refused = cli("remember", "AKIAIOSFODNN7QWERTYU", "--allow-secret", "--json").json
    assert (refused["error"]["code"], memory.inbox().candidates) == ("needs_person", [])


def test_a_candidate_whose_entry_has_moved_says_so_and_can_still_be_used(memory):
    active = memory.remember("Brief.", key="style", confidentiality="internal")
    waiting = memory.propose(text="Long.", key="style", confidentiality="personal")
    memory.move("style", base=active.revision, global_=True)
    with pytest.raises(StaleError, match="was moved or retired"):
        memory.review_accept(waiting.id)
    assert re.search(
        "is global.*was internal", str(memory.review_supersede(waiting.id, target="style").warnings)
    )


def test_a_candidate_that_is_edited_to_be_restricted_is_sealed(memory, vault):
    waiting = memory.propose(text="The zebra earns most.")
    edited = memory.review_edit(waiting.id, content="---\nconfidentiality: restricted\n---\nA zebra.\n")
    assert "history still holds" in edited.warnings[-1]
    assert [file for file in vault.rglob("*.md") if "zebra" in file.read_text() + file.name] == []
    assert "A zebra." in memory.restricted_read(memory.review_accept(edited.id).path).files[0].text


def test_an_undo_that_comes_too_late_names_what_works(memory):
    accepted = memory.review_accept(memory.propose(text="An idea.").id)
    memory.move(accepted.path, base=accepted.revision, global_=True)
    with pytest.raises(StaleError, match=r"later change.*memory rollback"):
        memory.review_undo(accepted.commit)


def test_saving_what_has_expired_says_that_it_is_not_recalled(memory):
    waiting = memory.propose(text="An idea.", valid_until="2020-01-01")
    for written in (memory.review_accept(waiting.id), memory.remember("A fact.", valid_until="2020-01-01")):
        assert "not recalled" in written.warnings[0]
