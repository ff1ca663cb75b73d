"""Keeps the person who runs the crawl told of its progress."""

import asyncio
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.meter import meter
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.model.outcomes import Status

_TICK_SECONDS = 0.2


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self._run = spider_of(crawler).run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        progress = cls(crawler)
        crawler.signals.connect(progress._open, signals.spider_opened)
        return progress

    def _open(self) -> None:
        if batch := self._run.exported:
            self._run.spawn(_show(batch))


async def _show(batch: ActiveBatch) -> None:
    with meter(batch.stored.total) as update:
        while True:
            update(batch.counts.total(), batch.counts[Status.SUCCESS])
            await asyncio.sleep(_TICK_SECONDS)
