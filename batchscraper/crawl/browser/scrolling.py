"""Scrolls through a page so that its lazy parts load, and finds out whether more would."""

import re
import time
from urllib.parse import urlsplit

from batchscraper.crawl.browser.ending import Ending
from batchscraper.crawl.browser.readiness import Readiness
from batchscraper.crawl.browser.tab import Tab

_MAX_PASSES = 6
_MAX_SECONDS = 10.0
_KEPT_FOR_READING_SECONDS = 4.0
_PAGE_NUMBER = re.compile(r"(/(page|p|seite)?[/-]?\d{1,3})?/?$")


async def scroll_through(
    tab: Tab, readiness: Readiness, ending: Ending, only_look: bool
) -> str | None:
    """Returns the action that would load more, "scroll" or "click", if one would.

    With `only_look`, the user's actions have scrolled, and one more pass shows if that was all.
    """
    until = time.monotonic() + min(_MAX_SECONDS, ending.seconds_left - _KEPT_FOR_READING_SECONDS)
    for _ in range(1 if only_look else _MAX_PASSES):
        if not readiness.state.may_load_on_scroll:
            break
        size, milliseconds = readiness.state.size, max(until - time.monotonic(), 0.5) * 1000
        reached_end = await _call(tab, f"scrollThrough({milliseconds})")
        await readiness.wait(for_selector=False)
        if reached_end and readiness.state.size <= size:
            break
        if time.monotonic() > until:
            return "scroll" if readiness.state.size > size else None
    else:
        return "scroll" if readiness.state.may_load_on_scroll else None
    return "click" if await _call(tab, "offersMore()") else None


def is_next_article(before: str, after: str) -> bool:
    """Whether scrolling has led into another page, which news sites append and name in the URL."""
    return len({_PAGE_NUMBER.sub("", urlsplit(url).path) for url in (before, after)}) > 1


async def _call(tab: Tab, call: str) -> object:
    """A function of watch.js. None if the page went elsewhere meanwhile."""
    return await tab.evaluate(f"__batchscraper.{call}")
