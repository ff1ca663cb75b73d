"""When a page is ready: its text has stopped changing, and nothing is about to change it.

Neither a fixed wait nor a silent network would do: a page may fill in late, or poll for ever.
"""

import asyncio
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from math import inf
from typing import NamedTuple

from playwright.async_api import CDPSession, Error, Page, Request

from batchscraper.crawl.browser.interceptor import Interceptor

_WATCH = files(__package__).joinpath("watch.js").read_text("utf-8")
_POLL_SECONDS = 0.05
# How long unchanged text is watched: with nothing under way, and with a timer or a request.
_QUIET_SECONDS = 0.25
_BUSY_SECONDS = 5.0
# The same for a page that still shows a placeholder. A blank one waits out its requests.
_WAITING_QUIET_SECONDS = 2.0
_WAITING_BUSY_SECONDS = 10.0
# A page whose text never stops changing is taken as it is after this long.
_MAX_CHANGING_SECONDS = 10.0
# Kept back from the timeout for reading the page.
_READING_SECONDS = 1.5
# A request that is made more often than this is polling.
_REPEATS = 3
_LONG_NUMBER = re.compile(r"\d{10,}")

_AWAITED = frozenset({"script", "xhr", "fetch", "stylesheet"})
_AWAITED_FOR_SCREENSHOT = _AWAITED | {"image", "font", "document"}


class _PageState(NamedTuple):
    """What watch.js reports."""

    document: float  # tells one document from the next
    text: int  # a hash
    is_parsed: bool
    is_blank: bool
    has_placeholder: bool
    has_timers: bool  # but for those that only repeat
    is_ticking: bool
    has_selector: bool


class Readiness:
    """Polls a page's text, timers and requests until it is ready."""

    def __init__(self, wait_for: str | None, for_screenshot: bool) -> None:
        self._wait_for = wait_for
        self._call = f"__batchscraper({json.dumps(wait_for)}, {json.dumps(for_screenshot)})"
        self._awaited = _AWAITED_FOR_SCREENSHOT if for_screenshot else _AWAITED
        self._requests: dict[Request, bool] = {}  # in flight, and whether each is polling
        self._made: Counter[int] = Counter()
        self._last_end = 0.0
        self._lacks_selector = False

    async def start(self, page: Page) -> None:
        page.on("request", self._requested)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        await page.add_init_script(_WATCH)

    async def wait(
        self, session: CDPSession, interceptor: Interceptor, seconds_left: Callable[[], float]
    ) -> None:
        """Return when the page is ready. For one that never is, the tab's deadline cancels it."""
        document, seen = None, set[int]()
        began = changed = busy = 0.0
        while True:
            state, now = await self._poll(session), time.monotonic()
            if not state or not state.is_parsed or interceptor.is_navigating:
                document = None
            else:
                if state.document != document:
                    document, seen, began, busy = state.document, set(), now, now
                # A text that was there before is a carousel's or a spinner's, and no change.
                if state.text not in seen:
                    seen.add(state.text)
                    changed = now
                if self._is_busy(state):
                    busy = now
                self._lacks_selector = not state.has_selector
                quiet, longest = self._wait_limits(state)
                is_late = seconds_left() < _READING_SECONDS or now - began > _MAX_CHANGING_SECONDS
                if state.has_selector and (
                    now - max(changed, busy, self._last_end) >= quiet
                    or now - changed >= longest
                    or (is_late and not state.is_blank)
                ):
                    return
            await asyncio.sleep(_POLL_SECONDS)

    def timeout_detail(self) -> str:
        if self._lacks_selector:
            return f"Nothing matched wait_for ({self._wait_for}) in time; check the selector."
        return "The page did not finish in the browser in time; retry with a longer timeout."

    def _is_busy(self, state: _PageState) -> bool:
        """Polling and repeating timers count only while the page is blank or a placeholder."""
        if state.is_blank or state.has_placeholder:
            return state.is_ticking or bool(self._requests)
        return state.has_timers or not all(self._requests.values())

    def _wait_limits(self, state: _PageState) -> tuple[float, float]:
        if self._wait_for:
            return _QUIET_SECONDS, 1.0
        if state.is_blank or state.has_placeholder:
            waits_it_out = state.is_blank and not all(self._requests.values())
            return _WAITING_QUIET_SECONDS, inf if waits_it_out else _WAITING_BUSY_SECONDS
        return _QUIET_SECONDS, _BUSY_SECONDS

    def _requested(self, request: Request) -> None:
        if request.is_navigation_request() and not request.frame.parent_frame:
            self._requests.clear()
        elif request.resource_type in self._awaited:
            # Long numbers are times. A GraphQL server gets each query at the same address.
            kind = hash((_LONG_NUMBER.sub("", request.url), request.post_data_buffer))
            self._made[kind] += 1
            self._requests[request] = self._made[kind] > _REPEATS

    def _ended(self, request: Request) -> None:
        if self._requests.pop(request, True) is False:
            self._last_end = time.monotonic()

    async def _poll(self, session: CDPSession) -> _PageState | None:
        """None between two documents."""
        try:
            answer = await session.send(
                "Runtime.evaluate", {"expression": self._call, "returnByValue": True}
            )
        except Error as error:
            if "closed" in error.message.replace("navigated or closed", ""):
                raise
            return None
        with suppress(KeyError, TypeError):
            return _PageState(*answer["result"]["value"])
        return None
