"""Advice on entries that repeat, contradict or refine each other. Nothing here removes anything."""

import re
from collections.abc import Collection

from vault_tools.core.results import Conflict
from vault_tools.core.session import Session
from vault_tools.guards.relations import Claim, relate
from vault_tools.models.embedder import Embedder
from vault_tools.services.loading import load_visible
from vault_tools.vault import layout
from vault_tools.vault.format import markdown
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section

_NEIGHBOURS = 10
_SECTIONS = 20
_CLAIM_CHARS = 2_000
# Longer prose is an account of something, and not a rule.
_RULE_CHARS = 400
# So is a note with examples, links or a table.
_REFERENCE_MATTER = re.compile(r"```|~~~|\[\[|\]\(|<!--|^\s*\|", re.MULTILINE)
GRAVITY = ("contradicts", "duplicate", "refines")


def find_conflicts(
    session: Session, entry: Document, ignoring: Collection[str] = (), by_model: bool = True
) -> list[Conflict]:
    """How `entry` stands to the guidance that would be read together with it."""
    if entry.restricted or not layout.is_guidance(entry.path):
        return []
    view = session.lenient_view()._replace(slug=layout.slug_of(entry.path) or session.slug)
    key, found = layout.preference_key(entry.path), []
    undecided: list[tuple[Claim, Document, Section, Claim]] = []
    for claim in filter(None, (claim_of(entry, section) for section in entry.sections[:_SECTIONS])):
        near = session.index.neighbours(view, claim.text, _NEIGHBOURS)
        hits = [hit for hit in near if hit.path not in (entry.path, *ignoring)]
        others = {other.path: other for other in load_visible(session, view, [hit.path for hit in hits])}
        for hit in hits:
            if hit.path in others and not (key and key == layout.preference_key(hit.path)):
                for section in (s for s in others[hit.path].sections if s.name == hit.section):
                    other = claim_of(others[hit.path], section)
                    if other and (relation := relate(claim, other, local_embedder(session))):
                        found.append(Conflict(hit.path, relation, hit.section))
                    elif other:
                        undecided.append((claim, others[hit.path], section, other))
    if by_model and undecided and session.command.level == "P":
        from vault_tools.services import conflicts_llm

        found += conflicts_llm.by_model(session, view, entry, undecided)
    return sorted(dict.fromkeys(found), key=lambda conflict: GRAVITY.index(conflict.relation))


def find_conflicts_before_writing(session: Session, entry: Document) -> list[Conflict]:
    """For an entry that is not written yet. The path that it would like may be that of its twin."""
    apart = entry._replace(path=f"{entry.path.rpartition('/')[0]}/{entry.revision}.md")
    return find_conflicts(session, apart, by_model=False)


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
