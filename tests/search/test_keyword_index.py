import random

from vault_tools.search import keyword_index


def test_a_long_list_of_postings_is_stored_small_and_read_back_whole():
    # More than one block holds.
    counts = random.Random(0).choices([1, 2, 3], k=20_000)
    terms, postings = keyword_index.write([{"cache": count} for count in counts])
    found = keyword_index.Reader(terms, postings).find("cache")
    assert found.passages.tolist() == list(range(len(counts)))
    assert found.counts.tolist() == counts
    assert len(postings) < 2 * len(counts)
