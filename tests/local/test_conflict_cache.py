import re

import pytest

from vault_tools.local import stores
from vault_tools.vault.vault import Vault


def test_entries_are_compared_again_only_when_one_has_changed(memory, by_hand, monkeypatch):
    by_hand("projects/shop/a.md", "Always squash commits.\n")
    by_hand("projects/shop/b.md", "Never squash commits.\n")
    [pair] = memory.conflicts().pairs
    with monkeypatch.context() as patch:
        patch.delattr("vault_tools.services.conflict_search.relate")
        assert memory.conflicts().pairs == [pair]
    by_hand("projects/shop/b.md", "Always squash commits.\n")
    assert [pair.relation for pair in memory.conflicts().pairs] == ["duplicate"]
    by_hand("projects/shop/b.md", "---\nvalid_until: 2020-01-01\n---\nNever squash commits.\n")
    assert memory.conflicts().pairs == []
    assert len(memory.conflicts(as_of="2019-01-01").pairs) == 1


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"a": 1}', b"\xff"])
def test_the_kept_comparison_holds_no_text_and_may_be_damaged(memory, by_hand, vault, damage):
    by_hand("projects/shop/squash.md", "Always squash commits.\n")
    by_hand("projects/shop/merge.md", "Never squash commits.\n")
    [pair] = memory.conflicts().pairs
    [file] = stores.CONFLICT_CACHE.path(Vault(vault, "personal")).iterdir()
    assert not re.search("squash|shop", file.name + file.read_text())
    file.write_bytes(damage)
    assert memory.conflicts().pairs == [pair]
