import numpy as np


class PrefersLong:
    def score(self, query, texts):
        return np.array([10.0 if len(text) > 30 else -10.0 for text in texts])


def test_a_reranker_reorders_hits_but_not_across_keyword_counts(keyword):
    keyword.fill(both="redis cache", brief="redis", long="redis, in a note of many more words")
    assert keyword.names("redis", "cache", limit=2) == ["both", "brief"]
    assert keyword.names("redis", "cache", limit=2, reranker=PrefersLong()) == ["both", "long"]
    assert keyword.search("redis", "cache", limit=2).omitted == 1
    assert keyword.search("redis", "cache", limit=2, reranker=PrefersLong()).omitted == 1
