"""Prints a result or an error in the form that its reader needs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from vault_tools.core import blocks
from vault_tools.errors import VaultError
from vault_tools.frontends import json_output

_QUIET_SECONDS = 0.5


def show(result: Any, as_json: bool) -> None:
    if as_json:
        print(json_output.json_line(json_output.result_fields(result)))
        return
    from vault_tools.core.results import blocks_of
    from vault_tools.frontends import plain

    if sys.stdout.isatty():
        from vault_tools.frontends.cli import terminal

        terminal.show(blocks_of(result))
    else:
        print(plain.render(blocks_of(result)))


def show_error(error: VaultError, as_json: bool) -> None:
    if as_json:
        print(json_output.json_line(json_output.error_fields(error)))
        return
    lines = [f"Error: {blocks.inert_line(error.message)}", *blocks.inert(error.hint).split("\n")]
    if sys.stderr.isatty():
        import shutil

        # Any further lines are a person's own text, given back as it was.
        lines[:2] = [blocks.wrapped(line, shutil.get_terminal_size().columns) for line in lines[:2]]
    print(*lines, sep="\n", file=sys.stderr)


def ask(question: str, hidden: bool) -> str:
    """An empty answer if the input ends."""
    from getpass import getpass

    try:
        return (getpass if hidden else input)(blocks.inert(question))
    except EOFError:
        return ""


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """A progress bar on a terminal's standard error, which appears only once the work has taken a while."""
    started, bars = time.monotonic(), list[Any]()

    def report(label: str, done: int, total: int) -> None:
        if not bars and time.monotonic() - started > _QUIET_SECONDS and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bars.append(stack.enter_context(Progress(console=Console(stderr=True), transient=True)))
            bars[0].add_task("")
        for bar in bars:
            from rich.markup import escape

            description = escape(blocks.inert_line(label))
            bar.update(bar.task_ids[0], description=description, completed=done, total=total or None)

    with ExitStack() as stack:
        yield report
