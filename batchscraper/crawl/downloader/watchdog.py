"""Ends a request that a middleware holds for too long, or after its fetch was called off."""

import asyncio
import time
from typing import Any

from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from batchscraper.crawl.downloader.fetch import Fetch, MiddlewareTimeoutError
from batchscraper.model.outcomes import failed

_RECHECK_SECONDS = 0.1


class Watchdog:
    """Watches one request. The handler, the browser and the scheduler keep their own deadlines."""

    def __init__(self, download: Deferred[Any], fetch: Fetch, seconds: float) -> None:
        self._download, self._fetch, self._seconds = download, fetch, seconds
        self._has_cancelled = self._has_ended = False
        self._timer = asyncio.get_running_loop().call_later(seconds, self._check)
        fetch.answer.add_done_callback(self._check)
        download.addBoth(self._ended)

    def _check(self, _: object = None) -> None:
        self._timer.cancel()
        if self._has_ended:
            return
        is_called_off, held = self._fetch.answer.done(), self._fetch.download.held_since
        if held is None:
            left = _RECHECK_SECONDS if is_called_off else self._seconds
        else:
            left = 0.0 if is_called_off else held + self._seconds - time.monotonic()
        if left > 0:
            self._timer = asyncio.get_running_loop().call_later(left, self._check)
        else:
            self._has_cancelled = True
            self._download.cancel()

    def _ended(self, result: object) -> object:
        self._has_ended = True
        self._timer.cancel()
        self._fetch.answer.remove_done_callback(self._check)
        if self._has_cancelled and isinstance(result, Failure):
            detail = f"A middleware held the request for over {self._seconds:g} s; check it."
            raise MiddlewareTimeoutError(failed("timeout", detail))
        return result
