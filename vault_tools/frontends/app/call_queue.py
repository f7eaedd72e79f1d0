"""Runs blocking calls one after another, on a thread of their own."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any


class CallQueue:
    """Calls that wait for one thread. Unlike an executor's it is a daemon, so quitting waits for no read."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        Thread(target=self._work, daemon=True).start()

    async def run(self, call: Callable[[], Any]) -> Any:
        """Return what the call returns. If this is cancelled before its turn, the call is never made."""
        future: Future[Any] = Future()
        self._waiting.put((call, future))
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        """Let the thread end."""
        self._waiting.put(None)

    def _work(self) -> None:
        for call, future in iter(self._waiting.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except Exception as error:
                    future.set_exception(error)
