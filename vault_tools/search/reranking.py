"""Reorders the first few hits with a model that reads the query and a passage together."""

from vault_tools.models.embedder import Reranker
from vault_tools.search.ranking import Ranked

# How many hits the reranker reads.
DEPTH = 20
# A cross-encoder's logits run from about -11 to 11, and scores from 0 to about 3.
WEIGHT = 0.1
LOWEST_LOGIT = -12.0


def rerank(reranker: Reranker, query: str, ranked: list[Ranked], texts: list[str]) -> list[Ranked]:
    """Return `ranked` in a new order. Scores only rise, so the hits beyond `texts` stay behind."""
    bonuses = WEIGHT * (reranker.score(query, texts) - LOWEST_LOGIT).clip(min=0)
    rescored = [
        hit._replace(score=hit.score + bonus, explanation=f"{hit.explanation}; the reranker adds {bonus:.2f}")
        for hit, bonus in zip(ranked, bonuses.tolist(), strict=False)
    ]
    rescored.sort(key=lambda hit: (-hit.matched, -hit.score))
    return rescored + ranked[len(rescored) :]
