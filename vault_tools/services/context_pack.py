"""Chooses what goes into a context pack: what always applies, what bears on the query, then titles."""

import shlex
from collections.abc import Callable

from vault_tools.core.session import Session
from vault_tools.local import bindings
from vault_tools.search.results import IndexedFile
from vault_tools.services import context_text
from vault_tools.services.context_text import PATH_CHARS, ContextPack, Piece
from vault_tools.services.loading import load_visible
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.display import one_line
from vault_tools.vault import layout, preference_override
from vault_tools.vault.visibility import View

# Characters. It stays below the 10,000 at which clients cut a hook's text.
BUDGET = 9_000

# How full the pack may be after the preferences and pinned entries, and after the project's own entries.
# Neither depends on the query, so the pack starts the same in every call and a prompt cache can reuse it.
_PRIORITY_SHARE = 0.8
_PROJECT_SHARE = 0.6
# A vault may hold thousands of entries: stop opening them once more than this many in a row did not fit.
_MAX_MISFITS = 12
# How many entries a query adds at most.
_MAX_RELEVANT = 8
# Imported notes are searched too, but are not guidance, so more hits are fetched than are wanted.
_HITS_FETCHED = 5 * _MAX_RELEVANT
# How many entries are taken from the guidance alone, if imported notes still crowd it out.
_MAX_NEIGHBOURS = _MAX_RELEVANT // 2
# How many existing projects are offered to a folder that has none.
_MAX_LISTED_SLUGS = 30

_TITLES_HEADING = "Also in memory (`memory read PATH`)"
_LAST_LINE = (
    "\nEntries not given in full: {omitted} ({unlisted} of them unlisted). `memory search` finds them."
)


def fill(
    pack: ContextPack,
    session: Session,
    view: View,
    query: list[str],
    add_notes: Callable[[], None] | None = None,
) -> int:
    """Put the guidance that `view` sees into `pack`, and return how many entries are not given in full.

    `add_notes` has its turn after the entries and before the titles.
    """
    filler = _Filler(pack, session, view)
    total = len(filler.files)
    longest_last_line = _LAST_LINE.format(omitted=total, unlisted=total)
    with pack.reserve(len(longest_last_line) + len("\n")):
        filler.add_always_given()
        filler.add_relevant(query)
        if add_notes:
            add_notes()
        unlisted = filler.add_titles()
    omitted = total - len(pack.sources)
    if omitted:
        pack.add_text(_LAST_LINE.format(omitted=omitted, unlisted=unlisted))
    return omitted


def project_instructions(session: Session) -> str:
    """Return the sentences that tell an agent in this folder which flags to pass."""
    assert session.checkout
    flags = f"--pwd {shlex.quote(str(session.checkout.root))} --slug"
    if session.slug:
        return f"This is the project {session.slug}. Pass `{flags} {session.slug}` to `memory`."
    choice = "a new name"
    if known := bindings.slugs(session.vault):
        listed = ", ".join(known[:_MAX_LISTED_SLUGS])
        if len(known) > _MAX_LISTED_SLUGS:
            listed += ", ..."
        choice = f"one of the existing projects if this is it ({listed}), else a new name"
    return f"This folder has no project yet. Pass `{flags} NAME` to `memory`, with {choice}."


class _Filler:
    """Adds the parts of one context pack, and keeps track of the files that are in it whole."""

    def __init__(self, pack: ContextPack, session: Session, view: View) -> None:
        self._pack = pack
        self._session = session
        self._view = view
        self._premises = PremiseTester(session)
        self._complete: set[str] = set()
        self.files = _list_in_force(session, view)

    def add_always_given(self) -> None:
        """Add the preferences, the pinned entries and the project's own, each up to a share of the room."""
        preferences = [file for file in self.files if file.kind == "preference"]
        others = [file for file in self.files if file.kind != "preference"]
        room = self._pack.room
        with self._pack.reserve(int(room * (1 - _PRIORITY_SHARE))):
            self._add_files(preferences, "Preferences")
            self._add_files([file for file in others if file.pinned], "Pinned")
        with self._pack.reserve(int(room * (1 - _PROJECT_SHARE))):
            own = [file for file in others if not _is_global(file) and not file.pinned]
            self._add_files(own, "This project")

    def add_relevant(self, query: list[str]) -> None:
        """Add the best hits for the query among the entries that are not here yet."""
        terms = [term for term in query if term.strip()]
        if not terms:
            return
        index = self._session.index
        in_force = {file.path for file in self.files}
        limit = len(self._complete) + _HITS_FETCHED
        found = index.search(self._view, terms, kinds=layout.GUIDANCE_KINDS, limit=limit)
        hits = [hit for hit in found.hits if hit.path in in_force]
        if found.omitted and len(hits) < _MAX_RELEVANT:
            hits += index.neighbours(self._view, " ".join(terms), _MAX_NEIGHBOURS)
        new_hits = [hit for hit in hits if hit.path in in_force and hit.path not in self._complete]
        for hit in new_hits[:_MAX_RELEVANT]:
            fits = self._pack.add_pieces(self._load_pieces(hit.path, hit.section), "Relevant to the query")
            if fits and hit.section is None:
                self._complete.add(hit.path)

    def add_titles(self) -> int:
        """List the other entries until one does not fit, and return how many stay unlisted."""
        remaining = [file for file in self.files if file.path not in self._complete]
        for listed, file in enumerate(remaining):
            if not self._add_title(file):
                return len(remaining) - listed
        return 0

    def _add_files(self, files: list[IndexedFile], heading: str) -> None:
        misfits = 0
        for file in files:
            if self._pack.add_pieces(self._load_pieces(file.path), heading):
                self._complete.add(file.path)
                misfits = 0
            else:
                misfits += 1
                if misfits > _MAX_MISFITS:
                    return

    def _add_title(self, file: IndexedFile) -> bool:
        """Add a file's title, or a warning if the whole file is stale, and return whether that fits."""
        if file.has_check:
            stale = [piece for piece in self._load_pieces(file.path) if piece.failure is not None]
            if stale and stale[0].section is None:
                return self._pack.add_pieces(stale, _TITLES_HEADING)
        line = f"- {one_line(file.title)} ({one_line(file.path, PATH_CHARS)})"
        return self._pack.add_text(line, _TITLES_HEADING)

    def _load_pieces(self, path: str, section: str | None = None) -> list[Piece]:
        entry = next(load_visible(self._session, self._view, [path]), None)
        if entry is None:
            return []
        return context_text.split_into_pieces(entry, self._premises, section)


def _list_in_force(session: Session, view: View) -> list[IndexedFile]:
    """Return the guidance in view, without overridden preferences, in the order of `_priority`."""
    files = session.index.files(view, layout.GUIDANCE)
    overridden = preference_override.overridden([file.path for file in files if file.kind == "preference"])
    return sorted((file for file in files if file.path not in overridden), key=_priority)


def _priority(file: IndexedFile) -> tuple[bool, bool, bool, float]:
    """Sort pinned entries first, the project's before global ones, loose notes last, and then by age."""
    return (not file.pinned, _is_global(file), file.kind == "note", -(file.created or 0))


def _is_global(file: IndexedFile) -> bool:
    return file.path.startswith("global/")
