import pytest

from vault_tools import StaleError, UsageError, VaultError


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
    assert file.text.count(lesson["why"]) == 1
    assert "[js, ci]" in file.text
    assert "internal" in file.text


def test_merge_drops_neither_words_nor_an_expiry(memory):
    old = memory.remember("Staging listens on port 8080")
    memory.review_merge(memory.propose(text="Staging listens on port 80").id, target=old.path)
    assert memory.read(old.path).files[0].text.endswith("port 8080\n\nStaging listens on port 80\n")
    with pytest.raises(VaultError, match="different times"):
        memory.review_merge(memory.propose(text="A freeze.", valid_until="2999-01-01").id, target=old.path)
