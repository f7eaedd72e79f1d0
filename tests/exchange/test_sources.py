import pytest

from vault_tools import VaultError


def reasons(result):
    return {skipped.item.rpartition("/")[2]: skipped.reason for skipped in result.skipped}


def test_a_cut_off_archive_is_an_error_that_writes_nothing(memory, vault, archive, chat):
    file = archive({"conversations.json": [chat("a", "x")]})
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(VaultError, match=r"export\.zip.*cut off"):
        memory.import_(file)
    assert not vault.exists()


def test_unsafe_members_are_named_and_never_opened(memory, home, archive):
    members = {"../up.md": "x", "/abs.md": "x", "a\\..\\..\\b.md": "x", "bomb.txt": b"0" * 20_000_000}
    result = memory.import_(archive({**members, "good.md": "Fine"}))
    assert [item.path for item in result.items] == ["imports/shop/export/good.md"]
    assert ["climbs" in reason for reason in reasons(result).values()] == [True, True, True, False]
    assert "far more than its size" in reasons(result)["bomb.txt"]
