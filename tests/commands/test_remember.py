import pytest

from vault_tools import VaultError


def test_half_a_surrogate_pair_does_not_poison_reads(memory):
    memory.remember("broken \ud83d emoji")
    assert memory.search("broken").hits[0].text.strip() == "broken \ufffd emoji"


@pytest.mark.parametrize(
    "request_", [{"text": "x" * 100_001}, {"text": "a\0b"}, {"text": "x", "valid_until": "03/04/2026"}]
)
def test_impossible_input_is_refused(memory, vault, request_):
    with pytest.raises(VaultError):
        memory.remember(**request_)
    assert not vault.exists()


def test_a_projects_preference_wins_and_keeps_its_history(memory):
    memory.remember("Answer at length.", key="output:style", global_=True)
    first = memory.remember("Answer in verse.", key="output:style")
    second = memory.remember("Answer briefly.", key="Output:Style")
    assert (second.path, second.id) == ("projects/shop/preferences/output/style.md", first.id)
    assert (
        [file.path for file in memory.read().files]
        == [hit.path for hit in memory.search("answer").hits]
        == [second.path]
    )
    assert "verse" in memory.read("output:style", at=1).files[0].text
