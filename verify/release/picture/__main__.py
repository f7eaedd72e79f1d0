"""Opens the app on a small vault, and draws its inbox into docs/review.svg."""

import argparse
import asyncio
import os
import re
from pathlib import Path

from vault_tools import Memory
from vault_tools.commands.table import COMMANDS
from vault_tools.core.caller import AT_A_TERMINAL, Caller, Scope
from vault_tools.core.session import open_session
from vault_tools.frontends.app.application import MemoryApp
from verify.harness.homes import temporary_home

PICTURE = Path(__file__).resolve().parents[3] / "docs" / "review.svg"
_SIZE = (104, 20)
_TIMEOUT_SECONDS = 60
_POLL_SECONDS = 0.2
_RULES = """\
- Run the migrations before the tests.
- Never edit the files in dist/.
- Keep prices in cents, as integers.
- Ask before adding a dependency.
"""


def main() -> None:
    """Fill a temporary vault, and draw its inbox."""
    argparse.ArgumentParser("python3 verify picture", description=__doc__).parse_args()
    with temporary_home() as home:
        os.environ.pop("NO_COLOR", None)
        _fill_vault(home / "shop")
        drawing = asyncio.run(asyncio.wait_for(_draw_inbox(), _TIMEOUT_SECONDS))
    # Viewing the README should fetch no font.
    PICTURE.write_text(re.sub(r"(?s)\s*@font-face \{.*?\}", "", drawing), encoding="utf-8")


def _fill_vault(project: Path) -> None:
    project.mkdir()
    memory = Memory(pwd=project, slug="shop")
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
        when="run:npm install",
        source="codex",
        evidence="package.json pins pnpm@9",
    )
    memory.propose(text="Staging is wiped on Mondays.", source="claude-code")
    (project / "AGENTS.md").write_text(_RULES)
    memory.import_(project / "AGENTS.md")


async def _draw_inbox() -> str:
    """Return the screen as SVG, with a candidate beside the lesson that it contradicts."""
    session = open_session(COMMANDS["browse"], Scope(), Caller("cli", "manual", AT_A_TERMINAL))
    app = MemoryApp(session, "inbox")
    async with app.run_test(size=_SIZE) as pilot:
        while "directly" not in app.export_screenshot():
            await pilot.pause(_POLL_SECONDS)
        await pilot.press("/", *"pnpm", "enter", "escape")
        while "contradicts" not in app.export_screenshot():
            await pilot.pause(_POLL_SECONDS)
        return app.export_screenshot(title="memory review")


if __name__ == "__main__":
    main()
