"""Chooses what goes into a context pack: what always applies, what bears on the query, then the rest."""

from collections.abc import Callable

from vault_tools.core.session import Session
from vault_tools.search.results import IndexedFile
from vault_tools.services import context_text, pack_contradictions
from vault_tools.services.context_text import PATH_CHARS, ContextPack, Piece
from vault_tools.services.loading import load_by_path
from vault_tools.services.pack_selection import Selection, is_global, is_team
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.display import one_line
from vault_tools.vault import layout
from vault_tools.vault.format.documents import Document
from vault_tools.vault.visibility import View

# Characters. It stays below the 10,000 at which clients cut a hook's text.
BUDGET = 9_000

# How full the pack may be after the preferences and pinned entries, and after the rest of its standing part.
# Neither depends on the query, so the pack starts the same in every call and a prompt cache can reuse it.
_PRIORITY_SHARE = 0.8
_STANDING_SHARE = 0.6
# The part of the room that the team's lessons may take ahead of the person's own global entries.
_TEAM_SHARE = 0.25
# The part that entries in full leave to the titles of those that do not fit.
_TITLES_SHARE = 0.05
# A vault may hold thousands of entries: stop opening them once more than this many in a row did not fit.
_MAX_MISFITS = 12
# How many entries a query adds at most.
_MAX_RELEVANT = 8
# Imported notes are searched too, but are not guidance, so more hits are fetched than are wanted.
_HITS_FETCHED = 5 * _MAX_RELEVANT
# How many entries are taken from the guidance alone, if imported notes still crowd it out.
_MAX_NEIGHBOURS = _MAX_RELEVANT // 2

_TEAM_HEADING = "The team's (where one differs from the person's own entries, the person's win)"
_TRIGGERED_HEADING = "Given in full when a tool call needs them"
_REST_HEADING = "Also in memory (`memory read PATH`)"
_LAST_LINE = (
    "\nEntries not given in full: {omitted} ({unlisted} of them unlisted). `memory search` finds them."
)


def fill(
    pack: ContextPack,
    session: Session,
    view: View,
    query: list[str],
    add_notes: Callable[[], None] | None = None,
    client: str | None = None,
) -> int:
    """Put the guidance that `view` sees into `pack`, and return how many entries are not given in full.

    `add_notes` has its turn after the hits for the query. `client` is the one whose hook asks, if any.
    """
    selection = Selection(session, view, client)
    filler = _Filler(pack, session, view, selection)
    total = len(selection.files)
    longest_last_line = _LAST_LINE.format(omitted=total, unlisted=total)
    with pack.reserve(len(longest_last_line) + len("\n")):
        filler.add_standing_part()
        filler.add_relevant(query)
        if add_notes:
            add_notes()
        filler.add_more_in_full()
        pack_contradictions.mark(pack, session, view)
        filler.add_titles()
    omitted = total - len(pack.sources)
    if omitted:
        pack.add_text(_LAST_LINE.format(omitted=omitted, unlisted=filler.count_unlisted()))
    return omitted


