import sys

import pytest

from vault_tools.errors import VaultError


def use_editor(monkeypatch, tmp_path, replacing, by):
    script = tmp_path / "editor.py"
    script.write_text(
        "import pathlib, sys; f = pathlib.Path(sys.argv[1])\n"
        f"f.write_text(f.read_text().replace({replacing!r}, {by!r}))"
    )
    monkeypatch.setenv("VISUAL", f"'{sys.executable}' '{script}'")


def test_edit_saves_what_the_editor_left(memory, lesson, monkeypatch, tmp_path):
    written = memory.capture(**lesson)
    use_editor(monkeypatch, tmp_path, "CI failed", "the build broke")
    memory.edit(written.id)
    assert "the build broke" in memory.read(written.path, at=2).files[0].text


@pytest.mark.parametrize("is_empty_file", [False, True])
def test_a_blank_lesson_that_is_left_as_it_was_shown_is_not_saved(
    memory, by_hand, vault, monkeypatch, tmp_path, is_empty_file
):
    memory.remember("The shop uses pnpm.")
    path = "projects/shop/testing.md"
    if is_empty_file:
        by_hand(path, "")
    use_editor(monkeypatch, tmp_path, "absent words", "")
    with pytest.raises(VaultError, match="left blank"):
        memory.edit(path)
    assert (vault / path).exists() == is_empty_file
    assert not any("Premise" in file.read_text() for file in (vault / "projects").rglob("*.md"))
