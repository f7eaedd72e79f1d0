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
CLEAR = "\x1b[2J\x1b[H"


def main() -> None:
    argparse.ArgumentParser("python3 verify picture", description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as home:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=home, PATH=path, TERM="xterm-256color", LANG="C.UTF-8", COLUMNS=str(COLUMNS))
        _fill(Memory(pwd=home, slug="shop"))
        screen = _review().split(CLEAR)[1].replace("\r", "").partition("Decided")[0]
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi(screen.rstrip()))
    drawing = console.export_svg(title="memory review", unique_id="review")
    # Viewing the README should fetch no font.
    PICTURE.write_text(re.sub(r"(?s)\s*@font-face \{.*?\}", "", drawing), encoding="utf-8")


def _fill(memory: Memory) -> None:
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


def _review() -> str:
    import pty
    import tty

    ours, theirs = pty.openpty()
    tty.setcbreak(theirs)
    os.write(ours, b"q")
    command = [sys.executable, "-m", "vault_tools", "review"]
    subprocess.run(command, stdin=theirs, stdout=theirs, check=True, timeout=60)
    return os.read(ours, 1 << 16).decode()


if __name__ == "__main__":
    main()
