import pytest

from vault_tools.vault.format import documents

CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n"


@pytest.mark.parametrize(
    ("path", "text", "withheld"),
    [
        ("global/a.md", f"Text.\n{CONFLICT}", True),
        ("README.md", CONFLICT.replace("\n", "\r\n"), True),
        ("handoffs/shop/a.md", f"---\n{CONFLICT}---\nText.", True),
        ("global/a.md", f"A conflict looks like this:\n```\n{CONFLICT}```\n", False),
        ("conversations/shop/a.md", f"## user\n\n{CONFLICT}", False),
    ],
)
def test_markers_withhold_a_file_unless_they_are_quoted(path, text, withheld):
    assert documents.parse(path, text.encode()).restricted == withheld
