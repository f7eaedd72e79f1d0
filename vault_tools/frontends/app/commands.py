"""The app's way to the vault: commands, dispatched off the screen's thread."""

import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import Caller, Scope
from vault_tools.core.session import Session
from vault_tools.frontends.app.call_queue import CallQueue
from vault_tools.vault import layout

# The `budget` of a read that may leave nothing out.
EVERYTHING = sys.maxsize


class Commands:
    """Runs commands for the person who opened the app.

    Each command has its own queue, so that a slow one holds up no other.
    """

    def __init__(self, session: Session) -> None:
        self.workspace = session.vault.workspace
        self.slug = session.slug
        # The folder has chosen the workspace. This scope covers all of its projects.
        self.everywhere = Scope(
            vault=session.scope.vault, workspace=self.workspace, no_llm=session.scope.no_llm, global_ok=True
        )
        self.here = self.everywhere
        if session.checkout:
            self.here = self.everywhere._replace(pwd=str(session.checkout.root), slug=session.slug)
        self._root = session.vault.root
        self._caller = Caller(
            frontend="app", source=session.caller.source, confirmed=session.caller.confirmed
        )
        self._queues: defaultdict[str, CallQueue] = defaultdict(CallQueue)

    def scope_of(self, path: str) -> Scope:
        """Return the scope in which to act on a path. Another project never gets this folder bound to it."""
        slug = layout.slug_of(path)
        if slug in (None, self.here.slug):
            return self.here
        return self.everywhere._replace(slug=slug)

    async def run(self, name: str, scope: Scope, /, **values: object) -> Any:
        """Return a command's result, or raise its VaultError."""
        return await self._queues[name].run(partial(self.run_blocking, name, scope, **values))

    async def run_on(self, name: str, path: str, /, **values: object) -> Any:
        """Run a command on one entry, in that entry's project."""
        return await self.run(name, self.scope_of(path), path=path, **values)

    def run_blocking(self, name: str, scope: Scope, /, **values: object) -> Any:
        """Run a command on this thread, as one that takes over the terminal must be."""
        return dispatch(name, values, scope, self._caller)

    async def modified(self, path: str) -> int:
        """Return when a file of the vault was last written, or 0 if it is not there."""
        written: int = await self._queues["stat"].run(partial(_modified, self._root / path))
        return written

    def close(self) -> None:
        """Let the threads end."""
        for queue in self._queues.values():
            queue.close()


def _modified(file: Path) -> int:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return 0
