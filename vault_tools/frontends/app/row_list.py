"""A list of rows under headings, with a cursor and a selection. It draws only the lines in sight."""

from collections.abc import Iterable
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from vault_tools.core.blocks import inert_line

_SELECTED = "✓ "
_UNSELECTED = "  "
# The line above it is its heading.
_FIRST_ROW = 1


class Row(NamedTuple):
    """One thing in a list. `key` tells it from the others, and is its path where it has one."""

    key: str
    title: str
    group: str
    # A row with no revision is only to be read, and cannot be selected.
    revision: str = ""
    # A few words at the end of the line.
    mark: str = ""
    mark_style: str = "dim"


class Heading(NamedTuple):
    """The line above a group's rows."""

    key: str
    rows: list[Row]


class RowList(ScrollView, can_focus=False, inherit_bindings=False):
    """The list at the left of every view."""

    class Changed(Message):
        """A click has moved the cursor or changed the selection."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Row | Heading] = []
        self.selected: dict[str, Row] = {}
        self._cursor = 0

    @property
    def current(self) -> Row | Heading | None:
        """The line under the cursor."""
        return self.lines[self._cursor] if self.lines else None

    @property
    def current_group(self) -> str | None:
        """The name of the group that the cursor is in."""
        if isinstance(self.current, Heading):
            return self.current.key
        return self.current.group if self.current else None

    @property
    def rows(self) -> list[Row]:
        """The rows, without their headings."""
        return [line for line in self.lines if isinstance(line, Row)]

    def chosen(self) -> list[Row]:
        """Return what a key acts on: the selection, or else the group or the row under the cursor."""
        return list(self.selected.values()) or self._under_cursor()

    def show(self, rows: Iterable[Row]) -> None:
        """Replace the rows. The cursor stays on its line or, if that is gone, goes to the next row."""
        wanted = [
            line for line in self.lines[self._cursor :] if isinstance(line, Row) or line is self.current
        ]
        groups: dict[str, list[Row]] = {}
        for row in rows:
            groups.setdefault(row.group, []).append(row)
        self.lines = []
        for name, members in groups.items():
            self.lines += [Heading(name, members), *members]
        self.virtual_size = Size(0, len(self.lines))
        positions = {line.key: position for position, line in enumerate(self.lines)}
        survivors = (positions[line.key] for line in wanted if line.key in positions)
        self.move_to(next(survivors, _FIRST_ROW))

    def move_to(self, position: int) -> None:
        """Put the cursor on a line, and bring that into sight with the line above it."""
        self._cursor = max(0, min(position, len(self.lines) - 1))
        self.scroll_to_region(Region(0, max(0, self._cursor - 1), 1, 2), animate=False, force=True)
        self.refresh()

    def move_by(self, count: int) -> None:
        """Move the cursor down by some lines, or up if `count` is negative."""
        self.move_to(self._cursor + count)

    def move_to_key(self, key: str) -> None:
        """Put the cursor on the row with this key, if it is listed."""
        for position, line in enumerate(self.lines):
            if line.key == key:
                self.move_to(position)

    def move_to_next(self, kind: type[Row] | type[Heading], step: int = 1) -> None:
        """Put the cursor on the next line of a kind, or with a `step` of -1 on the one before."""
        end = len(self.lines) if step > 0 else -1
        for position in range(self._cursor + step, end, step):
            if isinstance(self.lines[position], kind):
                self.move_to(position)
                return

    def toggle_current(self) -> None:
        """Select or unselect the row or the group under the cursor."""
        self.toggle(self._under_cursor())

    def toggle(self, rows: list[Row]) -> None:
        """Select these rows, or unselect them if all are selected."""
        selectable = {row.key: row for row in rows if row.revision}
        if selectable.keys() <= self.selected.keys():
            self.selected = {key: row for key, row in self.selected.items() if key not in selectable}
        else:
            self.selected |= selectable
        self.refresh()

    def unselect_changed(self, rows: Iterable[Row]) -> None:
        """Unselect what is not among `rows` at the revision at which it was selected."""
        if self.selected:
            current = {row.key: row.revision for row in rows}
            self.selected = {
                key: row for key, row in self.selected.items() if current.get(key) == row.revision
            }

    def on_click(self, event: events.Click) -> None:
        """Move the cursor to the line that was clicked. A click in the margin also selects it."""
        offset = event.get_content_offset(self)
        if offset is None or offset.y + self.scroll_offset.y >= len(self.lines):
            return
        self.move_to(offset.y + self.scroll_offset.y)
        if offset.x < len(_SELECTED):
            self.toggle_current()
        self.post_message(self.Changed())

    def render_line(self, y: int) -> Strip:
        """Draw one line of the part that is in sight."""
        position = y + self.scroll_offset.y
        width = self.scrollable_content_region.width
        if position >= len(self.lines):
            return Strip.blank(width, self.rich_style)
        text = self._draw(self.lines[position], width)
        if position == self._cursor:
            # Reverse video shows without colour too.
            text = Text.assemble((text.plain, "bold reverse"))
        return Strip(text.render(self.app.console)).apply_style(self.rich_style)

    def _draw(self, line: Row | Heading, width: int) -> Text:
        if isinstance(line, Heading):
            name = Text.assemble((inert_line(line.key), "bold cyan"))
            return _spread(name, f"{len(line.rows):,}", "cyan", width)
        margin = _SELECTED if line.key in self.selected else _UNSELECTED
        title = Text.assemble((margin, "bold green"), inert_line(line.title).expandtabs(1))
        return _spread(title, line.mark, line.mark_style, width)

    def _under_cursor(self) -> list[Row]:
        if self.current is None:
            return []
        rows = self.current.rows if isinstance(self.current, Heading) else [self.current]
        return [row for row in rows if row.revision]


def _spread(start: Text, end: str, end_style: str, width: int) -> Text:
    """Return a line of `width` cells, whose start is cut to leave room for its end."""
    end = f" {inert_line(end)}".rstrip()
    start.truncate(max(1, width - cell_len(end)), overflow="ellipsis", pad=True)
    return start.append(end, end_style)
