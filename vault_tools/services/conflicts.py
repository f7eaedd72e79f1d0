"""Finds the entries that a new one repeats, contradicts or refines. Nothing here removes anything."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from vault_tools.core.results import Conflict
from vault_tools.core.session import Session
from vault_tools.guards.relations import Claim, relate
from vault_tools.models.embedder import Embedder
from vault_tools.services.loading import load_by_path
from vault_tools.vault import layout
from vault_tools.vault.format import imported_rules, markdown
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Part, Section
from vault_tools.vault.visibility import View

GRAVEST_FIRST = ("contradicts", "duplicate", "refines")

# These three bound the work that one write causes.
_NEIGHBOURS = 10
_SECTIONS = 20
_CLAIM_CHARS = 2_000
# How many of the closest entries a write hands to its caller to judge.
_RELATED = 3
# Longer prose is an account of something, and not a rule.
_RULE_CHARS = 400
# So is a note with examples, links or a table.
_REFERENCE_MATTER = re.compile(r"```|~~~|\[\[|\]\(|<!--|^\s*\|", re.MULTILINE)


class Comparison(NamedTuple):
    """A claim of a new entry, and a stored claim that is close to it."""

    new: Claim
    old: Claim
    old_entry: Document
    old_section: str | None
    is_on_subject: bool


class Neighbours(NamedTuple):
    """An entry's conflicts, gravest first, and the paths of the undecided entries on its subject."""

    conflicts: list[Conflict]
    related: list[str]


def find_conflicts(
    session: Session, entry: Document, ignoring: Collection[str] = (), asks_model: bool = True
) -> list[Conflict]:
    """Return the conflicts of `entry` with the guidance that would be read with it, gravest first."""
    return judge_neighbours(session, entry, ignoring, asks_model).conflicts


def judge_neighbours(
    session: Session, entry: Document, ignoring: Collection[str] = (), asks_model: bool = True
) -> Neighbours:
    """Compare `entry` with the closest guidance that would be read with it."""
    if entry.restricted or not layout.is_guidance(entry.path):
        return Neighbours(conflicts=[], related=[])
    view = session.lenient_view()._replace(slug=layout.slug_of(entry.path) or session.slug)
    found = []
    undecided = []
    for comparison in _find_comparisons(session, view, entry, ignoring):
        relation = relate(comparison.new, comparison.old, local_embedder(session))
        if relation:
            path = comparison.old_entry.path
            found.append(Conflict(path=path, relation=relation, section=comparison.old_section))
        else:
            undecided.append(comparison)
    if asks_model and undecided and session.command.level == "P":
        from vault_tools.services.conflicts_llm import ask_model

        found += ask_model(session, view, entry, undecided)
    conflicts = sorted(dict.fromkeys(found), key=lambda conflict: GRAVEST_FIRST.index(conflict.relation))
    decided = {conflict.path for conflict in conflicts}
    closest = dict.fromkeys(comparison.old_entry.path for comparison in undecided if comparison.is_on_subject)
    return Neighbours(conflicts, related=[path for path in closest if path not in decided][:_RELATED])


def find_conflicts_before_writing(session: Session, entry: Document) -> list[Conflict]:
    """Return the conflicts of an entry that is not written yet, by the rules alone.

    Its path may be that of a stored duplicate, which must not be skipped as the entry itself.
    """
    folder = entry.path.rpartition("/")[0]
    return find_conflicts(session, entry._replace(path=f"{folder}/{entry.revision}.md"), asks_model=False)


def claim_of(entry: Document, section: Section) -> Claim | None:
    """Return what a section claims, or None if it does not read as a rule."""
    if "guidance" in section.parts:
        return claim_of_lesson(section.parts)
    text = entry.text[section.start : section.end].strip()
    first_line, _, rest = text.partition("\n")
    if markdown.heading(first_line):
        text = rest.strip()
    claim = Claim(text=text)
    if section.kind == "fact" and entry.field("imported_from"):
        rule = imported_rules.parse(text)
        claim = Claim(text=rule.words, context=rule.context, scope=entry.when)
    if not claim.text or len(claim.text) > _RULE_CHARS:
        return None
    if section.kind == "note" and _REFERENCE_MATTER.search(text):
        return None
    return claim


def claim_of_lesson(parts: dict[str, Part]) -> Claim:
    """Return the claim of a lesson's parts, among which is its guidance."""
    premise = parts["premise"].value if "premise" in parts else ""
    return Claim(text=parts["guidance"].value[:_CLAIM_CHARS], premise=premise[:_CLAIM_CHARS])


def local_embedder(session: Session) -> Embedder | None:
    """Return the embedder unless it is off this machine, since an entry may be internal."""
    if session.embedder and not session.embedder.remote:
        return session.embedder
    return None


def _find_comparisons(
    session: Session, view: View, entry: Document, ignoring: Collection[str]
) -> Iterator[Comparison]:
    """Yield each claim of `entry` with each of its nearest stored claims."""
    preference_key = layout.preference_key(entry.path)
    for section in entry.sections[:_SECTIONS]:
        new = claim_of(entry, section)
        if new is None:
            continue
        for comparison in _pair_with_neighbours(session, view, new, {entry.path, *ignoring}):
            # One preference overrides another of the same key, so they do not conflict.
            if not preference_key or preference_key != layout.preference_key(comparison.old_entry.path):
                yield comparison


def _pair_with_neighbours(
    session: Session, view: View, new: Claim, ignoring: Collection[str]
) -> Iterator[Comparison]:
    """Yield a claim with each of the visible claims that are nearest to it, the nearest first."""
    neighbours = session.index.neighbours(view, new.text, _NEIGHBOURS)
    entries = load_by_path(session, view, [hit.path for hit, _ in neighbours if hit.path not in ignoring])
    for hit, is_on_subject in neighbours:
        entry = entries.get(hit.path)
        if entry is None:
            continue
        for section in entry.sections:
            if section.name == hit.section and (old := claim_of(entry, section)):
                yield Comparison(
                    new, old, old_entry=entry, old_section=section.name, is_on_subject=is_on_subject
                )
