"""The searches that the index of a vault answers. Every answer reflects the files as they are now."""

import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Embedder, Reranker, silent
from vault_tools.search import excerpts, query, reranking, semantic
from vault_tools.search.corpus import Corpus
from vault_tools.search.deadline import Deadline
from vault_tools.search.file_index import FileIndex
from vault_tools.search.large_builds import BuildJob, BuildStrategy, Handover
from vault_tools.search.query import Query
from vault_tools.search.ranking import Ranked, Ranking
from vault_tools.search.results import POINTED_KINDS, Found, Hit, IndexedFile, Mode, Neighbour
from vault_tools.search.semantic import Meaning
from vault_tools.search.shard import Slice
from vault_tools.search.vectors import Vectors
from vault_tools.text.decoding import well_formed
from vault_tools.text.progress import Progress
from vault_tools.vault import layout, limits, preference_override
from vault_tools.vault.visibility import View

if TYPE_CHECKING:
    from vault_tools.search.prompts import Prompt
    from vault_tools.search.watcher import Watcher

ALL_AREAS = (*layout.AREAS, layout.UNFILED)
# `coverage` reads the first passage of at most this many entries.
COVERAGE_SAMPLE = 500
# `neighbours` compares only this much of a text, which is enough to tell its subject.
NEIGHBOUR_CHARS = 2_000
SCORE_DIGITS = 4
# How long a search may spend indexing the kinds that it only compares with.
COMPARING_SECONDS = 0.5


