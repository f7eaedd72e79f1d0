"""What is kept loaded answers as a fresh process would, whatever happens to the files."""

import shutil
import sys

import pytest

from vault_tools.core.search_loading import WARM_CACHE
from vault_tools.models.static import StaticEmbedder
from vault_tools.search import large_builds, segment, warm_cache
from vault_tools.vault import scan


@pytest.fixture
def kept(memory):
    loaded = warm_cache.WarmCache()

    def search(*words):
        token = WARM_CACHE.set(loaded)
        try:
            return memory.search(list(words), all=True, limit=50)
        finally:
            WARM_CACHE.reset(token)

    return search


def test_every_kind_of_change_is_seen(kept, memory, vault, by_hand, home):
    def link_and_edit():
        (vault / "global/link.md").symlink_to(vault / "projects/blog/b.md")
        kept("walrus")
        by_hand("projects/blog/b.md", "A walrus behind a link.")

    def swap():
        vault.parent.rename(home / "aside")
        by_hand("global/new.md", "A new walrus.")

    def flood():
        for _ in range(9_000):
            (vault / "inbox/a.md").touch()
            (vault / "inbox/b.md").touch()
        by_hand("global/late.md", "A late walrus.")

    changes = [
        lambda: memory.remember("A walrus.", global_=True),
        lambda: by_hand("global/a-walrus.md", "One walrus."),
        lambda: by_hand("global/a-walrus.md", "Two walrus."),
        lambda: (
            by_hand("global/.swap", "Saved by rename, a walrus.")
            and (vault / "global/.swap").replace(vault / "global/a-walrus.md")
        ),
        lambda: by_hand("projects/Shop/deep/er/a.md", "A deep walrus."),
        lambda: by_hand("projects/Shop/deep/er/a.md", "A deeper walrus."),
        lambda: (vault / "projects/Shop/deep").rename(vault / "global/deep"),
        lambda: by_hand("global/deep/er/a.md", "---\nconfidentiality: restricted\n---\nA walrus."),
        lambda: by_hand("inbox/a.md", "") and by_hand("loose.md", "An unfiled walrus."),
        lambda: by_hand("global/.claude/rules.md", "An agent's walrus."),
        lambda: by_hand("global/.claude/rules.md", "Another agent's walrus."),
        flood,
        lambda: (vault / "loose.md").unlink(),
        lambda: by_hand("projects/blog/b.md", "A blog's walrus."),
        link_and_edit,
        lambda: shutil.rmtree(vault / "projects"),
        swap,
    ]
    before = kept("walrus")
    for number, change in enumerate(changes):
        change()
        after = kept("walrus")
        assert before != after == memory.search("walrus", all=True, limit=50), number
        before = after


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it scans")
def test_only_a_folder_that_changed_is_scanned(kept, memory, by_hand, monkeypatch):
    memory.remember("A walrus.", global_=True)
    memory.remember("A seal.")
    kept("walrus")
    scanned, markdown = [], scan.markdown
    monkeypatch.setattr(
        scan, "markdown", lambda root, folder: scanned.append(folder) or markdown(root, folder)
    )
    kept("walrus")
    by_hand("projects/shop/b.md", "Another walrus.")
    assert (len(kept("walrus").hits), scanned) == (2, ["projects/shop"])


def test_a_large_build_is_left_to_a_child_and_a_new_model_is_taken_up(kept, by_hand, model, monkeypatch):
    monkeypatch.setattr(large_builds, "MOST_BUILT_HERE", 100)
    for number in range(300):
        by_hand(f"global/{number}.md", f"Note w{number:03}.")
    built, build = [], segment.build
    monkeypatch.setattr(
        segment, "build", lambda path, files, root: built.extend(files) or build(path, files, root)
    )
    found = kept("w123")
    assert (found.hits[0].path, found.mode, built) == ("global/123.md", "keyword", [])
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    assert kept("w123").mode == "hybrid"


def test_many_passages_are_embedded_by_a_child(kept, memory, by_hand, model, monkeypatch):
    monkeypatch.setattr(large_builds, "MOST_BUILT_HERE", 100)
    for number in range(300):
        by_hand(f"global/{number}.md", f"Note w{number:03}.")
    assert kept("w123").mode == "keyword"
    embedded = []
    embed = StaticEmbedder.embed
    monkeypatch.setattr(
        StaticEmbedder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts)
    )
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    found = kept("w123")
    assert found.mode == "hybrid"
    assert [text for text in embedded if "Note" in text] == []
    assert found == memory.search("w123", all=True, limit=50)
