"""Marks the entries of a context pack that contradict each other, so that an agent does not pick one blindly.

Comparing claims is slow beside the rest of a session's start. So the result is kept for each set of entries.
"""

import hashlib
import json
from contextlib import suppress

from vault_tools.core.session import Session
from vault_tools.local import resident_socket, stores
from vault_tools.services.context_text import PATH_CHARS, ContextPack, Piece
from vault_tools.services.loading import load_by_path
from vault_tools.text.display import one_line
from vault_tools.vault import private_files
from vault_tools.vault.visibility import View

_HEADING = "These contradict each other: ask the person which holds"
# How many packs' results are kept. Each project has one for its session start, and each query may make one.
_KEPT_RESULTS = 64

# Each pair is two positions in a list of pieces.
_Pairs = list[list[int]]


def mark(pack: ContextPack, session: Session, view: View) -> None:
    """Add a line for each two entries in the pack that contradict each other."""
    pieces = sorted((piece for piece in pack.pieces if piece.failure is None), key=lambda piece: piece.place)
    if len(pieces) < 2:
        return
    for pair in _recall_or_compare(session, view, pieces):
        places = [one_line(pieces[position].place, PATH_CHARS) for position in pair]
        pack.add_text(f"- {' and '.join(places)}", _HEADING)


def _recall_or_compare(session: Session, view: View, pieces: list[Piece]) -> _Pairs:
    file = stores.PACK_CONTRADICTIONS.path(session.vault)
    revisions = [(piece.place, piece.source.revision) for piece in pieces]
    # Another build may judge by other rules.
    key = hashlib.sha256(resident_socket.BUILD + ascii(revisions).encode()).hexdigest()
    results: dict[str, _Pairs] = {}
    # A missing or damaged file only costs time, and so does a sandbox that forbids writing it.
    with suppress(OSError, ValueError, TypeError):
        results = dict(json.loads(file.read_bytes()))
    if key not in results:
        results[key] = _compare(session, view, pieces)
        newest = dict(list(results.items())[-_KEPT_RESULTS:])
        with suppress(OSError):
            private_files.write_private(file, json.dumps(newest).encode())
    return results[key]


def _compare(session: Session, view: View, pieces: list[Piece]) -> _Pairs:
    """Return the pieces that contradict each other by the rules alone, which need no model."""
    from vault_tools.guards.relations import relate
    from vault_tools.guards.similar_pairs import close_pairs
    from vault_tools.services.conflicts import claim_of

    entries = load_by_path(session, view, [piece.source.path for piece in pieces])
    positions = []
    claims = []
    for position, piece in enumerate(pieces):
        if entry := entries.get(piece.source.path):
            sections = [section for section in entry.sections if piece.section in (None, section.name)]
            for claim in filter(None, (claim_of(entry, section) for section in sections)):
                positions.append(position)
                claims.append(claim)
    pairs = set()
    for one, other in close_pairs([claim.text for claim in claims], embedder=None):
        if positions[one] != positions[other] and relate(claims[one], claims[other], None) == "contradicts":
            pairs.add((positions[one], positions[other]))
    return [list(pair) for pair in sorted(pairs)]
