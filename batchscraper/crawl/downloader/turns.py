"""Puts a hop that is already in the downloader before the scheduler: robots.txt and host limits."""

import asyncio
from typing import Any

from scrapy.crawler import Crawler

from batchscraper.crawl.downloader.fetch import TURN_KEY, Fetch, RefusalError
from batchscraper.crawl.downloader.requests import ignored, request_for


async def wait_for_turn(crawler: Crawler, fetch: Fetch) -> None:
    """Wait until the scheduler would send the fetch's current URL. Raises PageError."""
    request, place = request_for(fetch), fetch.scheduling.leave
    turn = request.meta[TURN_KEY] = asyncio.Future[None]()
    if not fetch.answer.done():
        crawler.engine.crawl(request)
        if place and fetch.scheduling.leave is place:
            raise ignored(fetch, "it was dropped when it was scheduled")
    either: list[asyncio.Future[Any]] = [turn, fetch.answer]
    try:
        with fetch.download.outside_middlewares():
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    finally:
        was_called_off = turn.cancel()
    if was_called_off:
        raise ignored(fetch, "it was called off")  # nothing is recorded
    if fetch.scheduling.refusal:
        raise RefusalError(fetch.scheduling.refusal)
