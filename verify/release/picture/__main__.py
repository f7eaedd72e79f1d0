"""Runs `memory review` on a pseudo-terminal, and draws its first screen into docs/review.svg."""

import argparse
import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from vault_tools import Memory

PICTURE = Path(__file__).resolve().parents[3] / "docs" / "review.svg"
COLUMNS = 88
CLEAR_SCREEN = "\x1b[2J\x1b[H"
_TIMEOUT_SECONDS = 60
# Far more than one screen.
_OUTPUT_BYTES = 64 * 1024


def main() -> None:
    """Fill a temporary vault, and draw its review screen."""
    argparse.ArgumentParser("python3 verify picture", description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as home:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=home, PATH=path, TERM="xterm-256color", LANG="C.UTF-8", COLUMNS=str(COLUMNS))
        _fill_vault(Memory(pwd=home, slug="shop"))
        screen = _cut_first_screen(_run_review())
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi(screen.rstrip()))
    drawing = console.export_svg(title="memory review", unique_id="review")
    # Viewing the README should fetch no font.
    PICTURE.write_text(re.sub(r"(?s)\s*@font-face \{.*?\}", "", drawing), encoding="utf-8")


def _fill_vault(memory: Memory) -> None:
    memory.capture(
        title="Install with npm",
        premise="The repository has a lock file.",
        guidance="Use npm to install dependencies.",
        why="CI caches its downloads.",
    )
    memory.propose(
        title="Install with pnpm",
        premise="The repository has a lock file.",
        guidance="Use pnpm to install dependencies.",
        why="npm wrote a second lock file and CI failed.",
        source="codex",
        evidence="package.json pins pnpm@9",
    )
    memory.propose(text="Staging is wiped on Mondays.", source="claude-code")


def _cut_first_screen(output: str) -> str:
    """Return what was printed after the screen was cleared, without the closing summary."""
    _, screen, *_ = output.split(CLEAR_SCREEN)
    screen, _, _ = screen.partition("Decided")
    return screen.replace("\r", "")


def _run_review() -> str:
    """Return what `memory review` prints to a terminal at which the person quits at once."""
    import pty
    import tty

    ours, theirs = pty.openpty()
    tty.setcbreak(theirs)
    os.write(ours, b"q")
    command = [sys.executable, "-m", "vault_tools", "review"]
    subprocess.run(command, stdin=theirs, stdout=theirs, check=True, timeout=_TIMEOUT_SECONDS)
    return os.read(ours, _OUTPUT_BYTES).decode()


if __name__ == "__main__":
    main()
