"""Makes the person's changes one at a time, in the order of their keys."""

import asyncio
from collections.abc import Awaitable, Callable

from vault_tools.core.blocks import Line
from vault_tools.core.results import Result
from vault_tools.errors import StaleError, VaultError

# Makes a change, and returns the line that says what it did.
Change = Callable[[], Awaitable[Line]]


class Changes:
    """The changes that are under way."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._failures = 0

    async def make(self, change: Change) -> Line:
        """Make a change once the earlier ones are done, and return what to say of it, even if it fails."""
        async with self._turn:
            try:
                return await change()
            except VaultError as error:
                self._failures += 1
                return _describe_failure(error)

    async def finish(self) -> bool:
        """Wait for the changes that are under way, and return whether all of them were made."""
        failures_before = self._failures
        async with self._turn:
            return self._failures == failures_before


def done(message: str, *results: Result) -> Line:
    """Return the line for a change that was made, with the warnings of its commands."""
    warnings = dict.fromkeys(warning for result in results for warning in result.warnings)
    return Line("  ".join([message, *warnings]), "yellow" if warnings else "green")


def _describe_failure(error: VaultError) -> Line:
    # The hint of a stale revision is about --base, which the app passes itself.
    hint = "Nothing was overwritten. Look at it again." if isinstance(error, StaleError) else error.hint
    return Line(f"Failed: {error.message} {hint}", "bold red")
