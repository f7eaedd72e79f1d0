from pathlib import Path

import pytest

from vault_tools import WriteError


@pytest.fixture
def unwritable(memory, vault, git):
    memory.remember("A fact.")
    git(vault, "checkout", "-q", "--detach")
    return memory


@pytest.mark.parametrize(
    ("command", "arguments", "kept"),
    [
        ("remember", {"text": "Words.", "tags": "a"}, "## Text\nWords.\n"),
        (
            "save",
            {"path": "global/a.md", "base": "new", "content": "# A\nWords.", "reason": "r"},
            "# A\nWords.",
        ),
        (
            "capture",
            {"premise": "P", "guidance": "G", "why": "W"},
            "## Premise\nP\n\n## Guidance\nG\n\n## Why\nW\n",
        ),
        (
            "log_write",
            {"title": "T", "what": "A", "why": "B", "instead_of": "C"},
            "## Title\nT\n\n## What\nA\n\n## Why\nB\n\n## Instead of\nC\n",
        ),
    ],
)
def test_the_prose_of_a_failed_write_is_kept(unwritable, command, arguments, kept):
    with pytest.raises(WriteError):
        getattr(unwritable, command)(**arguments)
    [file] = unwritable.status().unsaved
    assert Path(file).read_text() == kept


def test_restricted_prose_is_not_kept(unwritable):
    with pytest.raises(WriteError):
        unwritable.remember("Private.", confidentiality="restricted")
    assert unwritable.status().unsaved == []
