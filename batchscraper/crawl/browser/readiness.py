"""When a page is ready: its text has stopped changing, and nothing is about to change it.

Neither a fixed wait nor a silent network would do: a page may fill in late, or poll for ever.
"""

import asyncio
import json
import re
import time
from collections import Counter
from contextlib import suppress
from math import inf
from typing import NamedTuple

from playwright.async_api import Request

from batchscraper.crawl.browser.ending import Ending
from batchscraper.crawl.browser.interceptor import Interceptor
from batchscraper.crawl.browser.job import Job
from batchscraper.crawl.browser.tab import Tab

# Between two looks: at a page whose content is still to come, and at one that has some.
_POLL_SECONDS = 0.05
_SLOW_POLL_SECONDS = 0.125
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

_AWAITED = frozenset({"script", "xhr", "fetch", "stylesheet", "document"})
_AWAITED_FOR_SCREENSHOT = _AWAITED | {"image", "font"}


class PageState(NamedTuple):
    """What watch.js reports."""

    document: float  # tells one document from the next
    text: int  # a hash
    is_parsed: bool
    is_blank: bool
    has_placeholder: bool
    has_timers: bool  # but for those that only repeat
    is_ticking: bool
    has_selector: bool
    size: int  # characters outside menus
    exact_text: int  # a hash in which digits count
    may_load_on_scroll: bool


class Readiness:
    """Polls a page's text, timers and requests until it is ready."""

    state: PageState  # when the page was last ready

    def __init__(self, job: Job, tab: Tab, ending: Ending, interceptor: Interceptor) -> None:
        self._tab, self._ending, self._interceptor = tab, ending, interceptor
        self._wait_for = job.wait_for
        self._call = f"__batchscraper.look(...{json.dumps([job.wait_for, job.wants_screenshot])})"
        self._awaited = _AWAITED_FOR_SCREENSHOT if job.wants_screenshot else _AWAITED
        self._requests: dict[Request, bool] = {}  # in flight, and whether each is polling
        self._made: Counter[int] = Counter()
        self._last_end = 0.0
        self._lacks_selector = False

    @property
    def content(self) -> tuple[float, int]:
        """Differs when the page shows something else."""
        return self.state.document, self.state.exact_text

    @property
    def has_requests(self) -> bool:
        return bool(self._requests)

    async def wait(self, for_selector: bool = True) -> None:
        """Return when the page is ready. For one that never is, the deadline cancels it."""
        self._made.clear()  # each click may well send the same request
        document, seen = None, set[int]()
        began = changed = busy = 0.0
        while True:
            state, now = await self._poll(), time.monotonic()
            pause = _POLL_SECONDS
            if not state or not state.is_parsed or self._interceptor.is_navigating:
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
                quiet, longest = self._wait_limits(state, for_selector)
                is_late = self._ending.seconds_left < _READING_SECONDS
                is_late |= now - began > _MAX_CHANGING_SECONDS
                left = max(changed, busy, self._last_end) + quiet - now
                if (state.has_selector or not for_selector) and (
                    left <= 0 or now - changed >= longest or (is_late and not state.is_blank)
                ):
                    self.state = state
                    return
                if left > 0 and not (state.is_blank or state.has_placeholder):
                    pause = min(left, _SLOW_POLL_SECONDS)
            await asyncio.sleep(pause)

    def timeout_detail(self) -> str:
        if self._lacks_selector:
            return f"Nothing matched wait_for ({self._wait_for}) in time; check the selector."
        return "The page did not finish in the browser in time; retry with a longer timeout."

    def _is_busy(self, state: PageState) -> bool:
        """Polling and repeating timers count only while the page is blank or a placeholder."""
        if state.is_blank or state.has_placeholder:
            return state.is_ticking or bool(self._requests)
        return state.has_timers or not all(self._requests.values())

    def _wait_limits(self, state: PageState, for_selector: bool) -> tuple[float, float]:
        if self._wait_for and for_selector:
            return _QUIET_SECONDS, 1.0
        if state.is_blank or state.has_placeholder:
            waits_it_out = state.is_blank and not all(self._requests.values())
            return _WAITING_QUIET_SECONDS, inf if waits_it_out else _WAITING_BUSY_SECONDS
        return _QUIET_SECONDS, _BUSY_SECONDS

    def on_request(self, request: Request) -> None:
        if request.is_navigation_request() and not request.frame.parent_frame:
            self._requests.clear()
        elif request.resource_type in self._awaited:
            # Long numbers are times. A GraphQL server gets each query at the same address.
            kind = hash((_LONG_NUMBER.sub("", request.url), request.post_data_buffer))
            self._made[kind] += 1
            self._requests[request] = self._made[kind] > _REPEATS

    def on_request_end(self, request: Request) -> None:
        if self._requests.pop(request, True) is False:
            self._last_end = time.monotonic()

    async def _poll(self) -> PageState | None:
        """None between two documents."""
        with suppress(TypeError):
            return PageState(*await self._tab.evaluate(self._call))
        return None
