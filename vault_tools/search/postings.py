"""The keyword index: Whoosh's term dictionary and posting lists, read a block at a time into arrays."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from vault_tools.search.whoosh_import import importing_whoosh

with importing_whoosh():
    from whoosh.codec.whoosh3 import W3Codec, W3TermsReader
    from whoosh.fields import KEYWORD
    from whoosh.filedb.filestore import RamStorage
    from whoosh.filedb.structfile import BufferFile
    from whoosh.reading import TermNotFound

Postings = tuple[NDArray[np.int32], NDArray[np.float32]]

# A resident process is asked for the same terms again and again.
KNOWN_BYTES = 2 << 20

_NAME = "text"
_FIELD = KEYWORD()
# Ranking reads whole lists, so small blocks to skip over, and compressing them, would only cost time.
_CODEC = W3Codec(blocklimit=1 << 14, compression=0)
_NOWHERE: Postings = np.zeros(0, np.int32), np.zeros(0, np.float32)


def write(counts: Sequence[Mapping[str, int]]) -> tuple[bytes, bytes]:
    """Whoosh's terms file and postings file for passages with these term counts."""
    inverted: dict[str, list[int]] = {}
    for passage, terms in enumerate(counts):
        for term in terms:
            inverted.setdefault(term, []).append(passage)
    storage = RamStorage()
    segment = _CODEC.new_segment(storage, _NAME)
    writer = _CODEC.field_writer(storage, segment)
    writer.start_field(_NAME, _FIELD)
    for term in sorted(inverted):
        writer.start_term(term.encode())
        for passage in inverted[term]:
            writer.add(passage, counts[passage][term], b"", 1)
        writer.finish_term()
    writer.finish_field()
    writer.close()
    terms_file, postings_file = (segment.make_filename(end) for end in (_CODEC.TERMS_EXT, _CODEC.POSTS_EXT))
    return storage.files[terms_file], storage.files[postings_file]


class Reader:
    def __init__(self, terms: bytes, postings: bytes) -> None:
        self._reader = W3TermsReader(_CODEC, BufferFile(terms), len(terms), BufferFile(postings))
        self._known: dict[str, Postings] = {}
        self._known_bytes = 0

    def find(self, term: str) -> Postings:
        """The passages that hold `term`, and how often each does."""
        if (found := self._known.get(term)) is None:
            if self._known_bytes > KNOWN_BYTES:
                self._known, self._known_bytes = {}, 0
            found = self._known[term] = self._read(term)
            self._known_bytes += 500 + 2 * found[0].nbytes
        return found

    def _read(self, term: str) -> Postings:
        try:
            matcher = self._reader.matcher(_NAME, term.encode(), _FIELD.format)
        except TermNotFound:
            return _NOWHERE
        passages, counts = [], []
        # The matcher's public methods yield one posting a call, which is some thirty times slower.
        while matcher.is_active():
            matcher._read_data()
            gaps, weights, _ = matcher._data
            passages.append(np.array(gaps, np.int32).cumsum(dtype=np.int32))
            counts.append(np.full(len(gaps), weights or 1, np.float32))
            matcher._next_block()
        return np.concatenate(passages), np.concatenate(counts)
