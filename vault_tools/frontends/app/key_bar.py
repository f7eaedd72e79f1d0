"""Defines keys, and shows them at the foot of the screen, where each can be clicked."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.widget import Widget

_GAP = "  "


def key(keys: str, action: str, label: str = "", shown_as: str | None = None) -> Binding:
    """Return a key's binding. One with no label shares that of its neighbour, as Up does with Down.

    It has priority, so it takes effect before the next key is read: text typed quickly after `/` is text.
    """
    return Binding(keys, action, label, key_display=shown_as or keys, priority=True)


class KeyBar(Widget):
    """The keys at the foot of the screen. Unlike Textual's footer, it takes as many lines as they need."""

    def __init__(self, bindings: Iterable[Binding] = ()) -> None:
        super().__init__()
        self._shown = list(bindings)

    def show(self, bindings: Iterable[Binding]) -> None:
        """Show these keys in place of the others."""
        labelled = [binding for binding in bindings if binding.description]
        if labelled != self._shown:
            self._shown = labelled
            self.refresh(layout=True)

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        """Return how many lines the keys take."""
        return len(self._lines(width))

    def render(self) -> Text:
        """Draw the keys."""
        return Text("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Text]:
        lines = [Text()]
        for binding in self._shown:
            item = Text.assemble((binding.key_display or "", "bold yellow"), f" {binding.description}")
            item.stylize(Style(meta={"@click": f"screen.{binding.action}"}))
            if lines[-1] and cell_len(lines[-1].plain + _GAP + item.plain) > width:
                lines.append(Text())
            if lines[-1]:
                lines[-1].append(_GAP)
            lines[-1].append(item)
        return lines
