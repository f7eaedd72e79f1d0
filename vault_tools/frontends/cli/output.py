"""Prints a result, an error, a question or progress in the form that its reader needs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from vault_tools.core.blocks import Block, inert, inert_line
from vault_tools.core.results import Result, blocks_of
from vault_tools.errors import VaultError
from vault_tools.frontends import json_output
from vault_tools.text.progress import Progress as ReportProgress

if TYPE_CHECKING:
    from rich.progress import Progress

# Work that ends sooner shows no progress bar.
_QUIET_SECONDS = 0.5


def show(result: Result, as_json: bool, arrange: Callable[[Result], Iterator[Block]] = blocks_of) -> None:
    """Print a result as JSON, for a pipe, or for a terminal, in the blocks that `arrange` gives it there."""
    if as_json:
        print(json_output.json_line(json_output.result_fields(result)))
    elif sys.stdout.isatty():
        from vault_tools.frontends.cli import terminal

        terminal.show(arrange(result))
    else:
        from vault_tools.frontends import plain

        print(plain.render(blocks_of(result)))


def show_error(error: VaultError, as_json: bool) -> None:
    """Print an error as JSON on standard output, or in words on standard error."""
    if as_json:
        print(json_output.json_line(json_output.error_fields(error)))
        return
    message = f"Error: {inert_line(error.message)}"
    # Any lines after the hint's first are a person's own text, given back as it was.
    advice, *own_text = inert(error.hint).split("\n")
    if sys.stderr.isatty():
        import shutil

        from vault_tools.frontends.cli.wrapping import wrap

        width = shutil.get_terminal_size().columns
        message = wrap(message, width)
        advice = wrap(advice, width)
    print(message, advice, *own_text, sep="\n", file=sys.stderr)


def tell(line: str) -> None:
    """Show the person a line while the command is still running."""
    print(inert_line(line), file=sys.stderr)


def ask(question: str, hidden: bool) -> str:
    """Return the person's answer, which is empty if the input ends."""
    from getpass import getpass

    try:
        if hidden:
            return getpass(inert(question))
        return input(inert(question))
    except EOFError:
        return ""


@contextmanager
def progress() -> Iterator[ReportProgress]:
    """Yield the function through which a command reports its progress."""
    bar = _ProgressBar()
    try:
        yield bar.report
    finally:
        bar.close()


class _ProgressBar:
    """A bar on a terminal's standard error, which appears only once the work has taken a while."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._display: Progress | None = None

    def report(self, label: str, done: int, total: int) -> None:
        """Show that `done` of `total` steps are done. A total of 0 is unknown."""
        if self._display is None:
            if time.monotonic() - self._started <= _QUIET_SECONDS or not sys.stderr.isatty():
                return
            self._display = _start_display()
        from rich.markup import escape

        [task] = self._display.task_ids
        self._display.update(task, description=escape(inert_line(label)), completed=done, total=total or None)

    def close(self) -> None:
        """Remove the bar from the screen."""
        if self._display is not None:
            self._display.stop()


def _start_display() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    display = Progress(console=Console(stderr=True), transient=True)
    display.start()
    display.add_task("")
    return display
