"""What every view has: tabs, a list with a filter, two panes, a status line and its keys."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Input, Static

from vault_tools.core.blocks import Line
from vault_tools.core.caller import Scope
from vault_tools.errors import NotFoundError, VaultError
from vault_tools.frontends.app import drawing
from vault_tools.frontends.app.changes import Change, Changes, done
from vault_tools.frontends.app.commands import Commands
from vault_tools.frontends.app.dialogs import Confirm
from vault_tools.frontends.app.key_bar import KeyBar, key
from vault_tools.frontends.app.pane import Pane
from vault_tools.frontends.app.row_list import Heading, Row, RowList
from vault_tools.vault import layout

VIEWS = ("inbox", "entries", "activity")

# A cursor that is only passing over a row, or a word that is half typed, starts no command.
SETTLE_SECONDS = 0.08
# How often the file under the cursor is looked at for a change.
_WATCH_SECONDS = 1
_LISTED_TITLES = 100

MOVING_KEYS = [
    key("down", "move(1)", "move", "↑↓"),
    key("up", "move(-1)"),
    key("pagedown", "page(1)", "page", "pgup/dn"),
    key("pageup", "page(-1)"),
    key("home", "jump(False)", "ends", "home/end"),
    key("end", "jump(True)"),
    key("right_square_bracket", "scroll_text(1)", "scroll", "[ ]"),
    key("left_square_bracket", "scroll_text(-1)"),
]
LIST_KEYS = [
    key("space", "select", "select"),
    key("asterisk", "select_all", "all", "*"),
    key("slash", "filter", "find", "/"),
    key("escape", "clear", "clear", "esc"),
    key("w", "widen", "here/everywhere"),
    key("right", "group(1)", "group", "←→"),
    key("left", "group(-1)"),
    *MOVING_KEYS,
    *(key(str(number), f"open('{name}')") for number, name in enumerate(VIEWS, 1)),
    key("q", "quit", "quit"),
]
_TYPING_KEYS = [
    key("enter", "leave_filter", "keep the filter"),
    key("escape", "clear", "clear it", "esc"),
    key("down", "move(1)", "move", "↑↓"),
]
_ACTIONS_WHILE_TYPING = ("leave_filter", "clear", "move", "page", "open")


class View(Screen[None], inherit_bindings=False):
    """A list beside the details of the row under its cursor.

    Moving and filtering use only what is in memory. Commands run in workers, which then redraw.
    """

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = []
    NAME: ClassVar[str]
    # What the view says when it has no rows.
    EMPTY: ClassVar[str]

    def __init__(self, commands: Commands, changes: Changes) -> None:
        super().__init__(classes=self.NAME)
        self.commands = commands
        self.changes = changes
        self.list = RowList()
        self.upper = Pane("upper")
        self.lower = Pane("lower")
        self.is_loaded = False
        self.is_everywhere = commands.slug is None
        self._filter = Input(placeholder="/ to find", compact=True, select_on_focus=False)
        self._tabs = Static(id="tabs")
        self._status = Static(id="status")
        self._key_bar = KeyBar()
        self._watched: str | None = None

    # What each view supplies

    async def load(self) -> None:
        """Read what the view lists."""
        raise NotImplementedError

    def all_rows(self) -> list[Row]:
        """Return a row for everything that was loaded."""
        raise NotImplementedError

    async def load_details(self, row: Row) -> None:
        """Read what the panes show of a row, beyond what `load` has read."""
        raise NotImplementedError

    def show_details(self, row: Row) -> None:
        """Fill the panes with what is known of a row."""
        raise NotImplementedError

    def path_of(self, row: Row) -> str:
        """Return the path whose project a row belongs to."""
        return row.key

    def searched_text(self, row: Row) -> str:
        """Return the text in which the filter looks for its words."""
        return f"{row.title} {row.key} {row.group} {row.mark}"

    def matching(self, rows: list[Row]) -> list[Row]:
        """Return the rows that have every word of the filter."""
        for word in self.filter_text.casefold().split():
            rows = [row for row in rows if word in self.searched_text(row).casefold()]
        return rows

    def show_summary(self, title: str, text: Text) -> None:
        """Fill the panes when the cursor is on no row."""
        self.upper.show(title, text, subject=title)
        self.lower.display = False

    # Drawing

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Horizontal():
            with Vertical(id="left"):
                yield self._filter
                yield self.list
            with Vertical(id="right"):
                yield self.upper
                yield self.lower
        yield self._status
        yield self._key_bar

    def on_mount(self) -> None:
        self.watch(self, "focused", self._show_keys, init=False)
        self._show_current()
        self.reload()

    @property
    def filter_text(self) -> str:
        """What is typed in the filter."""
        return self._filter.value.strip()

    def show_rows(self) -> None:
        """List what was loaded, as far as it is in this project and matches the filter."""
        rows = self.all_rows()
        self.list.unselect_changed(rows)
        if not self.is_everywhere:
            ours = (None, self.commands.slug)
            rows = [row for row in rows if layout.slug_of(self.path_of(row)) in ours]
        self.list.show(self.matching(rows))
        self._show_current()

    def say(self, line: Line) -> None:
        """Show a line above the keys, until the next one."""
        self._status.update(drawing.plain(line.text, line.style))

    def _show_current(self) -> None:
        current = self.list.current
        if isinstance(current, Row):
            self.show_details(current)
        elif isinstance(current, Heading):
            titles = [row.title for row in current.rows]
            self.show_summary(current.key, drawing.bullets(titles, _LISTED_TITLES))
        else:
            self.show_summary("", drawing.plain(self._why_empty(), "dim"))
        self._watch(current if isinstance(current, Row) else None)
        self._tabs.update(self._draw_tabs(), layout=False)
        self._show_keys()

    def _why_empty(self) -> str:
        if not self.is_loaded:
            return "Loading…"
        if self.filter_text:
            return "Nothing matches. Esc clears the filter."
        if elsewhere := len(self.all_rows()):
            return f"Nothing here. Other projects have {elsewhere:,}: press w to see them."
        return self.EMPTY

    def _draw_tabs(self) -> Text:
        tabs = Text(no_wrap=True, overflow="ellipsis")
        for number, name in enumerate(VIEWS, 1):
            is_open = name == self.app.current_mode
            style = Style(bold=is_open, reverse=is_open, meta={"@click": f"screen.open('{name}')"})
            tabs.append(f" {number} {name.capitalize()} ", style)
        projects = "all projects" if self.is_everywhere else f"{self.commands.slug} and global"
        if self.list.selected:
            tabs.append(f"  {len(self.list.selected):,} selected", "bold green")
        return tabs.append(drawing.plain(f"  {self.commands.workspace} · {projects}", "dim"))

    def _show_keys(self) -> None:
        if self.focused is self._filter:
            self._key_bar.show(_TYPING_KEYS)
        else:
            keys = [binding for binding in self.BINDINGS if isinstance(binding, Binding)]
            self._key_bar.show(binding for binding in keys if self.offers(binding.action.partition("(")[0]))

    # Reading

    def reload(self) -> None:
        """Read the list and the current row again, in the background."""
        self.read_in_background("list", self._reload)

    def read_in_background(self, purpose: str, read: Callable[[], Awaitable[None]]) -> None:
        """Start a read in place of any earlier one with this purpose. If it fails, the status says why."""

        async def report_failure() -> None:
            try:
                await read()
            except VaultError as error:
                self.say(Line(str(error), "bold red"))

        self.run_worker(report_failure, group=purpose, exclusive=True)  # type: ignore[arg-type]

    def read_after_drawing(self, purpose: str, read: Callable[[], Awaitable[None]]) -> None:
        """Start a read once the list is on the screen, since its thread would slow the drawing."""
        self.call_after_refresh(self.read_in_background, purpose, read)

    async def _reload(self) -> None:
        await self.load()
        self.is_loaded = True
        self._watched = None
        self.show_rows()

    def _watch(self, row: Row | None) -> None:
        if row is None:
            self.workers.cancel_group(self, "details")
        elif row.key != self._watched:
            self.read_after_drawing("details", partial(self._keep_current, row))
        self._watched = row.key if row else None

    async def _keep_current(self, row: Row) -> None:
        """Load a row's details, and again whenever its file changes."""
        await asyncio.sleep(SETTLE_SECONDS)
        loaded_at = None
        while True:
            modified = await self.commands.modified(row.key)
            if modified != loaded_at:
                loaded_at = modified
                try:
                    await self.load_details(row)
                except NotFoundError:
                    # It was removed or withheld after the list was read.
                    await self.load()
                self.show_rows()
            await asyncio.sleep(_WATCH_SECONDS)

    # Changing

    def change(self, change: Change) -> None:
        """Make a change in the background, say what came of it, and read the list again."""

        async def make() -> None:
            self.say(await self.changes.make(change))
            self.reload()

        self.app.run_worker(make())

    def confirm(self, question: str, rows: list[Row], act: Callable[[], None]) -> None:
        """Call `act` if the person says yes to a question about these rows."""

        def answered(is_yes: bool | None) -> None:
            if is_yes:
                act()

        self.app.push_screen(Confirm(question, [row.title for row in rows]), answered)

    def edit_in_editor(self, command: str, scope: Scope, message: str, **values: Any) -> None:
        """Hand the terminal to a command that opens the person's editor."""

        async def edit() -> Line:
            with self.app.suspend():
                # An error must not leave this block, or the app would stay suspended.
                try:
                    return done(message, self.commands.run_blocking(command, scope, **values))
                except VaultError as error:
                    return Line(f"Failed: {error}", "bold red")
                except KeyboardInterrupt:
                    return Line("The editor was interrupted, so nothing was changed.", "yellow")

        self.change(edit)

    # Keys

    def offers(self, action: str) -> bool:
        """Return whether an action makes sense now. Only then does its key show and work."""
        if action == "widen":
            return self.commands.slug is not None
        if action == "clear":
            return bool(self._filter.value or self.list.selected)
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Leave to the filter, while it is being typed, the keys that edit text."""
        if self.focused is self._filter:
            return action in _ACTIONS_WHILE_TYPING
        return self.offers(action)

    def on_row_list_changed(self) -> None:
        self.action_leave_filter()
        self._show_current()

    def on_input_changed(self) -> None:
        if self.filter_text:
            # The cursor starts again from the top. When the filter is cleared, it stays on its row.
            self.list.show([])
        self.show_rows()

    def on_input_submitted(self) -> None:
        self.action_leave_filter()

    def action_filter(self) -> None:
        self.set_focus(self._filter)

    def action_leave_filter(self) -> None:
        self.set_focus(None)

    def action_clear(self) -> None:
        """Clear the filter or, if there is none, the selection."""
        if not self._filter.value and self.focused is not self._filter:
            self.list.selected.clear()
        self._filter.value = ""
        self.action_leave_filter()
        self.show_rows()

    def action_move(self, count: int) -> None:
        self.list.move_by(count)
        self._show_current()

    def action_page(self, count: int) -> None:
        self.action_move(count * self.list.size.height)

    def action_jump(self, to_end: bool) -> None:
        self.action_move(len(self.list.lines) if to_end else -len(self.list.lines))

    def action_group(self, step: int) -> None:
        self.list.move_to_next(Heading, step)
        self._show_current()

    def action_next_row(self) -> None:
        self.list.move_to_next(Row)
        self._show_current()

    def action_scroll_text(self, step: int) -> None:
        for pane in (self.upper, self.lower):
            pane.scroll_relative(y=step * max(1, pane.size.height - 1), animate=False)

    def action_select(self) -> None:
        self.list.toggle_current()
        self.list.move_to_next(Heading if isinstance(self.list.current, Heading) else Row)
        self._show_current()

    def action_select_all(self) -> None:
        self.list.toggle(self.list.rows)
        self._show_current()

    def action_widen(self) -> None:
        self.is_everywhere = not self.is_everywhere
        self.list.selected.clear()
        self.show_rows()

    def action_open(self, name: str) -> None:
        self.app.switch_mode(name)
        opened = self.app.screen
        if isinstance(opened, View) and opened.is_loaded:
            opened.reload()

    async def action_quit(self) -> None:
        await self.app.action_quit()
