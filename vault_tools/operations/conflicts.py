"""Advice on entries that repeat, contradict or refine each other. Nothing here removes anything."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from vault_tools.guards.conflicts import Claim, Relation, relate
from vault_tools.models.embedder import Embedder
from vault_tools.operations import reading
from vault_tools.operations.requests import AllProjects, AsOf, Budget, Request
from vault_tools.operations.results import Conflict, Recalled, capped
from vault_tools.operations.session import Session
from vault_tools.vault import layout, limits, markdown
from vault_tools.vault.documents import Document
from vault_tools.vault.sections import Section

_NEIGHBOURS = 10
_SECTIONS = 20
_CLAIM_CHARS = 2_000
# Longer prose is an account of something, and not a rule.
_RULE_CHARS = 400
# So is a note with examples, links or a table.
_REFERENCE_MATTER = re.compile(r"```|~~~|\[\[|\]\(|<!--|^\s*\|", re.MULTILINE)
_GRAVITY = ("contradicts", "duplicate", "refines")


@dataclass(frozen=True)
class Side:
    path: str
    section: str | None
    revision: str
    text: str


@dataclass(frozen=True)
class Pair:
    """`a` is the newer of the two."""

    relation: Relation
    a: Side
    b: Side


@dataclass(frozen=True)
class Pairs(Recalled):
    pairs: list[Pair]


@dataclass(frozen=True, kw_only=True)
class Conflicts(Request[Pairs]):
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def conflicts(session: Session, request: Conflicts) -> Pairs:
    from vault_tools.guards.pairs import close_pairs

    view = session.view(request.all or not session.slug, request.as_of)
    entries = sorted(
        reading.loaded(session, view, reading.guidance_paths(session, view)), key=lambda e: -(e.created or 0)
    )
    claims = [
        (e, section, claim) for e in entries for section in e.sections if (claim := claim_of(e, section))
    ]
    embedder, pairs = local_embedder(session), {}
    for slug in sorted({layout.slug_of(entry.path) or "" for entry in entries}):
        # Two projects may disagree; only what one reader sees together can conflict.
        seen = [item for item in claims if layout.slug_of(item[0].path) in (None, slug)]
        for first, second in close_pairs([claim.text for _, _, claim in seen], embedder):
            a, b = (
                Side(e.path, s.name, e.revision, claim.text) for e, s, claim in (seen[first], seen[second])
            )
            if (a, b) not in pairs and (relation := relate(seen[first][2], seen[second][2], embedder)):
                pairs[a, b] = Pair(relation, a, b)
    found = sorted(pairs.values(), key=lambda pair: (_GRAVITY.index(pair.relation), pair.a.path, pair.b.path))
    kept = capped(found, lambda pair: 100 + len(pair.a.text) + len(pair.b.text), request.budget)
    return Pairs(kept, omitted=len(found) - len(kept))


def of_entry(
    session: Session, entry: Document, ignoring: Collection[str] = (), by_model: bool = True
) -> list[Conflict]:
    """How `entry` stands to the guidance that would be read together with it."""
    if entry.restricted or not layout.is_guidance(entry.path):
        return []
    view = session.given_view()._replace(slug=layout.slug_of(entry.path) or session.slug)
    key, found = layout.preference_key(entry.path), []
    undecided: list[tuple[Claim, Document, Section, Claim]] = []
    for claim in filter(None, (claim_of(entry, section) for section in entry.sections[:_SECTIONS])):
        near = session.library.neighbours(view, claim.text, _NEIGHBOURS)
        hits = [hit for hit in near if hit.path not in (entry.path, *ignoring)]
        others = {other.path: other for other in reading.loaded(session, view, [hit.path for hit in hits])}
        for hit in hits:
            if hit.path in others and not (key and key == layout.preference_key(hit.path)):
                for section in (s for s in others[hit.path].sections if s.name == hit.section):
                    other = claim_of(others[hit.path], section)
                    if other and (relation := relate(claim, other, local_embedder(session))):
                        found.append(Conflict(hit.path, relation, hit.section))
                    elif other:
                        undecided.append((claim, others[hit.path], section, other))
    if by_model and undecided and session.operation.level == "P":
        from vault_tools.operations import arbitration

        found += arbitration.by_model(session, view, entry, undecided)
    return sorted(dict.fromkeys(found), key=lambda conflict: _GRAVITY.index(conflict.relation))


def of_draft(session: Session, entry: Document) -> list[Conflict]:
    """For an entry that is not written yet. The path that it would like may be that of its twin."""
    apart = entry._replace(path=f"{entry.path.rpartition('/')[0]}/{entry.revision}.md")
    return of_entry(session, apart, by_model=False)


def claim_of(entry: Document, section: Section) -> Claim | None:
    if "guidance" in section.parts:
        premise = section.parts["premise"].value if "premise" in section.parts else ""
        return Claim(section.parts["guidance"].value[:_CLAIM_CHARS], premise[:_CLAIM_CHARS])
    text = entry.text[section.start : section.end].strip()
    text = text.partition("\n")[2].strip() if markdown.heading(text.partition("\n")[0]) else text
    if section.kind == "note" and _REFERENCE_MATTER.search(text):
        return None
    return Claim(text) if 0 < len(text) <= _RULE_CHARS else None


def local_embedder(session: Session) -> Embedder | None:
    """An entry may be internal, so none goes to an endpoint off this machine."""
    return session.embedder if session.embedder and not session.embedder.remote else None