class _Filler:
    """Adds the parts of one context pack, and keeps track of the files that are in it."""

    def __init__(self, pack: ContextPack, session: Session, view: View, selection: Selection) -> None:
        self._pack = pack
        self._session = session
        self._view = view
        self._premises = PremiseTester(session)
        self._complete: set[str] = set()
        self._titled: set[str] = set()
        self._loaded: dict[str, Document] = {}
        self._selection = selection
        self._titles_room = int(pack.room * _TITLES_SHARE)
        self._team_room = int(pack.room * _TEAM_SHARE)
        self._own_by_title = [file for file in selection.by_title if not is_team(file)]

    def add_standing_part(self) -> None:
        """Add the preferences and the pinned entries, and then the others, each up to a share of the room."""
        own = [file for file in self._selection.in_full if not is_team(file)]
        preferences = [file for file in own if file.kind == "preference"]
        others = [file for file in own if file.kind != "preference"]
        room = self._pack.room
        with self._pack.reserve(int(room * (1 - _PRIORITY_SHARE))):
            self._add_files(preferences, "Preferences")
            self._add_files([file for file in others if file.pinned], "Pinned")
        with self._pack.reserve(int(room * (1 - _STANDING_SHARE))):
            self._add_by_rank([file for file in others if not file.pinned])

    def _add_by_rank(self, files: list[IndexedFile]) -> None:
        """Add what was written, the triggered titles and what was imported, until a group is cut short."""
        written = [file for file in files if not file.imported]
        if not self._add_files([file for file in written if not is_global(file)], "This project"):
            return
        with self._pack.reserve(max(0, self._pack.room - self._team_room)):
            self._add_team_files()
        if not self._add_files([file for file in written if is_global(file)], "All projects"):
            return
        if self._add_titles(self._own_by_title, _TRIGGERED_HEADING):
            self._add_files([file for file in files if file.imported], "Imported")

    def _add_team_files(self) -> None:
        """Add the team's lessons. Pinning one puts it first among them, and not before the person's own."""
        self._add_files([file for file in self._list_remaining() if is_team(file)], _TEAM_HEADING)

    def _list_remaining(self) -> list[IndexedFile]:
        """Return the files that are to be given in full, and are not here yet."""
        return [file for file in self._selection.in_full if file.path not in self._complete]

    def add_relevant(self, query: list[str]) -> None:
        """Add the best hits for the query among the entries that are not here yet."""
        terms = [term for term in query if term.strip()]
        if not terms:
            return
        index = self._session.index
        in_force = {file.path for file in self._selection.files}
        limit = len(self._complete) + _HITS_FETCHED
        found = index.search(self._view, terms, kinds=layout.GUIDANCE_KINDS, limit=limit)
        hits = [hit for hit in found.hits if hit.path in in_force]
        if found.omitted and len(hits) < _MAX_RELEVANT:
            hits += [hit for hit, _ in index.neighbours(self._view, " ".join(terms), _MAX_NEIGHBOURS)]
        new_hits = [hit for hit in hits if hit.path in in_force and hit.path not in self._complete]
        for hit in new_hits[:_MAX_RELEVANT]:
            fits = self._pack.add_pieces(self._load_pieces(hit.path, hit.section), "Relevant to the query")
            if fits and hit.section is None:
                self._complete.add(hit.path)

    def add_more_in_full(self) -> None:
        """Give the room that the query and the notes have left to the entries that did not fit before."""
        own = [file for file in self._list_remaining() if not is_team(file)]
        with self._pack.reserve(self._titles_room):
            if self._add_files([file for file in own if not file.imported], _REST_HEADING):
                self._add_titles(self._own_by_title, _TRIGGERED_HEADING)
            self._add_files([file for file in own if file.imported], _REST_HEADING)
            self._add_team_files()

    def add_titles(self) -> None:
        """List the other entries until one does not fit, first those that no trigger will bring."""
        files = [*self._selection.in_full, *self._selection.by_title]
        self._add_titles(sorted(files, key=is_team), _REST_HEADING)

    def count_unlisted(self) -> int:
        """Return how many entries are not even named."""
        return len(self._selection.files) - len(self._complete | self._titled)

    def _add_files(self, files: list[IndexedFile], heading: str) -> bool:
        """Add each file that fits, and return whether all did."""
        misfits = 0
        for file in files:
            if self._pack.add_pieces(self._load_pieces(file.path), heading):
                self._complete.add(file.path)
                misfits = 0
            else:
                misfits += 1
                if misfits > _MAX_MISFITS:
                    break
        return all(file.path in self._complete for file in files)

    def _add_titles(self, files: list[IndexedFile], heading: str) -> bool:
        """List the files that are not here yet until one does not fit, and return whether all did."""
        for file in files:
            if file.path in self._complete or file.path in self._titled:
                continue
            if not self._add_title(file, heading):
                return False
            self._titled.add(file.path)
        return True

    def _add_title(self, file: IndexedFile, heading: str) -> bool:
        """Add a file's title, or a warning if the whole file is stale, and return whether that fits."""
        if file.has_check:
            stale = [piece for piece in self._load_pieces(file.path) if piece.failure is not None]
            if stale and stale[0].section is None:
                return self._pack.add_pieces(stale, heading)
        line = f"- {one_line(file.title)} ({one_line(file.path, PATH_CHARS)})"
        return self._pack.add_text(line, heading)

    def _load_pieces(self, path: str, section: str | None = None) -> list[Piece]:
        if path not in self._loaded:
            self._loaded |= load_by_path(self._session, self._view, [path])
        if path not in self._loaded:
            return []
        return context_text.split_into_pieces(self._loaded[path], self._premises, section)
