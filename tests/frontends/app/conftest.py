"""Drives the app with Textual's pilot, on a real vault."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

import pytest

from vault_tools.commands.table import COMMANDS
from vault_tools.core.caller import AT_A_TERMINAL, Caller, Scope
from vault_tools.core.session import open_session
from vault_tools.frontends.app.application import MemoryApp

_TIMEOUT_SECONDS = 60


class Person:
    """Presses keys, and reads the screen."""

    def __init__(self, pilot):
        self.pilot = pilot
        self.presses = 0

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.pilot.app.screen._compositor.render_strips())

    async def press(self, *keys):
        self.presses += len(keys)
        await self.pilot.press(*keys)

    async def until(self, condition):
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.1)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen)

    async def click(self, text):
        lines = self.screen.split("\n")
        y = max(number for number, line in enumerate(lines) if text in line)
        await self.pilot.click(offset=(lines[y].index(text), y))


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def opened(shop):
    """Opens the app at a view, in 80 x 24. With `here`, it is opened from the project `shop`."""

    @asynccontextmanager
    async def open_app(view, here=False):
        scope = Scope(pwd=str(shop), slug="shop") if here else Scope()
        session = open_session(COMMANDS["browse"], scope, Caller("cli", "manual", AT_A_TERMINAL))
        async with MemoryApp(session, view).run_test(size=(80, 24)) as pilot:
            yield Person(pilot)

    return open_app


@pytest.fixture
def queue(memory, by_hand):
    """Puts candidates with these texts into the inbox, in this order."""

    def write(*texts, slug="shop"):
        for number, text in enumerate(texts):
            fields = f"created: 2026-01-0{number + 1}\ncandidate_target: projects/{slug}/{number}.md"
            fields += f"\ntitle: {json.dumps(text, ensure_ascii=False)}\nevidence: seen twice"
            by_hand(f"inbox/{slug}-{number}.md", f"---\n{fields}\n---\n{text}\n")

    memory.remember("Always indent with tabs.")
    return write
