import os

import pytest

from vault_tools.search import large_builds, prompts
from vault_tools.search.deadline import Deadline
from vault_tools.search.index import SearchIndex
from vault_tools.vault import layout


def test_edits_renames_and_deletions_show_in_the_next_search(either):
    file = either.put("first", "Use postgres")
    assert either.names("postgres") == ["first"]
    before = file.stat()
    file.write_text("Use memcache")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert either.names("postgres") == []
    assert either.names("memcache") == ["first"]
    file = file.rename(file.with_name("second.md"))
    assert either.names("memcache") == ["second"]
    file.unlink()
    assert either.names("memcache") == []


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_the_index_is_private(hybrid):
    hybrid.put("note", "Use postgres")
    hybrid.search("postgres")
    assert {path.stat().st_mode & 0o077 for path in (hybrid.cache, *hybrid.cache.rglob("*"))} == {0}


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and links")
def test_files_that_are_not_notes_are_skipped(either, tmp_path):
    folder = either.put("good", "Use postgres").parent
    either.fill(empty="", binary=b"postgres\0\1\2\xff" * 9, rule="---\nid: 1\n---\n", marks="?!")
    either.put("hidden", "postgres", folder="projects/shop/.obsidian")
    os.mkfifo(folder / "pipe.md")
    (folder / "loop.md").symlink_to("loop.md")
    (tmp_path / "outside.md").write_text("postgres")
    (folder / "out.md").symlink_to(tmp_path / "outside.md")
    assert either.names("postgres") == either.names("postgres", regex=True) == ["good"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_encodings_and_line_ends_give_the_same_hit(keyword, encoding):
    keyword.put("note", "---\r\ntags: a\r\n---\r\n# 备份\r\n数据库每天凌晨备份\r\n".encode(encoding))
    assert [hit.text for hit in keyword.search("数据库").hits] == ["# 备份\n数据库每天凌晨备份"]


def test_the_index_lists_files_with_their_fields_and_finds_one_by_id_or_fingerprint(keyword):
    keyword.put(
        "a", "---\nid: abc\ntags: x, y\npinned: true\ncheck: file:a\ncreated: 1970-01-02\n---\n# Title\nText"
    )
    keyword.put("b", "---\ntitle: abc\n---\nOther text")
    index = keyword.index
    areas = layout.GUIDANCE
    first, second = index.files(keyword.view, areas)
    assert first.title == "Title"
    assert first.id == "abc"
    assert first.tags == ("x", "y")
    assert first.created == 86_400
    assert first.pinned is True
    assert first.has_check is True
    assert second.pinned is False
    assert second.has_check is False
    assert index.lookup(keyword.view, areas, id="abc") == [first]
    assert index.lookup(keyword.view, areas, fingerprint=second.fingerprints[0]) == [second]
    assert index.lookup(keyword.view, areas, id="ab") == []


def test_a_long_build_reports_progress(hybrid):
    for number in range(300):
        hybrid.put(f"n{number}", "cache")
    reports = []
    index = SearchIndex(hybrid.root, hybrid.cache, hybrid.embedder, lambda *report: reports.append(report))
    index.rebuild(hybrid.view)
    assert {("Indexing projects/shop", 300, 300), ("Embedding", 300, 300)} < set(reports)


def test_a_build_strategy_is_asked_once_and_what_it_leaves_undone_is_built_here(hybrid, monkeypatch):
    monkeypatch.setattr(large_builds, "MOST_BUILT_HERE", 2)
    for folder in ("global", "projects/shop"):
        for number in range(3):
            hybrid.put(f"n{number}", "cache", folder=folder)
    jobs = []
    index = SearchIndex(hybrid.root, hybrid.cache, hybrid.embedder, build_strategy=jobs.append)
    found = index.search(hybrid.view, ["cache"], kinds=["note"], limit=9)
    assert len(found.hits) == 6
    assert found.mode == "hybrid"
    assert [job.embedded_kinds for job in jobs] == [["note"]]


def test_vectors_made_before_a_deadline_are_kept(hybrid, monkeypatch):
    for number in range(40):
        hybrid.put(f"n{number}", f"---\naliases: [alias {number}]\n---\nWalrus number {number}.")
    embedded = []
    embed = hybrid.embedder.embed

    def embed_and_note(texts):
        embedded.extend(text for text in texts if "alias" in text)
        return embed(texts)

    monkeypatch.setattr(hybrid.embedder, "embed", embed_and_note)
    # Each call runs out of time as soon as it has embedded something.
    before = 0
    monkeypatch.setattr(Deadline, "has_passed", property(lambda _: len(embedded) > before))
    totals = []
    for _ in range(6):
        before = len(embedded)
        hybrid.index.guidance_for(hybrid.view, prompts.parse("walrus"), seconds=1)
        totals.append(len(embedded))
    assert totals == [16, 32, 48, 64, 80, 80]
    assert len(set(embedded)) == 80
