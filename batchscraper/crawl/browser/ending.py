"""How a visit ends: with its first answer or error, or at its deadline."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from batchscraper.crawl.browser.job import Document

_WATCH_SECONDS = 0.25


class Ending:
    """A result that is set once, and a deadline whose clock can be stopped."""

    def __init__(self) -> None:
        self.result: asyncio.Future[Document | BaseException] = asyncio.Future()
        self._deadline = inf
        self._stops = 0
        self._stopped_at = 0.0

    def end(self, result: Document | BaseException) -> None:
        if not self.result.done():
            self.result.set_result(result)

    async def wait(self) -> None:
        while not self.result.done() and self.seconds_left > 0:
            await asyncio.wait([self.result], timeout=min(self.seconds_left, _WATCH_SECONDS))

    def allow(self, seconds: float) -> None:
        self._deadline = self._now() + seconds

    @property
    def seconds_left(self) -> float:
        return self._deadline - self._now()

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """For what is no part of the timeout: the wait for a host's turn, and actions."""
        self._stopped_at = self._now()
        self._stops += 1
        try:
            yield
        finally:
            left = self.seconds_left
            self._stops -= 1
            self.allow(left)

    def _now(self) -> float:
        return self._stopped_at if self._stops else time.monotonic()
