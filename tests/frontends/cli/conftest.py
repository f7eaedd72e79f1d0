import os
import subprocess
from contextlib import suppress
from typing import NamedTuple

import pytest
from rich.console import Console

from tests.processes import MEMORY
from vault_tools.frontends.cli import terminal


class RanAtATerminal(NamedTuple):
    code: int
    screen: str


@pytest.fixture
def typed(shop):
    """Runs the real command in the project's folder on a pseudo-terminal, with any answers typed ahead."""
    pty = pytest.importorskip("pty")

    def run(*arguments, answers="", folder=shop, **variables):
        ours, theirs = pty.openpty()
        os.write(ours, answers.encode())
        environment = {**os.environ, "COLUMNS": "120", "NO_COLOR": "1", **variables}
        process = subprocess.Popen(
            [*MEMORY, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, cwd=folder, env=environment
        )
        os.close(theirs)
        screen = b""
        with open(ours, "rb", buffering=0) as output, suppress(OSError):
            while chunk := output.read(4096):
                screen += chunk
        return RanAtATerminal(process.wait(), screen.decode())

    return run


@pytest.fixture
def on_screen():
    """Returns blocks as a terminal without colour shows them."""

    def show(blocks, width=120):
        console = Console(force_terminal=True, color_system=None, width=width)
        with console.capture() as screen:
            terminal.show(blocks, console)
        return screen.get()

    return show
