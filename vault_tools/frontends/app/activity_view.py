"""What memory did lately: the weeks' holds, the lessons that helped, the timeline, and the unused lessons."""

from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from vault_tools.commands.activity import ActivityReport, LessonUse
from vault_tools.commands.history import TimelineChange
from vault_tools.frontends.app import chart, drawing
from vault_tools.frontends.app.changes import Changes
from vault_tools.frontends.app.commands import EVERYTHING, Commands
from vault_tools.frontends.app.entry_list_view import ENTRY_KEYS, EntryListView, changeable_revision
from vault_tools.frontends.app.row_list import Row
from vault_tools.frontends.app.view import LIST_KEYS

_MOST_HELPFUL = 10
_TIMELINE_CHANGES = 200


class ActivityView(EntryListView, inherit_bindings=False):
    """Keeps the chart in sight above the row's details. Its lessons can be edited and retired."""

    NAME = "activity"
    EMPTY = "Nothing has happened yet."
    BINDINGS: ClassVar[list[BindingType]] = [*ENTRY_KEYS, *LIST_KEYS]

    def __init__(self, commands: Commands, changes: Changes) -> None:
        super().__init__(commands, changes)
        self._uses: dict[str, LessonUse] = {}
        self._timeline: dict[str, TimelineChange] = {}
        self._rows: list[Row] = []

    async def load(self) -> None:
        here = self.commands.here
        values = {"all": self.is_everywhere, "budget": EVERYTHING}
        report: ActivityReport = await self.commands.run("activity", here, **values)
        history = await self.commands.run("history", here, limit=_TIMELINE_CHANGES, **values)
        self._uses = {use.path: use for use in (*report.used, *report.unused)}
        self._timeline = {change.commit: change for change in reversed(history.changes)}
        self._rows = [
            *(_to_row(use, "Helped most") for use in report.used[:_MOST_HELPFUL]),
            *(_to_row(use, "Never fired or looked up") for use in report.unused),
            *map(_to_timeline_row, self._timeline.values()),
        ]
        self.upper.show("Mistakes held, by week", chart.draw(report.weeks))

    def all_rows(self) -> list[Row]:
        return self._rows

    async def load_details(self, row: Row) -> None:
        if row.key in self._uses:
            await super().load_details(row)

    def show_details(self, row: Row) -> None:
        if use := self._uses.get(row.key):
            summary = drawing.plain(f"{use.summary().capitalize()}.", "yellow")
            self.lower.show(row.key, summary, *self.draw_entry(row), subject=row.key)
            return
        change = self._timeline[row.key]
        paths = drawing.bullets(change.paths, len(change.paths))
        parts = [drawing.plain(change.subject, "bold"), drawing.plain(change.reason), paths]
        if change.count > len(change.paths):
            parts.append(drawing.plain(f"… and {change.count - len(change.paths):,} more", "dim"))
        title = f"{change.time} · {change.source or change.author}"
        self.lower.show(title, *filter(None, parts), subject=row.key)

    def show_summary(self, title: str, text: Text) -> None:
        self.lower.show(title, text, subject=title)

    def action_widen(self) -> None:
        super().action_widen()
        self.reload()


def _to_row(use: LessonUse, group: str) -> Row:
    mark = ""
    if use.heeded:
        mark = f"{use.heeded} heeded"
    elif use.fired:
        mark = f"{use.fired} fired"
    elif use.looked_up:
        mark = "looked up"
    return Row(use.path, use.title, group, changeable_revision(use.path, use.revision), mark, "green")


def _to_timeline_row(change: TimelineChange) -> Row:
    month_and_day = change.time[len("2026-") : len("2026-03-01")]
    return Row(change.commit, change.subject, "Timeline", mark=month_and_day)
