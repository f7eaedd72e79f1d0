"""Runs a search, and tests the premises of its hits."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.hit_results import Hit, Hits
from vault_tools.core.requests import AllProjects, Arg, AsOf, Budget, Limit, Request, Texts, texts
from vault_tools.core.results import capped
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import machine_settings
from vault_tools.models.embedder import Reranker
from vault_tools.models.store import ModelStore
from vault_tools.search import results
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.phrases import phrase
from vault_tools.vault import app_dirs, layout, limits


@dataclass(frozen=True)
class Query(Request[Hits]):
    """The arguments that `search` and `log search` share."""

    query: Annotated[
        Texts, Arg("keywords, any of which may match, or one question", "QUERY", limit=limits.QUERY_CHARS)
    ]
    _: KW_ONLY
    regex: Annotated[bool, Arg("take each argument as a regular expression")] = False
    limit: Limit = 5
    all: AllProjects = False
    as_of: AsOf = None
    explain: Annotated[bool, Arg("say why each hit ranks where it does")] = False
    budget: Budget = limits.OUTPUT_CHARS


def find_hits(
    session: Session, request: Query, kinds: list[str], compared_kinds: Collection[str] = ()
) -> Hits:
    """Return the best entries of these kinds that fit the request's budget.

    A note says if one of the `compared_kinds` has a better one.
    """
    view = session.view(request.all, request.as_of)
    terms = [term for term in texts(request.query) if term.strip()]
    found = session.index.search(
        view,
        terms,
        kinds=kinds,
        limit=request.limit,
        regex=request.regex,
        explain=request.explain,
        reranker=None if request.regex else _load_reranker(session),
        compared_kinds=compared_kinds,
    )
    if found.better_kind:
        session.warn(
            phrase(
                "A {kind} matches these words better. To see it, add {--kind} {kind}.", kind=found.better_kind
            )
        )
    if found.mode == "keyword" and session.model_name is None:
        session.warn("Searching by keywords only. `memory model fetch` adds search by meaning.")
    if found.warning:
        session.warn(f"Searching by keywords only. {found.warning}")
    shown = capped(found.hits, lambda hit: len(hit.text), request.budget)
    over_budget = len(found.hits) - len(shown)
    premises = PremiseTester(session)
    hits = [_test_premise(hit, premises) for hit in shown]
    return Hits(hits=hits, mode=found.mode, omitted=found.omitted + over_budget)


def known_kinds(typed: Texts) -> list[str]:
    """Return the kinds that were typed, apart or with commas. Refuse one that does not exist."""
    kinds = [kind.strip().lower() for listed in texts(typed) for kind in listed.split(",")]
    for kind in kinds:
        if kind not in layout.KINDS:
            raise UsageError(f"There is no kind {kind!r}.", f"The kinds are: {', '.join(layout.KINDS)}.")
    return kinds


def _test_premise(hit: results.Hit, premises: PremiseTester) -> Hit:
    """Return the index's hit as a result, with the state of its check."""
    check, check_detail = premises.test(hit.path, hit.check)
    return Hit(
        path=hit.path,
        section=hit.section,
        revision=hit.revision,
        title=hit.title,
        kind=hit.kind,
        score=hit.score,
        text=hit.text,
        check=check,
        check_detail=check_detail,
        explanation=hit.explanation,
    )


def _load_reranker(session: Session) -> Reranker | None:
    """Return this machine's reranker, if it has one. One that fails to load only brings a warning."""
    try:
        return ModelStore(app_dirs.models_folder()).reranker(machine_settings.load().get("reranker"))
    except VaultError as error:
        session.warn(f"Searching without the reranker. {error}")
        return None
