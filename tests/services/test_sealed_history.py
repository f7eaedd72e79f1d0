"""Restricted text stays withheld, wherever its mark stands and whatever the file was once called."""

import pytest

from vault_tools import VaultError

TEXT = "The safe is behind the clock.\nIts code is on the fridge.\n"


@pytest.mark.parametrize(
    "later",
    [
        "---\nconfidentiality: restricted\n---\n",
        "\n---\ntags: home\n---\n---\nConfidentiality: Restricted\n---\n",
        '+++\nconfidentiality = "restricted"\n+++\n',
        "confidentiality: restricted\n---\n",
    ],
)
def test_a_second_block_that_restricts_withholds_the_file(memory, by_hand, later):
    memory.remember("Tea is at four.")
    path = by_hand("global/safe.md", f"---\ntitle: Safe\n---\n{later}{TEXT}")
    assert not memory.search("clock").hits
    assert [held.path for held in memory.commit().held] == [path]
    assert "second front matter block" in memory.doctor().problems[0].message


@pytest.mark.parametrize(
    "start", ["---\nconfidentiality: public\n---\n", "An example:\n\n---\nconfidentiality: restricted\n---\n"]
)
def test_a_block_that_hides_nothing_or_is_quoted_is_text(memory, by_hand, start):
    by_hand("global/safe.md", f"---\ntitle: Safe\n---\n{start}{TEXT}")
    assert memory.search("clock").hits


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"---\nid: k72p9xq4vd\n---\n{TEXT}", "---\nid: k72p9xq4vd\n---\nBehind the clock, as before.\n"),
        (TEXT, f"{TEXT}It sticks.\n"),
    ],
)
def test_sealed_text_is_readable_under_none_of_its_earlier_names(memory, by_hand, vault, old, new):
    other = memory.remember("Tea is at four.")
    memory.retire(other.path, base=other.revision, reason="Old")
    first = by_hand("global/first.md", old)
    memory.commit()
    (vault / first).unlink()
    second = by_hand("projects/shop/second.md", new)
    memory.commit()
    memory.restricted_seal(second)
    for path in (first, second):
        with pytest.raises(VaultError, match="no entry"):
            memory.read(path, at="1")
        with pytest.raises(VaultError, match="no entry"):
            memory.history(path)
    assert [file.path for file in memory.index(retired=True).files] == [other.path]
