import shutil

import pytest

from vault_tools import Memory, NotFoundError, VaultError

MARK = "zanzibar"


def test_no_plain_text_is_left_anywhere(memory, home, traces):
    restricted = {"confidentiality": "restricted", "tags": [MARK]}
    fact = memory.remember(f"The {MARK} deal closes in May.", **restricted)
    memory.remember(f"Say {MARK}.", key=f"{MARK}:style", **restricted)
    memory.log_write(title=MARK, what=MARK, why=MARK, instead_of=MARK, **restricted)
    memory.save(f"global/{MARK}.md", base="new", content=MARK, reason=MARK, **restricted)
    memory.review_accept(memory.propose(text=f"Maybe {MARK}.", **restricted).id)
    memory.restricted_edit(fact.id, base=fact.revision, content=f"The {MARK} deal is off.")
    assert memory.search(MARK, all=True).hits == memory.index().files == []
    assert len(memory.restricted_search(MARK, limit=9).hits) == len(memory.restricted_list().files) == 5
    assert memory.restricted_read(fact.path).files[0].text == f"The {MARK} deal is off."
    assert traces(home, MARK) == []


def test_a_secret_may_be_kept_sealed(memory):
    text = "AKIA" + "J7Q2MX4PLD5RT3WB"
    sealed = memory.remember(text, confidentiality="restricted")
    assert text in memory.restricted_read(sealed.id).files[0].text


def test_sealing_an_uncommitted_file_keeps_it_out_of_history(memory, home, by_hand, traces):
    path = by_hand("projects/shop/deal.md", f"The {MARK} deal.")
    assert len(memory.search(MARK).hits) == 1
    assert not any("history" in warning for warning in memory.restricted_seal(path).warnings)
    assert traces(home, MARK) == []


def test_sealing_a_committed_entry_warns_and_hides_its_past(memory):
    plain = memory.remember(f"The {MARK} deal.")
    sealed = memory.set(plain.path, base=plain.revision, confidentiality="restricted")
    assert "history still holds" in sealed.warnings[-1]
    assert memory.index(retired=True).files == []
    for attempt in (
        lambda: memory.read(plain.path, at=1),
        lambda: memory.history(plain.id),
        lambda: memory.rollback(plain.path, 1),
    ):
        with pytest.raises(NotFoundError):
            attempt()


def test_an_old_version_is_hidden_once_the_latest_is_marked(memory, by_hand):
    path = memory.remember(f"The {MARK} deal.").path
    by_hand(path, "---\nconfidentiality: restricted\n---\nNow private.")
    with pytest.raises(NotFoundError):
        memory.read(path, at=1)
    assert [(file.path, file.note) for file in memory.index(hidden=True).files] == [(path, "restricted")]


def test_a_missing_key_is_an_error_and_never_a_new_key(memory, home, vault, tmp_path):
    written = memory.remember(MARK, confidentiality="restricted")
    memory.restricted_key_export(tmp_path / "key")
    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o600
    shutil.copytree(vault, tmp_path / "clone")
    clone = Memory(tmp_path / "clone", home, "shop")
    for attempt in (
        lambda: clone.restricted_read(written.id),
        lambda: clone.remember("More.", confidentiality="restricted"),
    ):
        with pytest.raises(VaultError) as raised:
            attempt()
        assert raised.value.code == "missing_key"
    assert clone.doctor().exit_code == 1
    clone.restricted_key_import(tmp_path / "key")
    assert MARK in clone.restricted_read(written.id).files[0].text


def test_a_changed_byte_is_noticed(memory, vault):
    written = memory.remember(MARK, confidentiality="restricted")
    lines = (vault / written.path).read_text().split("\n")
    lines[7] = lines[7][::-1]
    (vault / written.path).write_text("\n".join(lines))
    with pytest.raises(VaultError, match="changed after it was sealed"):
        memory.restricted_read(written.path)


def test_a_failed_restricted_write_leaves_no_draft(memory, home, vault, git, traces):
    memory.remember("Start.")
    git(vault, "checkout", "-q", "--detach")
    with pytest.raises(VaultError, match="detached"):
        memory.remember(MARK, confidentiality="restricted")
    assert traces(home, MARK) == []


def test_a_plain_copy_of_a_sealed_entry_is_pointed_out(memory):
    plain = memory.remember(MARK)
    assert any(plain.path in note for note in memory.remember(MARK, confidentiality="restricted").warnings)


def test_a_sealed_handoff_can_be_retired(memory):
    written = memory.handoff_write(content=MARK, confidentiality="restricted")
    memory.retire(written.path, base=written.revision, reason="Picked up.")
    assert memory.restricted_list().files == []


def test_a_sealed_preference_is_read_by_its_key(memory):
    memory.remember("Answer in French.", key="output:language", confidentiality="restricted")
    assert "French" in memory.restricted_read("output:language").files[0].text


@pytest.mark.parametrize("rejected", [False, True])
def test_sealing_leaves_no_copy_among_candidates(memory, vault, rejected):
    written = memory.remember("The zebra earns most.", check="file:gone")
    [retirement] = memory.review().candidates
    if rejected:
        memory.review_reject(retirement.id)
    other = memory.propose(text="An idea.")
    memory.restricted_seal(written.path)
    assert [file for file in vault.rglob("*.md") if "zebra" in file.read_text()] == []
    assert [candidate.id for candidate in memory.inbox().candidates] == [other.id]


def test_a_candidate_does_not_show_an_entry_that_was_restricted_by_hand(memory, by_hand):
    written = memory.remember("The zebra earns most.", check="file:gone")
    [retirement] = memory.review().candidates
    by_hand(written.path, "---\nconfidentiality: restricted\n---\nThe zebra earns most.\n")
    assert memory.inbox().candidates == []
    with pytest.raises(VaultError, match="No candidate"):
        memory.inbox(retirement.id)
