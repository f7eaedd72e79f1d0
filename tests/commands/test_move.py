MANY = """# Lessons

## Tabs
- premise: Makefiles
- guidance: Indent with tabs.
- why: make insists.

## Ports
- premise: Local runs
- guidance: Use port 8080.
- why: 80 needs root.
"""


def revision(memory, path):
    return memory.read(path).files[0].revision


def test_a_moved_section_keeps_its_audience(memory, vault, by_hand):
    path = by_hand("projects/shop/many.md", f"---\nconfidentiality: internal\n---\n{MANY}")
    moved = memory.move(path, section="Tabs", base=revision(memory, path), global_=True)
    assert moved.path == "global/tabs.md"
    assert "confidentiality: internal" in (vault / moved.path).read_text()
    assert [hit.path for hit in memory.search("tabs", "8080").hits] in (
        [moved.path, path],
        [path, moved.path],
    )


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
    text = MANY.replace("## Ports", "### Example\nall: build\n\n## Ports")
    path = by_hand("projects/shop/many.md", f"---\npinned: true\n---\n{text}")
    moved = memory.move(path, section="Tabs", base=revision(memory, path), global_=True)
    assert ["all: build" in (vault / name).read_text() for name in (moved.path, path)] == [True, False]
    assert memory.read().files[1].path == moved.path
