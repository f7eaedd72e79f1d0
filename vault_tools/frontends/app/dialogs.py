"""The two questions that the app asks: yes or no, and a line of text."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from vault_tools.frontends.app import drawing
from vault_tools.frontends.app.key_bar import KeyBar, key

# As many as fit in 24 lines.
_LISTED_TITLES = 8

_CONFIRM_KEYS = [key("y", "answer(True)", "yes"), key("n,escape", "answer(False)", "no", "n")]
_ASK_KEYS = [key("enter", "submit", "go on"), key("escape", "cancel", "cancel", "esc")]


class Confirm(ModalScreen[bool]):
    """Asks whether to do something to the things that it lists."""

    BINDINGS: ClassVar[list[BindingType]] = [*_CONFIRM_KEYS]

    def __init__(self, question: str, titles: list[str]) -> None:
        super().__init__()
        self._question = question
        self._titles = titles

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(drawing.plain(self._question, "bold"))
            yield Static(drawing.bullets(self._titles, _LISTED_TITLES))
            yield KeyBar(_CONFIRM_KEYS)

    def action_answer(self, is_yes: bool) -> None:
        self.dismiss(is_yes)


class Ask(ModalScreen[str]):
    """Asks for a line of text. Cancelling gives None."""

    # The input gets Enter itself, after the text that was typed before it.
    BINDINGS: ClassVar[list[BindingType]] = [key("escape", "cancel")]

    def __init__(self, question: str, titles: list[str], placeholder: str = "") -> None:
        super().__init__()
        self._question = question
        self._titles = titles
        self._input = Input(placeholder=placeholder, compact=True)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(drawing.plain(self._question, "bold"))
            yield Static(drawing.bullets(self._titles, _LISTED_TITLES))
            yield self._input
            yield KeyBar(_ASK_KEYS)

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        if self.is_active:
            self.dismiss(self._input.value.strip())

    def action_cancel(self) -> None:
        self.dismiss(None)
