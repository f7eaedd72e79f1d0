import pytest

from vault_tools.vault import naming


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        ("🚀", "rocket"),
        ("a/b", "a-b"),
        ("CON", "con-entry"),
        ("..", "entry"),
        ("笔记", "笔记"),
        ("C++", "c-plus-plus"),
        ("C#", "c-sharp"),
        ("记" * 500, "记" * 24),
    ],
    ids=range(8),
)
def test_file_names_are_readable_and_portable(title, stem):
    assert naming.stem(title) == stem
