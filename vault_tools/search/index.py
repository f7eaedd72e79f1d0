"""The index of one vault, and the questions it answers. Every answer reflects the files as they are now."""

import shutil
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Embedder, Progress, Reranker, silent
from vault_tools.search import excerpts, query, reranking, semantic
from vault_tools.search.corpus import Corpus
from vault_tools.search.ranking import Ranked, Ranking
from vault_tools.search.results import Found, Hit, IndexedFile, Mode
from vault_tools.search.semantic import Meaning
from vault_tools.search.shard import Shard, Slice
from vault_tools.search.vectors import Vectors
from vault_tools.text.decoding import well_formed
from vault_tools.vault import layout, limits, scan
from vault_tools.vault.visibility import View, visible

__all__ = ["Found", "Hit", "IndexedFile", "SearchIndex"]

ALL_AREAS = (*layout.AREAS, layout.UNFILED)
COVERAGE_SAMPLE = 500
NEIGHBOUR_CHARS = 2_000


class SearchIndex:
    def __init__(
        self,
        root: Path,
        cache: Path,
        embedder: Embedder | None,
        progress: Progress = silent,
        shards: dict[str, Shard] | None = None,
    ) -> None:
        """`shards` is where the index of each folder is kept open, for a caller that watches them."""
        self._root, self._cache, self._progress = root, cache, progress
        self._vectors = Vectors(root, embedder, progress) if embedder else None
        self._shards = {} if shards is None else shards

    def files(self, view: View, areas: Collection[str]) -> list[IndexedFile]:
        """One card for each visible file, by path."""
        slices = self._slices(view, areas)
        return sorted(
            segment.card(file) for segment, files in slices for file in np.flatnonzero(files).tolist()
        )

    def lookup(
        self, view: View, areas: Collection[str], *, id: str | None = None, fingerprint: str | None = None
    ) -> list[IndexedFile]:
        """The visible files that have this id, or a section with this fingerprint."""
        cards = {
            segment.card(file)
            for segment, files in self._slices(view, areas)
            for value in filter(None, (id, fingerprint))
            for file in segment.files_naming(value)
            if files[file]
        }
        return sorted(card for card in cards if (id and card.id == id) or fingerprint in card.fingerprints)

    def search(
        self,
        view: View,
        terms: Sequence[str],
        *,
        kinds: Collection[str],
        limit: int,
        regex: bool = False,
        explain: bool = False,
        reranker: Reranker | None = None,
    ) -> Found:
        limits.require_within("The query", sum(map(len, terms)), limits.QUERY_CHARS)
        terms = [well_formed(term) for term in terms]
        corpus = self.corpus(view, kinds)
        if regex:
            from vault_tools.search import regex_search

            return regex_search.search(self._root, corpus, terms, limit, explain)
        asked = query.parse(terms, view.as_of)
        if not corpus.entry_count or not asked.terms:
            return Found([], 0, "hybrid" if self._vectors else "keyword")
        closeness, warning = self._meaning(view, corpus, asked)
        ranking = Ranking(corpus, asked, closeness)
        relevant = ranking.relevant()
        ranked = ranking.best(relevant, max(limit, reranking.DEPTH) if reranker else limit)
        if reranker and len(ranked) > 1:
            places = [corpus.place(hit.passage) for hit in ranked[: reranking.DEPTH]]
            texts = [excerpts.passage_text(self._root, place) for place in places]
            ranked = reranking.rerank(reranker, asked.text, ranked, texts)[:limit]
        omitted = int(relevant.sum()) - len(ranked)
        mode: Mode = "hybrid" if self._vectors and not warning else "keyword"
        return Found(self._hits(corpus, ranked, explain), omitted, mode, warning)

    def corpus(self, view: View, kinds: Collection[str]) -> Corpus:
        """The entries that a search for these kinds ranks."""
        slices = self._slices(view, layout.areas_holding(list(kinds)))
        return Corpus(slices if view.all_projects else _without_overridden(slices), kinds)

    def neighbours(self, view: View, text: str, limit: int, plausible: bool = False) -> list[Hit]:
        """The guidance closest to `text`, which never leaves this machine: it may be confidential."""
        corpus = Corpus(self._slices(view, layout.GUIDANCE), layout.GUIDANCE_KINDS)
        asked = query.of_text(well_formed(text[:NEIGHBOUR_CHARS]))
        if not corpus.entry_count or not asked.terms:
            return []
        is_remote = self._vectors and self._vectors.embedder.remote
        closeness = semantic.absent(corpus) if is_remote else self._meaning(view, corpus, asked)[0]
        ranking = Ranking(corpus, asked, closeness)
        among = ranking.plausible() if plausible else ranking.related()
        return self._hits(corpus, ranking.best(among, limit), explain=False)

    def rebuild(self, view: View) -> None:
        """Delete the whole index, and build what `view` can see of it again."""
        shutil.rmtree(self._cache, ignore_errors=True)
        self._shards.clear()
        corpus = Corpus(self._slices(view, ALL_AREAS), layout.KINDS)
        if self._vectors and corpus.entry_count:
            self._vectors.similarities(corpus, view, self._vectors.embedder.embed(["any query"])[0])

    def coverage(self, view: View) -> float | None:
        """The share of the vault's text that the model can read; None with no model or no text."""
        corpus = Corpus(self._slices(view, ALL_AREAS), layout.KINDS)
        if self._vectors is None or not corpus.entry_count:
            return None
        step = corpus.entry_count // COVERAGE_SAMPLE + 1
        places = map(corpus.place, corpus.first_passage[::step].tolist())
        texts = (excerpts.passage_text(self._root, place) for place in places)
        return self._vectors.embedder.coverage("\n".join(texts))

    def _meaning(self, view: View, corpus: Corpus, asked: query.Query) -> tuple[Meaning, str | None]:
        """A model that fails leaves the keywords to answer, and says why."""
        try:
            if self._vectors:
                return semantic.measure(corpus, asked, self._vectors, view), None
        except VaultError as error:
            return semantic.absent(corpus), str(error)
        return semantic.absent(corpus), None

    def _hits(self, corpus: Corpus, ranked: list[Ranked], explain: bool) -> list[Hit]:
        hits = []
        for passage, _, score, explanation in ranked:
            place = corpus.place(passage)
            if (text := excerpts.current_text(self._root, place)) is not None:
                hits.append(excerpts.hit_at(place, text, round(score, 4), explanation if explain else None))
        return hits

    def _slices(self, view: View, areas: Collection[str]) -> list[Slice]:
        """The current files of these areas that `view` can see."""
        slices = []
        for folder in scan.folders(self._root, view, list(dict.fromkeys(areas))):
            if folder not in self._shards:
                name = f"{folder.partition('/')[0]}-{zlib.crc32(ascii(folder).encode()):08x}"
                self._shards[folder] = Shard(self._root, folder, self._cache / name, self._progress)
            for segment, live in self._shards[folder].refresh():
                shown = [visible(view, f"{folder}/any.md", access) for access in segment.standings]
                slices.append(Slice(segment, live & np.array(shown)[segment.arrays["file_standing"]]))
        return slices


def _without_overridden(slices: list[Slice]) -> list[Slice]:
    """Leave out each global preference whose key the project also sets."""
    preferences = [
        (files, file, segment.paths[file])
        for segment, files in slices
        for file in np.flatnonzero(files & segment.arrays["file_is_preference"]).tolist()
    ]
    own = {layout.preference_key(path) for _, _, path in preferences if layout.slug_of(path)}
    for files, file, path in preferences:
        files[file] = bool(layout.slug_of(path)) or layout.preference_key(path) not in own
    return slices
