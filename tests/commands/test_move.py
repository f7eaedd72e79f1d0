from tests.entries import TWO_LESSONS, revision


def test_a_moved_section_keeps_its_confidentiality(memory, vault, by_hand):
    path = by_hand("projects/shop/many.md", f"---\nconfidentiality: internal\n---\n{TWO_LESSONS}")
    moved = memory.move(path, section="Tabs", base=revision(memory, path), global_=True)
    assert moved.path == "global/tabs.md"
    assert "confidentiality: internal" in (vault / moved.path).read_text()
    assert sorted(hit.path for hit in memory.search("tabs", "8080").hits) == [moved.path, path]


def test_move_is_one_commit_and_history_follows(memory, vault, git, lesson):
    written = memory.capture(**lesson)
    moved = memory.move(written.path, base=written.revision, to="blog")
    assert git(vault, "show", "--name-status", "--format=").split() == ["R100", written.path, moved.path]
    assert [version.path for version in memory.history(moved.path, all=True).versions] == [
        written.path,
        moved.path,
    ]
    assert memory.search("pnpm").hits == memory.index(retired=True).files == []


def test_a_lessons_example_moves_with_it(memory, vault, by_hand):
    text = TWO_LESSONS.replace("## Ports", "### Example\nall: build\n\n## Ports")
    path = by_hand("projects/shop/many.md", f"---\npinned: true\n---\n{text}")
    moved = memory.move(path, section="Tabs", base=revision(memory, path), global_=True)
    assert "all: build" in (vault / moved.path).read_text()
    assert "all: build" not in (vault / path).read_text()
    assert memory.read().files[1].path == moved.path
