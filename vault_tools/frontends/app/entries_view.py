"""The entries of every kind and project: find them, read them and tidy them."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import ClassVar, NamedTuple

from textual.binding import BindingType

from vault_tools.core.entry_results import Listed
from vault_tools.errors import UsageError
from vault_tools.frontends.app import drawing
from vault_tools.frontends.app.changes import Changes
from vault_tools.frontends.app.commands import EVERYTHING, Commands
from vault_tools.frontends.app.entry_list_view import (
    ENTRY_KEYS,
    EntryListView,
    changeable_revision,
    name_entries,
)
from vault_tools.frontends.app.key_bar import key
from vault_tools.frontends.app.row_list import Row
from vault_tools.frontends.app.view import LIST_KEYS, SETTLE_SECONDS
from vault_tools.vault import layout

_FOUND_BY_SEARCH = "Found in the text"
_MOST_HITS = 30
_RELATIONS = {"contradicts": "It contradicts", "duplicate": "It repeats", "refines": "It overlaps"}


class _Alert(NamedTuple):
    """Something wrong with an entry: a word for its row, and a sentence for its pane."""

    mark: str
    sentence: str


class EntriesView(EntryListView, inherit_bindings=False):
    """Lists the entries by project, or those that were retired."""

    NAME = "entries"
    EMPTY = "No entries. `memory remember` and `memory import` add some."
    BINDINGS: ClassVar[list[BindingType]] = [
        key("p", "pin", "pin"),
        key("m", "move_entries", "move"),
        key("s", "share", "share"),
        *ENTRY_KEYS,
        key("x", "show_retired", "retired/current"),
        *LIST_KEYS,
    ]

    def __init__(self, commands: Commands, changes: Changes) -> None:
        super().__init__(commands, changes)
        self._listed: dict[str, Listed] = {}
        self._rows: list[Row] = []
        self._alerts: defaultdict[str, list[_Alert]] = defaultdict(list)
        self._hits: list[str] = []
        self._shows_retired = False

    # The list

    async def load(self) -> None:
        listing = await self.commands.run(
            "index", self.commands.here, all=True, retired=self._shows_retired, budget=EVERYTHING
        )
        files = sorted(listing.files, key=self._order)
        listed = {file.path: file for file in files}
        if listed != self._listed and not self._shows_retired:
            self.read_after_drawing("alerts", self._load_alerts)
        self._listed = listed
        self._make_rows()

    def _order(self, file: Listed) -> tuple[bool, bool, bool]:
        """Put guidance before evidence, this project before the others, and pinned entries first."""
        is_elsewhere = layout.slug_of(file.path) not in (None, self.commands.slug)
        return (file.kind not in layout.GUIDANCE_KINDS, is_elsewhere, not file.pinned)

    def _make_rows(self) -> None:
        self._rows = [self._to_row(file) for file in self._listed.values()]

    def _to_row(self, file: Listed) -> Row:
        group = _group_of(file.path)
        if self._shows_retired:
            return Row(file.path, file.title, f"retired from {group}", file.revision)
        revision = changeable_revision(file.path, file.revision)
        if alerts := self._alerts.get(file.path):
            return Row(file.path, file.title, group, revision, alerts[0].mark, "bold red")
        return Row(file.path, file.title, group, revision, "pinned" if file.pinned else "")

    def all_rows(self) -> list[Row]:
        return self._rows

    def searched_text(self, row: Row) -> str:
        return f"{super().searched_text(row)} {self._listed[row.key].kind}"

    def matching(self, rows: list[Row]) -> list[Row]:
        """Return the rows that the filter names, and then the search's other hits, best first."""
        named = super().matching(rows)
        if not self._hits:
            return named
        named_paths = {row.key for row in named}
        others = {row.key: row for row in rows if row.key not in named_paths}
        return named + [
            others[path]._replace(group=_FOUND_BY_SEARCH) for path in self._hits if path in others
        ]

    def on_input_changed(self) -> None:
        """Start a search. The view's own handler runs next, and filters the titles at once."""
        self._hits = []
        self.read_in_background("search", partial(self._search, self.filter_text))

    async def _search(self, query: str) -> None:
        if not query or self._shows_retired:
            return
        await asyncio.sleep(SETTLE_SECONDS)
        found = await self.commands.run(
            "search",
            self.commands.here,
            query=query,
            kinds=list(layout.KINDS),
            all=self.is_everywhere,
            limit=_MOST_HITS,
            budget=EVERYTHING,
        )
        self._hits = list(dict.fromkeys(hit.path for hit in found.hits))
        self.show_rows()

    # Stale and conflicting entries

    async def _load_alerts(self) -> None:
        alerts: defaultdict[str, list[_Alert]] = defaultdict(list)
        await self._add_stale(alerts)
        await self._add_conflicts(alerts)
        self._alerts = alerts
        self._make_rows()
        self.show_rows()

    async def _add_stale(self, alerts: defaultdict[str, list[_Alert]]) -> None:
        """Test each project's premises in its own folder, and the global ones in this one."""
        here = self.commands.here
        scopes = [here]
        for project in (await self.commands.run("project list", here)).projects:
            if project.folders and project.slug != here.slug:
                scopes.append(self.commands.everywhere._replace(pwd=project.folders[0], slug=project.slug))
        for scope in scopes:
            # A project's folder may be gone.
            with suppress(UsageError):
                for checked in (await self.commands.run("check", scope, budget=EVERYTHING)).checks:
                    if checked.check == "fails" and (scope is here or layout.slug_of(checked.path)):
                        sentence = f"Stale: its premise fails ({checked.check_detail})."
                        alerts[checked.path].append(_Alert("stale", sentence))

    async def _add_conflicts(self, alerts: defaultdict[str, list[_Alert]]) -> None:
        found = await self.commands.run("conflicts", self.commands.here, all=True, budget=EVERYTHING)
        for pair in found.pairs:
            for side, other in ((pair.a, pair.b), (pair.b, pair.a)):
                alerts[side.path].append(_Alert("conflict", f"{_RELATIONS[pair.relation]} {other.path}"))

    # The pane

    async def load_details(self, row: Row) -> None:
        if not self._shows_retired:
            await super().load_details(row)

    def show_details(self, row: Row) -> None:
        if self._shows_retired:
            advice = "Press v to read its versions, and to bring one back."
            self.show_summary(
                row.key, drawing.plain(f"{row.title}\n{self._listed[row.key].note}\n\n{advice}")
            )
            return
        alerts = [drawing.plain(alert.sentence, "bold red") for alert in self._alerts.get(row.key, [])]
        self.upper.show(row.key, *alerts, *self.draw_entry(row), subject=row.key)
        self.lower.display = False

    # Keys

    def offers(self, action: str) -> bool:
        if action in ("pin", "move_entries", "share", "edit", "retire") and self._shows_retired:
            return False
        if action in ("pin", "move_entries"):
            return bool(self.list.chosen())
        if action == "share":
            # Only this folder's repository is at hand.
            scopes = {self.commands.scope_of(row.key) for row in self.list.chosen()}
            return bool(self.commands.here.pwd) and scopes == {self.commands.here}
        return super().offers(action)

    def action_pin(self) -> None:
        """Pin the chosen entries, or unpin them if all are pinned."""
        rows = self.chosen_as_shown()
        unpinned = [row for row in rows if not self._listed[row.key].pinned]
        if unpinned:
            rows = unpinned
            question = f"Pin {name_entries(rows)}?"
            change = partial(self.change_each, "set", "Pinned", rows, pinned=True)
        else:
            question = f"Unpin {name_entries(rows)}?"
            change = partial(self.change_each, "set", "Unpinned", rows, pinned=False)
        if self.list.chosen() == [self.list.current]:
            change()
        else:
            self.confirm(question, rows, change)

    def action_move_entries(self) -> None:
        rows = self.chosen_as_shown()

        def move(slug: str) -> None:
            if slug:
                self.change_each("move", f"Moved to {slug}", rows, to=slug)

        self.ask(f"Move {name_entries(rows)} to which project?", rows, "its slug, or global", move)

    def action_share(self) -> None:
        rows = self.chosen_as_shown()
        share = partial(self.change_each, "share", f"Moved to {layout.TEAM}, for you to commit", rows)
        self.confirm(f"Move {name_entries(rows)} to the team's folder?", rows, share)

    def action_show_retired(self) -> None:
        self._shows_retired = not self._shows_retired
        self._listed = {}
        self._make_rows()
        self.is_loaded = False
        self.show_rows()
        self.reload()


def _group_of(path: str) -> str:
    """Return an entry's heading: its project, and the folder of anything that is not guidance."""
    if layout.is_team(path):
        return "the team's"
    project = layout.slug_of(path) or "global"
    if layout.is_guidance(path):
        return project
    return f"{project} · {layout.area_of(path)}"
