import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from vault_tools.search import shard
from vault_tools.vault import layout
from vault_tools.vault.format import documents


def test_an_edit_within_one_tick_of_a_coarse_clock_is_seen(keyword, monkeypatch):
    monkeypatch.setattr(shard, "_stamp", lambda status: status.st_size)
    file = keyword.put("note", "Use postgres")
    os.utime(file, (round(file.stat().st_mtime),) * 2)
    assert keyword.names("postgres") == ["note"]
    file.write_text("Use memcache")
    assert keyword.names("memcache") == ["note"]


def test_only_changed_files_are_parsed_again(hybrid, record_calls):
    for number in range(20):
        hybrid.put(f"n{number}", f"cache {number}")
    hybrid.search("cache")
    hybrid.put("n3", "cache, edited")
    parsed = record_calls(documents, "parse")
    assert hybrid.search("cache").omitted == 10
    assert len(hybrid.index.files(hybrid.view, layout.GUIDANCE)) == 20
    assert [path for path, _ in parsed] == ["projects/shop/n3.md"]


def test_after_many_changes_the_index_is_small_and_answers_like_a_new_one(hybrid):
    generator = random.Random(1)
    words = ["cache", "deploy", "token", "queue", "index", "shard"]
    kept = hybrid.index
    for _ in range(120):
        file = hybrid.put(f"n{generator.randrange(40)}", " ".join(generator.choices(words, k=8)))
        if generator.random() < 0.2:
            file.unlink()
        generator.choice([kept, hybrid.index]).search(hybrid.view, ["cache"], kinds=["note"], limit=1)
    grown = hybrid.search("cache", "queue", limit=40)
    assert kept.search(hybrid.view, ["cache", "queue"], kinds=["note"], limit=40) == grown
    assert len(hybrid.index_files()) <= 12
    hybrid.index.rebuild(hybrid.view)
    assert len(hybrid.index_files()) == 2
    assert hybrid.search("cache", "queue", limit=40) == grown


def test_a_folder_larger_than_one_segment_is_searched_whole(keyword, monkeypatch):
    monkeypatch.setattr(shard, "FULL_BYTES", 100)
    for number in range(30):
        keyword.put(f"n{number}", f"cache number {number}")
    assert len(keyword.names("cache", limit=99)) == 30
    assert len(keyword.index_files()) > 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: data.replace(b"index", b"older", 1),
    ],
    ids=["empty", "cut short", "one bit changed", "older format"],
)
def test_a_damaged_or_outdated_index_rebuilds_itself(hybrid, damage):
    hybrid.fill(one="Use postgres", two="Use redis")
    before = hybrid.search("postgres")

    def assert_rebuilt_after_damage_to(files):
        assert files
        for file in files:
            file.write_bytes(damage(file.read_bytes()))
        assert hybrid.search("postgres") == before
        assert len(hybrid.index_files()) == 2

    vectors = [file for file in hybrid.index_files() if file.suffix != shard.SUFFIX]
    assert_rebuilt_after_damage_to(vectors)
    assert_rebuilt_after_damage_to(hybrid.index_files())


def test_where_the_cache_cannot_be_written_the_answer_comes_from_memory(hybrid):
    hybrid.put("note", "Use postgres")
    hybrid.cache.write_text("a file where the folder should be")
    index = hybrid.index
    for word in ("postgres", "redis"):
        hybrid.put("note", f"Use {word}")
        found = index.search(hybrid.view, [word], kinds=["note"], limit=5)
        assert [hit.text for hit in found.hits] == [f"Use {word}"]


def test_searches_that_race_each_see_their_own_write_once(keyword):
    def write_and_find(worker):
        for turn in range(8):
            name = f"w{worker}t{turn}"
            own_word = f"{'x' * worker}y{'z' * turn}q"
            keyword.put(name, f"shared {own_word}")
            assert keyword.names(own_word) == [name]

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write_and_find, range(6)))
    names = keyword.names("shared", limit=99)
    assert len(names) == len(set(names)) == 48
