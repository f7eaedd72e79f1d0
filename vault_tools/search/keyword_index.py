"""The keyword index: Whoosh's term dictionary and posting lists, read a block at a time into arrays."""

from collections.abc import Mapping, Sequence

import numpy as np

from vault_tools.search.postings import Postings
from vault_tools.search.whoosh_import import WhooshImport

with WhooshImport():
    from whoosh.codec.whoosh3 import W3Codec, W3TermsReader
    from whoosh.fields import KEYWORD
    from whoosh.filedb.filestore import RamStorage
    from whoosh.filedb.structfile import BufferFile
    from whoosh.reading import TermNotFound

# A resident process is asked for the same terms again and again, so each reader keeps this much of them.
CACHE_BYTES = 2 << 20
# About what Python spends on a cached term, beside the numbers themselves.
_TERM_OVERHEAD_BYTES = 500

_FIELD_NAME = "text"
_FIELD = KEYWORD()
# Ranking reads whole lists, so small blocks to skip over would only cost time. Postings are held in memory,
# and the quickest level of compression leaves about a quarter of their size.
_CODEC = W3Codec(blocklimit=1 << 14, compression=1)

_NO_POSTINGS = Postings(passages=np.zeros(0, np.int32), counts=np.zeros(0, np.float32))


def write(term_counts: Sequence[Mapping[str, int]]) -> tuple[bytes, bytes]:
    """Return Whoosh's terms file and postings file for passages with these term counts."""
    passages_by_term: dict[str, list[int]] = {}
    for passage, terms in enumerate(term_counts):
        for term in terms:
            passages_by_term.setdefault(term, []).append(passage)

    storage = RamStorage()
    segment = _CODEC.new_segment(storage, _FIELD_NAME)
    writer = _CODEC.field_writer(storage, segment)
    writer.start_field(_FIELD_NAME, _FIELD)
    for term in sorted(passages_by_term):
        writer.start_term(term.encode())
        for passage in passages_by_term[term]:
            # Whoosh also takes a payload and a field length, which are not used here.
            writer.add(passage, term_counts[passage][term], b"", 1)
        writer.finish_term()
    writer.finish_field()
    writer.close()

    terms_file = storage.files[segment.make_filename(_CODEC.TERMS_EXT)]
    postings_file = storage.files[segment.make_filename(_CODEC.POSTS_EXT)]
    return terms_file, postings_file


class Reader:
    """Looks up terms in the two files that `write` returned."""

    def __init__(self, terms: bytes, postings: bytes) -> None:
        self._reader = W3TermsReader(_CODEC, BufferFile(terms), len(terms), BufferFile(postings))
        self._cache: dict[str, Postings] = {}
        self._cache_bytes = 0

    def find(self, term: str) -> Postings:
        """Return the passages that hold `term`, and how often each does."""
        found = self._cache.get(term)
        if found is None:
            if self._cache_bytes > CACHE_BYTES:
                self._cache = {}
                self._cache_bytes = 0
            found = self._read(term)
            self._cache[term] = found
            self._cache_bytes += _TERM_OVERHEAD_BYTES + found.passages.nbytes + found.counts.nbytes
        return found

    def _read(self, term: str) -> Postings:
        try:
            matcher = self._reader.matcher(_FIELD_NAME, term.encode(), _FIELD.format)
        except TermNotFound:
            return _NO_POSTINGS
        passages = []
        counts = []
        # The matcher's public methods yield one posting a call, which is some thirty times slower.
        while matcher.is_active():
            matcher._read_data()
            gaps, weights, _payloads = matcher._data
            passages.append(np.array(gaps, np.int32).cumsum(dtype=np.int32))
            # Whoosh stores no weights if all are 1, and one number if all are equal.
            counts.append(np.full(len(gaps), weights or 1, np.float32))
            matcher._next_block()
        return Postings(passages=np.concatenate(passages), counts=np.concatenate(counts))
