import pytest

from vault_tools import VaultError


def test_half_a_surrogate_pair_is_read_back_as_a_replacement_character(memory):
    memory.remember("broken \ud83d emoji")
    assert memory.search("broken").hits[0].text.strip() == "broken \ufffd emoji"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"text": "x" * 100_001}, "the limit is 100,000"),
        ({"text": "a\0b"}, "NUL character"),
        ({"text": "x", "valid_until": "03/04/2026"}, "is ambiguous"),
    ],
)
def test_impossible_input_is_refused(memory, vault, values, cause):
    with pytest.raises(VaultError, match=cause):
        memory.remember(**values)
    assert not vault.exists()


def test_a_projects_preference_wins_and_keeps_its_history(memory):
    memory.remember("Answer at length.", key="output:style", global_=True)
    first = memory.remember("Answer in verse.", key="output:style")
    second = memory.remember("Answer briefly.", key="Output:Style")
    assert second.path == "projects/shop/preferences/output/style.md"
    assert second.id == first.id
    assert [file.path for file in memory.read().files] == [second.path]
    assert [hit.path for hit in memory.search("answer").hits] == [second.path]
    assert "verse" in memory.read("output:style", at=1).files[0].text
