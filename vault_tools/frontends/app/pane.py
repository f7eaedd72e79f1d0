"""A framed text that scrolls by itself, so that a long one never pushes its neighbour out of sight."""

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from vault_tools.core.blocks import inert_line


class Pane(VerticalScroll, can_focus=False, inherit_bindings=False):
    """One of the two texts at the right of a view."""

    def __init__(self, name: str) -> None:
        super().__init__(id=name)
        self._body = Static(markup=False)
        self._subject = ""

    def compose(self) -> ComposeResult:
        yield self._body

    def show(self, title: str, *parts: RenderableType, subject: str = "") -> None:
        """Show the parts under a title. The scroll position stays while the `subject` is the same."""
        self.display = True
        self.border_title = Text(inert_line(title))
        self._body.update(Group(*parts))
        if subject != self._subject:
            self._subject = subject
            self.scroll_home(animate=False)
