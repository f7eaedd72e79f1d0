"""A context pack: what always applies, then what bears on the query, then the titles of the rest."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.operations import packing, reading, scratch
from vault_tools.operations.packing import Pack, Piece, Source
from vault_tools.operations.premises import Premises
from vault_tools.operations.requests import Arg, AsOf, Budget, Request, Texts, texts
from vault_tools.operations.results import NOTICE, Result
from vault_tools.operations.session import Session
from vault_tools.search.results import Card
from vault_tools.vault import layout, limits
from vault_tools.vault.text import one_line
from vault_tools.vault.visibility import View

BUDGET = 9_000
# The standing part's shares do not depend on the query, or it could not be the same in every call.
FIRST_SHARE, STANDING_SHARE = 0.8, 0.6
RELEVANT = 8
# A vault may hold thousands of entries: stop opening them once this many in a row did not fit.
MISFITS = 12

_LEFT_OUT = "\nEntries not given in full: {} ({} of them unlisted). `memory search` finds them."


@dataclass(frozen=True)
class Packed(Result):
    """`sources` are given in full. `omitted` counts the other entries, whether or not `text` names them."""

    text: str
    sources: list[Source]
    omitted: int
    notice: str = NOTICE


@dataclass(frozen=True)
class Context(Request[Packed]):
    query: Annotated[
        Texts, Arg("keywords for the task, or the task itself", "QUERY", limit=limits.QUERY_CHARS)
    ] = ()
    _: KW_ONLY
    budget: Budget = BUDGET
    as_of: AsOf = None
    conversation: Annotated[
        str | None, Arg("add the scratch notes of this conversation", "ID", limit=500)
    ] = None


def context(session: Session, request: Context) -> Packed:
    """A folder that has no project yet gets the global guidance, since agents run this in any folder."""
    is_unbound = session.scope.here and not session.slug
    view = (session.given_view if is_unbound else session.view)(False, request.as_of)
    pack = Pack(request.budget)
    if session.scope.here:
        from vault_tools.operations import hooks

        pack.say(hooks.whereabouts(session))
    query = texts(request.query)

    def add_notes(sparing: int) -> None:
        scratch.give_window(pack, session, request.conversation, sparing)
        scratch.give_week(pack, session, " ".join(query), request.conversation, sparing)

    omitted = fill(pack, session, view, query, add_notes)
    if pack.room < 0:
        session.warn(f"A budget of {request.budget} has room for nothing; {omitted} entries were left out.")
    return Packed(pack.text if pack.room >= 0 else "", pack.sources, omitted)


def fill(
    pack: Pack, session: Session, view: View, query: list[str], add_notes: Callable[[int], None] | None = None
) -> int:
    """Put what `view` sees into `pack`, and return how many entries are not given in full.

    `add_notes` has its turn before the titles, and is told how much room to leave.
    """
    premises, cards = Premises(session), _in_force(session, view)
    complete: set[str] = set()
    last_line = len(_LEFT_OUT.format(len(cards), len(cards))) + 1

    def of(path: str, section: str | None = None) -> list[Piece]:
        return [
            p
            for entry in reading.loaded(session, view, [path])
            for p in packing.pieces(entry, premises, section)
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


def _in_force(session: Session, view: View) -> dict[str, Card]:
    """Pinned entries, then the project's, then global ones; lessons before loose notes, the newest first."""
    cards = session.library.cards(view, layout.GUIDANCE)
    own = {layout.preference_key(card.path) for card in cards if card.kind == "preference" and _is_own(card)}
    cards.sort(key=lambda c: (not c.pinned, not _is_own(c), c.kind == "note", -(c.created or 0)))
    own.discard(None)
    return {c.path: c for c in cards if _is_own(c) or not own or layout.preference_key(c.path) not in own}


def _standing(cards: dict[str, Card]) -> Iterator[tuple[str, float, list[Card]]]:
    others = [card for card in cards.values() if card.kind != "preference"]
    yield "Preferences", FIRST_SHARE, [card for card in cards.values() if card.kind == "preference"]
    yield "Pinned", FIRST_SHARE, [card for card in others if card.pinned]
    yield "This project", STANDING_SHARE, [card for card in others if _is_own(card) and not card.pinned]


def _relevant(
    session: Session, view: View, query: list[str], cards: dict[str, Card], given: set[str]
) -> list[tuple[str, str | None]]:
    if not (terms := [term for term in query if term.strip()]):
        return []
    found = session.library.search(view, terms, kinds=layout.GUIDANCE_KINDS, limit=len(given) + 5 * RELEVANT)
    hits = [hit for hit in found.hits if hit.path in cards]
    if found.omitted and len(hits) < RELEVANT:
        # Imported notes are searched too, and can fill the list, but they are not guidance.
        hits += session.library.neighbours(view, " ".join(terms), RELEVANT // 2)
    return [(hit.path, hit.section) for hit in hits if hit.path in cards and hit.path not in given][:RELEVANT]


def _is_own(card: Card) -> bool:
    return not card.path.startswith("global/")
