"""Runs a search, and tests the premises of its hits."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.entry_results import Hit, Hits
from vault_tools.core.requests import AllProjects, Arg, AsOf, Budget, Limit, Request, Texts, texts
from vault_tools.core.results import capped
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import machine_settings
from vault_tools.models.embedder import Reranker
from vault_tools.models.store import ModelStore
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.vault import app_dirs, layout, limits


@dataclass(frozen=True)
class Query(Request[Hits]):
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


def known_kinds(typed: Texts) -> list[str]:
    kinds = [kind.strip().lower() for listed in texts(typed) for kind in listed.split(",")]
    if unknown := [kind for kind in kinds if kind not in layout.KINDS]:
        raise UsageError(f"There is no kind {unknown[0]!r}.", f"The kinds are: {', '.join(layout.KINDS)}.")
    return kinds


def find_hits(session: Session, request: Query, kinds: list[str]) -> Hits:
    view = session.view(request.all, request.as_of)
    terms = [term for term in texts(request.query) if term.strip()]
    found = session.index.search(
        view,
        terms,
        kinds=kinds,
        limit=request.limit,
        regex=request.regex,
        explain=request.explain,
        reranker=None if request.regex else _reranker(session),
    )
    if found.mode == "keyword" and session.model_name is None:
        session.warn("Searching by keywords only. `memory model fetch` adds search by meaning.")
    if found.warning:
        session.warn(f"Searching by keywords only. {found.warning}")
    premises = PremiseTester(session)
    hits = [
        Hit(
            h.path,
            h.section,
            h.revision,
            h.title,
            h.kind,
            h.score,
            h.text,
            *premises.test(h.path, h.check),
            h.explanation,
        )
        for h in capped(found.hits, lambda hit: len(hit.text), request.budget)
    ]
    return Hits(hits, found.mode, omitted=found.omitted + len(found.hits) - len(hits))


def _reranker(session: Session) -> Reranker | None:
    try:
        return ModelStore(app_dirs.models_folder()).reranker(machine_settings.load().get("reranker"))
    except VaultError as error:
        session.warn(f"Searching without the reranker. {error}")
        return None
