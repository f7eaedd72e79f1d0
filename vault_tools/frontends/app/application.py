"""The app itself: it opens a view, and quits once every change is made."""

from functools import partial
from typing import ClassVar

from rich.theme import Theme
from textual.app import App
from textual.binding import BindingType

from vault_tools.core.session import Session
from vault_tools.frontends.app.changes import Changes
from vault_tools.frontends.app.commands import Commands
from vault_tools.frontends.app.inbox_view import InboxView
from vault_tools.frontends.app.key_bar import key
from vault_tools.frontends.app.view import VIEWS, View


class MemoryApp(App[None]):
    """One workspace's inbox, entries and activity."""

    TITLE = "memory"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [key("ctrl+c", "quit")]

    def __init__(self, session: Session, first_view: str) -> None:
        super().__init__()
        self._commands = Commands(session)
        self._changes = Changes()
        self._first_view = first_view
        self._inbox: InboxView | None = None
        for name in VIEWS:
            self.add_mode(name, partial(self._make_view, name))

    def summary(self) -> str:
        """Return what was decided, if the inbox was opened."""
        return self._inbox.summary() if self._inbox and self._inbox.is_loaded else ""

    def on_mount(self) -> None:
        # The default colour of headings is too like that of an alert.
        self.console.push_theme(Theme({f"markdown.h{level}": "bold cyan" for level in (2, 3, 4)}))
        self.switch_mode(self._first_view)

    def on_unmount(self) -> None:
        self._commands.close()

    async def action_quit(self) -> None:
        """Quit when the changes under way are made. If one fails, stay, so that the person sees why."""
        self.run_worker(self._quit_when_done())

    async def _quit_when_done(self) -> None:
        if await self._changes.finish():
            self.exit()

    def _make_view(self, name: str) -> View:
        """Return a view when it is first opened, and import only what that one needs."""
        if name == "inbox":
            self._inbox = InboxView(self._commands, self._changes)
            return self._inbox
        if name == "entries":
            from vault_tools.frontends.app.entries_view import EntriesView

            return EntriesView(self._commands, self._changes)
        from vault_tools.frontends.app.activity_view import ActivityView

        return ActivityView(self._commands, self._changes)
