import pytest

from vault_tools.vault.format import documents


def counts(result):
    return result.added, result.updated, result.unchanged, len(result.skipped)


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("edit", [lambda text: text + "mine\n", lambda text: "mine\n"])
def test_a_hand_edit_is_never_overwritten(memory, vault, source, edit, is_committed):
    copy = vault / memory.import_(source({"n.md": "one\n"})).items[0].path
    its_id = documents.load(vault, "imports/shop/n.md").id
    assert counts(memory.import_(source({"n.md": "two\n"}))) == (0, 1, 0, 0)
    assert documents.load(vault, "imports/shop/n.md").id == its_id
    copy.write_text(edited := edit(copy.read_text()))
    if is_committed:
        memory.commit()
    assert counts(memory.import_(source({"n.md": "two\n"}))) == (0, 0, 1, 0)
    result = memory.import_(source({"n.md": "three\n"}))
    assert (counts(result), copy.read_text()) == ((0, 0, 0, 1), edited)
    assert "edited by hand" in result.skipped[0].reason


def test_what_was_moved_or_removed_stays_so(memory, home, vault, source):
    source({"a.md": "alpha\n", "b.md": "beta\n"})
    moved, removed = (item.path for item in memory.import_(home / "in").items)
    memory.move(moved, base=memory.read(moved).files[0].revision, to="shop")
    (vault / removed).unlink()
    assert counts(memory.import_(home / "in")) == (0, 0, 1, 1)
    memory.commit()
    assert counts(memory.import_(home / "in")) == (0, 0, 1, 1)
    assert [item.path for item in memory.import_(home / "in", again=True).items] == [removed]


def test_personal_data_is_masked_where_the_vault_asks(memory, source, by_hand, everything):
    by_hand("vault.yaml", "format: 1\nmask: [email]\n")
    memory.import_(source({"n.md": "Write to someone@example.org\n"}))
    assert "write to [masked e-mail address]" in everything()