class SearchIndex(FileIndex):
    """An index that also ranks the entries: by their words, and with an `embedder` by their meaning."""

    def __init__(
        self,
        root: Path,
        cache: Path,
        embedder: Embedder | None,
        progress: Progress = silent,
        *,
        watcher: "Watcher | None" = None,
        build_strategy: BuildStrategy | None = None,
    ) -> None:
        super().__init__(root, cache, progress, watcher=watcher, build_strategy=build_strategy)
        self._vectors = Vectors(embedder, progress) if embedder else None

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
        compared_kinds: Collection[str] = (),
    ) -> Found:
        """Return the best entries of these kinds for keywords, one question, or regular expressions.

        Entries of the `compared_kinds` are not returned, but the result says if one of them is better.
        """
        limits.require_within("The query", sum(map(len, terms)), limits.QUERY_CHARS)
        terms = [well_formed(term) for term in terms]
        if regex:
            from vault_tools.search import regex_search

            return regex_search.search(self.corpus(view, kinds), terms, limit, explain)

        handover = self._handover(view, layout.areas_holding(list(kinds)), embedded_kinds=kinds)
        corpus = self.corpus(view, kinds, handover)
        asked = query.parse(terms, view.as_of)
        mode: Mode = "hybrid" if self._vectors else "keyword"
        if not corpus.entry_count or not asked.terms:
            better_kind = self._find_better_kind(view, asked, compared_kinds, [])
            return Found(hits=[], omitted=0, mode=mode, better_kind=better_kind)

        meaning, warning = self._measure_meaning(view, corpus, asked, handover)
        if warning:
            mode = "keyword"
        ranking = Ranking(corpus, asked, meaning)
        relevant = ranking.relevant()
        if reranker:
            ranked = ranking.best(relevant, max(limit, reranking.DEPTH))
            ranked = self._rerank(reranker, corpus, asked, ranked)[:limit]
        else:
            ranked = ranking.best(relevant, limit)
        return Found(
            hits=self._hits(corpus, ranked, explain),
            omitted=int(relevant.sum()) - len(ranked),
            mode=mode,
            warning=warning,
            better_kind=self._find_better_kind(view, asked, compared_kinds, ranked),
        )

    def guidance_for(self, view: View, prompt: "Prompt", seconds: float) -> list[Hit]:
        """Return the guidance that clearly bears on a prompt, which never leaves this machine.

        What cannot be indexed or embedded within `seconds` is left for the next call.
        """
        from vault_tools.search import prompt_relevance

        deadline = Deadline.after(seconds)
        slices = self._slices(view, layout.GUIDANCE, deadline=deadline)
        _hide_overridden_preferences(slices)
        corpus = Corpus(slices, layout.GUIDANCE_KINDS)
        if not corpus.entry_count:
            return []
        meanings = [self._prompt_meaning(view, corpus, asked.text, deadline) for asked in prompt.questions]
        chosen = prompt_relevance.choose(corpus, prompt, meanings, prompt_relevance.LESSON_THRESHOLD)
        hits = []
        for passage, score in chosen.items():
            place = corpus.place(passage)
            if text := excerpts.current_text(place):
                hits.append(excerpts.make_hit(place, text, round(score, SCORE_DIGITS), explanation=None))
        return hits

    def evidence_for(self, view: View, prompt: "Prompt", seconds: float) -> list[IndexedFile]:
        """Return the decisions and chats that clearly bear on a prompt.

        Words alone decide. They do as well here as with vectors, and chats are slow to embed.
        """
        from vault_tools.search import prompt_relevance

        corpus = self._evidence(view, POINTED_KINDS, seconds)
        if not corpus.entry_count:
            return []
        meanings = [semantic.no_meaning(corpus)] * len(prompt.questions)
        chosen = prompt_relevance.choose(corpus, prompt, meanings, prompt_relevance.POINTER_THRESHOLD)
        return [place.segment.file(place.file) for place in map(corpus.place, chosen)]

    def neighbours(self, view: View, text: str, limit: int, plausible: bool = False) -> list[Neighbour]:
        """Return the guidance closest to `text`, which never leaves this machine: it may be confidential.

        With `plausible`, an entry must share a word with it, or be somewhat close in meaning.
        """
        has_local_model = self._vectors is not None and not self._vectors.embedder.remote
        embedded_kinds = layout.GUIDANCE_KINDS if has_local_model else ()
        handover = self._handover(view, layout.GUIDANCE, embedded_kinds)
        corpus = Corpus(self._slices(view, layout.GUIDANCE, handover), layout.GUIDANCE_KINDS)
        asked = query.parse_text(well_formed(text[:NEIGHBOUR_CHARS]))
        if not corpus.entry_count or not asked.terms:
            return []
        if has_local_model:
            meaning, _warning = self._measure_meaning(view, corpus, asked, handover)
        else:
            meaning = semantic.no_meaning(corpus)
        ranking = Ranking(corpus, asked, meaning)
        among = ranking.plausible() if plausible else ranking.related()
        is_on_subject = ranking.on_subject()
        return [
            Neighbour(hit, is_on_subject=bool(is_on_subject[corpus.entry_of[ranked.passage]]))
            for ranked in ranking.best(among, limit)
            for hit in self._hits(corpus, [ranked], explain=False)
        ]

    def corpus(self, view: View, kinds: Collection[str], handover: Handover | None = None) -> Corpus:
        """Return the entries that a search for these kinds ranks."""
        slices = self._slices(view, layout.areas_holding(list(kinds)), handover)
        if not view.all_projects:
            _hide_overridden_preferences(slices)
        return Corpus(slices, kinds)

    def coverage(self, view: View) -> float | None:
        """Return the share of the vault's text that the model can read. None with no model or no text."""
        corpus = Corpus(self._slices(view, ALL_AREAS), layout.KINDS)
        if self._vectors is None or not corpus.entry_count:
            return None
        step = corpus.entry_count // COVERAGE_SAMPLE + 1
        sample = corpus.first_passage[::step].tolist()
        texts = [excerpts.passage_text(corpus.place(passage)) for passage in sample]
        return self._vectors.embedder.coverage("\n".join(texts))

    def build(self, job: BuildJob) -> None:
        """Index and embed what `job` names, where that is not done yet."""
        handover = self._handover(job.view, job.areas, job.embedded_kinds)
        corpus = Corpus(self._slices(job.view, job.areas, handover), job.embedded_kinds)
        if self._vectors and corpus.entry_count:
            self._vectors.embed_missing(corpus, job.view, handover)

    def rebuild(self, view: View) -> None:
        """Delete the whole index, and build what `view` can see of it again."""
        shutil.rmtree(self._cache, ignore_errors=True)
        self._shards.clear()
        self.build(BuildJob(view=view, areas=ALL_AREAS, embedded_kinds=layout.KINDS))

    def _measure_meaning(
        self, view: View, corpus: Corpus, asked: Query, handover: Handover | None
    ) -> tuple[Meaning, str | None]:
        """Return how close the passages are in meaning, and why the model failed if it did."""
        if self._vectors is None:
            return semantic.no_meaning(corpus), None
        try:
            return semantic.measure(corpus, asked, self._vectors, view, handover), None
        except VaultError as error:
            return semantic.no_meaning(corpus), str(error)

    def _prompt_meaning(self, view: View, corpus: Corpus, text: str, deadline: Deadline) -> Meaning:
        """Return how close the passages are to a prompt, if a model on this machine can tell."""
        if self._vectors and not self._vectors.embedder.remote:
            with suppress(VaultError):
                return semantic.measure_prompt(corpus, text, self._vectors, view, deadline)
        return semantic.no_meaning(corpus)

    def _evidence(self, view: View, kinds: Collection[str], seconds: float) -> Corpus:
        """Return the entries of these kinds, as far as they can be indexed within `seconds`."""
        deadline = Deadline.after(seconds)
        return Corpus(self._slices(view, layout.areas_holding(list(kinds)), deadline=deadline), kinds)

    def _find_better_kind(
        self, view: View, asked: Query, kinds: Collection[str], shown: list[Ranked]
    ) -> str | None:
        """Return the kind of the best entry of these kinds, if by its words it beats all that are shown."""
        if not kinds or not asked.terms:
            return None
        corpus = self._evidence(view, kinds, COMPARING_SECONDS)
        if not corpus.entry_count:
            return None
        ranking = Ranking(corpus, asked, semantic.no_meaning(corpus))
        for best in ranking.best(ranking.relevant(), 1):
            if all((best.matched, best.score) > (hit.matched, hit.keyword_score) for hit in shown):
                return layout.KINDS[int(corpus.entry_column("kind")[corpus.entry_of[best.passage]])]
        return None

    def _rerank(self, reranker: Reranker, corpus: Corpus, asked: Query, ranked: list[Ranked]) -> list[Ranked]:
        if len(ranked) <= 1:
            return ranked
        places = [corpus.place(entry.passage) for entry in ranked[: reranking.DEPTH]]
        texts = [excerpts.passage_text(place) for place in places]
        return reranking.rerank(reranker, asked.text, ranked, texts)

    def _hits(self, corpus: Corpus, ranked: list[Ranked], explain: bool) -> list[Hit]:
        """Read the text of each ranked entry. One whose file has changed since the scan is left out."""
        hits = []
        for entry in ranked:
            place = corpus.place(entry.passage)
            text = excerpts.current_text(place)
            if text is not None:
                explanation = entry.explanation if explain else None
                hits.append(excerpts.make_hit(place, text, round(entry.score, SCORE_DIGITS), explanation))
        return hits


def _hide_overridden_preferences(slices: list[Slice]) -> None:
    """Take out of `slices` each global preference whose key the project also sets."""
    places = {}
    for piece in slices:
        for row in np.flatnonzero(piece.files & piece.segment.arrays["file_is_preference"]).tolist():
            places[piece.segment.paths[row]] = (piece, row)
    for path in preference_override.overridden(places):
        piece, row = places[path]
        piece.files[row] = False
