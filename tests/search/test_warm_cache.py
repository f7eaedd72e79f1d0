"""What is kept loaded answers as a fresh process would, whatever happens to the files."""

import shutil
import sys

import pytest

from vault_tools.core.search_loading import WARM_CACHE
from vault_tools.models.static import StaticEmbedder
from vault_tools.search import large_builds, segment, warm_cache
from vault_tools.vault import scan


@pytest.fixture
def warm_search(memory):
    """Searches with one cache that stays loaded from call to call."""
    loaded = warm_cache.WarmCache()

    def search(*words):
        token = WARM_CACHE.set(loaded)
        try:
            return memory.search(list(words), all=True, limit=50)
        finally:
            WARM_CACHE.reset(token)

    return search


def test_every_kind_of_change_is_seen(warm_search, memory, vault, by_hand, home):
    def save_by_rename():
        by_hand("global/.swap", "Saved by rename, a walrus.")
        (vault / "global/.swap").replace(vault / "global/a-walrus.md")

    def add_outside_the_scopes():
        by_hand("inbox/a.md", "")
        by_hand("loose.md", "An unfiled walrus.")

    def link_and_edit():
        (vault / "global/link.md").symlink_to(vault / "projects/blog/b.md")
        warm_search("walrus")
        by_hand("projects/blog/b.md", "A walrus behind a link.")

    def replace_vault():
        vault.parent.rename(home / "aside")
        by_hand("global/new.md", "A new walrus.")

    def overflow_event_queue():
        for _ in range(9_000):
            (vault / "inbox/a.md").touch()
            (vault / "inbox/b.md").touch()
        by_hand("global/late.md", "A late walrus.")

    changes = [
        lambda: memory.remember("A walrus.", global_=True),
        lambda: by_hand("global/a-walrus.md", "One walrus."),
        lambda: by_hand("global/a-walrus.md", "Two walrus."),
        save_by_rename,
        lambda: by_hand("projects/Shop/deep/er/a.md", "A deep walrus."),
        lambda: by_hand("projects/Shop/deep/er/a.md", "A deeper walrus."),
        lambda: (vault / "projects/Shop/deep").rename(vault / "global/deep"),
        lambda: by_hand("global/deep/er/a.md", "---\nconfidentiality: restricted\n---\nA walrus."),
        add_outside_the_scopes,
        lambda: by_hand("global/.claude/rules.md", "An agent's walrus."),
        lambda: by_hand("global/.claude/rules.md", "Another agent's walrus."),
        overflow_event_queue,
        lambda: (vault / "loose.md").unlink(),
        lambda: by_hand("projects/blog/b.md", "A blog's walrus."),
        link_and_edit,
        lambda: shutil.rmtree(vault / "projects"),
        replace_vault,
    ]
    before = warm_search("walrus")
    for number, change in enumerate(changes):
        change()
        after = warm_search("walrus")
        assert after != before, number
        assert after == memory.search("walrus", all=True, limit=50), number
        before = after


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it scans")
def test_only_a_folder_that_changed_is_scanned(warm_search, memory, by_hand, record_calls):
    memory.remember("A walrus.", global_=True)
    memory.remember("A seal.")
    warm_search("walrus")
    scanned = record_calls(scan, "markdown")
    warm_search("walrus")
    by_hand("projects/shop/b.md", "Another walrus.")
    assert len(warm_search("walrus").hits) == 2
    assert [folder for _, folder in scanned] == ["projects/shop"]


@pytest.fixture
def large_vault(by_hand, monkeypatch):
    """More notes than a process with a warm cache indexes or embeds itself."""
    monkeypatch.setattr(large_builds, "MOST_BUILT_HERE", 100)
    for number in range(300):
        by_hand(f"global/{number}.md", f"Note w{number:03}.")


@pytest.mark.usefixtures("large_vault")
def test_a_large_build_is_left_to_a_child_and_a_new_model_is_used(
    warm_search, model, monkeypatch, record_calls
):
    builds = record_calls(segment, "build")
    found = warm_search("w123")
    assert found.hits[0].path == "global/123.md"
    assert found.mode == "keyword"
    assert [file for _, files, _ in builds for file in files] == []
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    assert warm_search("w123").mode == "hybrid"


@pytest.mark.usefixtures("large_vault")
def test_many_passages_are_embedded_by_a_child(warm_search, memory, model, monkeypatch, record_calls):
    assert warm_search("w123").mode == "keyword"
    batches = record_calls(StaticEmbedder, "embed")
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    found = warm_search("w123")
    assert found.mode == "hybrid"
    assert [text for _, texts in batches for text in texts if "Note" in text] == []
    assert found == memory.search("w123", all=True, limit=50)
