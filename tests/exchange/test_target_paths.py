import os


def test_odd_files_are_named_and_odd_names_are_kept_apart(memory, home, source):
    source({"README.md": "1", "readme.md": "2", "a:b?.md": "3", "CON.md": "4", "open.md": "---\na: b\n\n5"})
    source(
        {"binary.md": b"\0\1\2" * 9, "empty.md": "", "mine.md": "---\nconfidentiality: restricted\n---\nx"}
    )
    os.mkfifo(home / "in/pipe.md")
    (home / "in/loop.md").symlink_to("loop.md")
    (home / "in/out.md").symlink_to(home / "shop/package.json")
    result = memory.import_(home / "in")
    names = ["README.md", "_CON.md", "a-b-.md", "open.md", "readme-2.md"]
    assert sorted(item.path.rpartition("/")[2] for item in result.items) == names
    skipped = sorted(skipped.item[5:-3] for skipped in result.skipped)
    assert skipped == ["binary", "empty", "loop", "mine", "out", "pipe"]
