import sys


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
