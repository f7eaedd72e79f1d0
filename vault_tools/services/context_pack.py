"""A context pack: what always applies, then what bears on the query, then the titles of the rest."""

import shlex
from collections.abc import Callable, Iterator

from vault_tools.core.session import Session
from vault_tools.local import bindings
from vault_tools.search.results import IndexedFile
from vault_tools.services import context_text
from vault_tools.services.context_text import ContextPack, Piece
from vault_tools.services.loading import load_visible
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.display import one_line
from vault_tools.vault import layout
from vault_tools.vault.visibility import View

BUDGET = 9_000
# The standing part's shares do not depend on the query, or it could not be the same in every call.
FIRST_SHARE, STANDING_SHARE = 0.8, 0.6
RELEVANT = 8
# A vault may hold thousands of entries: stop opening them once this many in a row did not fit.
MISFITS = 12

_LEFT_OUT = "\nEntries not given in full: {} ({} of them unlisted). `memory search` finds them."
LISTED_SLUGS = 30


def fill(
    pack: ContextPack,
    session: Session,
    view: View,
    query: list[str],
    add_notes: Callable[[int], None] | None = None,
) -> int:
    """Put what `view` sees into `pack`, and return how many entries are not given in full.

    `add_notes` has its turn before the titles, and is told how much room to leave.
    """
    premises, cards = PremiseTester(session), _in_force(session, view)
    complete: set[str] = set()
    last_line = len(_LEFT_OUT.format(len(cards), len(cards))) + 1

    def of(path: str, section: str | None = None) -> list[Piece]:
        return [
            p
            for entry in load_visible(session, view, [path])
            for p in context_text.pieces(entry, premises, section)
        ]

    room = pack.room - last_line
    for heading, share, chosen in _standing(cards):
        misfits = 0
        for card in chosen:
            if pack.give(of(card.path), heading, last_line + int(room * (1 - share))):
                complete.add(card.path)
                misfits = 0
            elif (misfits := misfits + 1) > MISFITS:
                break
    for path, section in _relevant(session, view, query, cards, complete):
        if pack.give(of(path, section), "Relevant to the query", last_line) and section is None:
            complete.add(path)
    if add_notes:
        add_notes(last_line)
    listed = len(complete)
    for card in (card for card in cards.values() if card.path not in complete):
        stale = [piece for piece in of(card.path) if piece.failure is not None] if card.has_check else []
        heading = "Also in memory (`memory read PATH`)"
        if stale and stale[0].section is None:
            fits = pack.give(stale, heading, last_line)
        else:
            fits = pack.say(f"- {one_line(card.title)} ({one_line(card.path, 500)})", heading, last_line)
        if not fits:
            break
        listed += 1
    if omitted := len(cards) - len(pack.sources):
        pack.say(_LEFT_OUT.format(omitted, len(cards) - listed))
    return omitted


def _in_force(session: Session, view: View) -> dict[str, IndexedFile]:
    """Pinned entries, then the project's, then global ones; lessons before loose notes, the newest first."""
    cards = session.index.files(view, layout.GUIDANCE)
    own = {layout.preference_key(card.path) for card in cards if card.kind == "preference" and _is_own(card)}
    cards.sort(key=lambda c: (not c.pinned, not _is_own(c), c.kind == "note", -(c.created or 0)))
    own.discard(None)
    return {c.path: c for c in cards if _is_own(c) or not own or layout.preference_key(c.path) not in own}


def _standing(cards: dict[str, IndexedFile]) -> Iterator[tuple[str, float, list[IndexedFile]]]:
    others = [card for card in cards.values() if card.kind != "preference"]
    yield "Preferences", FIRST_SHARE, [card for card in cards.values() if card.kind == "preference"]
    yield "Pinned", FIRST_SHARE, [card for card in others if card.pinned]
    yield "This project", STANDING_SHARE, [card for card in others if _is_own(card) and not card.pinned]


def _relevant(
    session: Session, view: View, query: list[str], cards: dict[str, IndexedFile], given: set[str]
) -> list[tuple[str, str | None]]:
    if not (terms := [term for term in query if term.strip()]):
        return []
    found = session.index.search(view, terms, kinds=layout.GUIDANCE_KINDS, limit=len(given) + 5 * RELEVANT)
    hits = [hit for hit in found.hits if hit.path in cards]
    if found.omitted and len(hits) < RELEVANT:
        # Imported notes are searched too, and can fill the list, but they are not guidance.
        hits += session.index.neighbours(view, " ".join(terms), RELEVANT // 2)
    return [(hit.path, hit.section) for hit in hits if hit.path in cards and hit.path not in given][:RELEVANT]


def _is_own(card: IndexedFile) -> bool:
    return not card.path.startswith("global/")


def project_instructions(session: Session) -> str:
    """Which flags an agent in this folder passes."""
    assert session.checkout
    flags = f"--pwd {shlex.quote(str(session.checkout.root))} --slug"
    if session.slug:
        return f"This is the project {session.slug}. Pass `{flags} {session.slug}` to `memory`."
    known = bindings.slugs(session.vault)
    listed = ", ".join(known[:LISTED_SLUGS]) + ", ..." * (len(known) > LISTED_SLUGS)
    choice = f"one of the existing projects if this is it ({listed}), else " * bool(known)
    return f"This folder has no project yet. Pass `{flags} NAME` to `memory`, with {choice}a new name."
