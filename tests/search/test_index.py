import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from vault_tools.search import shard
from vault_tools.search.index import SearchIndex
from vault_tools.vault import layout
from vault_tools.vault.format import documents


def test_edits_renames_and_deletions_show_in_the_next_search(either):
    file = either.put("first", "Use postgres")
    assert either.names("postgres") == ["first"]
    before = file.stat()
    file.write_text("Use memcache")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (either.names("postgres"), either.names("memcache")) == ([], ["first"])
    file = file.rename(file.with_name("second.md"))
    assert either.names("memcache") == ["second"]
    file.unlink()
    assert either.names("memcache") == []


def test_an_edit_within_one_tick_of_a_coarse_clock_is_seen(shelf, monkeypatch):
    monkeypatch.setattr(shard, "_stamp", lambda status: status.st_size)
    file = shelf.put("note", "Use postgres")
    os.utime(file, (round(file.stat().st_mtime),) * 2)
    assert shelf.names("postgres") == ["note"]
    file.write_text("Use memcache")
    assert shelf.names("memcache") == ["note"]


def test_only_changed_files_are_parsed_again(hybrid, monkeypatch):
    for number in range(20):
        hybrid.put(f"n{number}", f"cache {number}")
    hybrid.search("cache")
    hybrid.put("n3", "cache, edited")
    parsed, parse = [], documents.parse
    monkeypatch.setattr(documents, "parse", lambda path, data: parsed.append(path) or parse(path, data))
    assert hybrid.search("cache").omitted == 10
    assert len(hybrid.library.files(hybrid.view, layout.GUIDANCE)) == 20
    assert parsed == ["projects/shop/n3.md"]


def test_after_many_changes_the_index_is_small_and_answers_like_a_new_one(hybrid):
    chance, words = random.Random(1), ["cache", "deploy", "token", "queue", "index", "shard"]
    kept = hybrid.library
    for _ in range(120):
        file = hybrid.put(f"n{chance.randrange(40)}", " ".join(chance.choices(words, k=8)))
        if chance.random() < 0.2:
            file.unlink()
        chance.choice([kept, hybrid.library]).search(hybrid.view, ["cache"], kinds=["note"], limit=1)
    grown = hybrid.search("cache", "queue", limit=40)
    assert kept.search(hybrid.view, ["cache", "queue"], kinds=["note"], limit=40) == grown
    assert len(hybrid.index_files()) <= 12
    hybrid.library.rebuild(hybrid.view)
    assert len(hybrid.index_files()) == 2
    assert hybrid.search("cache", "queue", limit=40) == grown


def test_a_folder_larger_than_one_segment_is_searched_whole(shelf, monkeypatch):
    monkeypatch.setattr(shard, "FULL_BYTES", 100)
    for number in range(30):
        shelf.put(f"n{number}", f"cache number {number}")
    assert len(shelf.names("cache", limit=99)) == 30
    assert len(shelf.index_files()) > 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: data.replace(b"index", b"older", 1),
    ],
)
def test_a_damaged_or_outdated_index_rebuilds_itself(hybrid, damage):
    hybrid.fill(one="Use postgres", two="Use redis")
    sound = hybrid.search("postgres")
    for suffix in ("vectors", "everything"):
        for file in hybrid.index_files():
            if suffix == "everything" or file.suffix != shard.SUFFIX:
                file.write_bytes(damage(file.read_bytes()))
        assert hybrid.search("postgres") == sound
        assert len(hybrid.index_files()) == 2


def test_where_the_cache_cannot_be_written_the_answer_comes_from_memory(hybrid):
    hybrid.put("note", "Use postgres")
    hybrid.cache.write_text("a file where the folder should be")
    library = hybrid.library
    for word in ("postgres", "redis"):
        hybrid.put("note", f"Use {word}")
        assert [hit.text for hit in library.search(hybrid.view, [word], kinds=["note"], limit=5).hits] == [
            f"Use {word}"
        ]


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_the_index_is_private(hybrid):
    hybrid.put("note", "Use postgres")
    hybrid.search("postgres")
    assert {path.stat().st_mode & 0o077 for path in (hybrid.cache, *hybrid.cache.rglob("*"))} == {0}


def test_searches_that_race_each_see_their_own_write_once(shelf):
    def write_and_find(worker):
        for turn in range(8):
            shelf.put(f"w{worker}t{turn}", f"shared {'x' * worker}y{'z' * turn}")
            assert shelf.names(f"{'x' * worker}y{'z' * turn}") == [f"w{worker}t{turn}"]

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write_and_find, range(6)))
    names = shelf.names("shared", limit=99)
    assert len(names) == len(set(names)) == 48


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
def test_encodings_and_line_ends_give_the_same_hit(shelf, encoding):
    shelf.put("note", "---\r\ntags: a\r\n---\r\n# 备份\r\n数据库每天凌晨备份\r\n".encode(encoding))
    assert [hit.text for hit in shelf.search("数据库").hits] == ["# 备份\n数据库每天凌晨备份"]


def test_cards_and_lookup_come_from_the_index(shelf):
    shelf.put(
        "a", "---\nid: abc\ntags: x, y\npinned: true\ncheck: file:a\ncreated: 1970-01-02\n---\n# Title\nText"
    )
    shelf.put("b", "---\ntitle: abc\n---\nOther text")
    library, areas = shelf.library, layout.GUIDANCE
    first, second = library.files(shelf.view, areas)
    assert (first.title, first.id, first.tags, first.created) == ("Title", "abc", ("x", "y"), 86_400)
    assert (first.pinned, first.has_check, second.pinned, second.has_check) == (True, True, False, False)
    assert library.lookup(shelf.view, areas, id="abc") == [first]
    assert library.lookup(shelf.view, areas, fingerprint=second.fingerprints[0]) == [second]
    assert library.lookup(shelf.view, areas, id="ab") == []


def test_a_long_build_reports_progress(hybrid):
    for number in range(300):
        hybrid.put(f"n{number}", "cache")
    reports = []
    SearchIndex(hybrid.root, hybrid.cache, hybrid.embedder, lambda *report: reports.append(report)).rebuild(
        hybrid.view
    )
    assert {("Indexing projects/shop", 300, 300), ("Embedding", 300, 300)} < set(reports)


def test_whoosh_is_compiled_in_silence_and_leaves_urllib_usable(tmp_path):
    script = "import vault_tools.search.index, urllib.request; urllib.request.Request"
    command = [sys.executable, "-B", "-X", f"pycache_prefix={tmp_path}", "-W", "default", "-c", script]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stderr == ""
