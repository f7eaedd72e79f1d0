import time

import numpy as np

from vault_tools.search.index import SearchIndex
from vault_tools.vault.visibility import View


def test_a_reranker_reorders_hits_but_not_across_keyword_counts(vault, tmp_path, by_hand):
    class PrefersLong:
        def score(self, query, texts):
            return np.array([10.0 if len(text) > 30 else -10.0 for text in texts])

    by_hand("global/a.md", "redis cache")
    by_hand("global/b.md", "redis")
    by_hand("global/c.md", "redis, in a note of many more words")

    def order(reranker):
        index, view = SearchIndex(vault, tmp_path / "index", None), View(None, False, time.time())
        found = index.search(view, ["redis", "cache"], kinds=["note"], limit=2, reranker=reranker)
        return [hit.path[7] for hit in found.hits], found.omitted

    assert order(None) == (["a", "b"], 1)
    assert order(PrefersLong()) == (["a", "c"], 1)
