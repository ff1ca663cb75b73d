"""Keeps the person who runs the crawl told of its progress."""

import asyncio

from scrapy import signals
from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.component import Component
from batchscraper.crawl.meter import meter
from batchscraper.crawl.run import Run
from batchscraper.model.reasons import Status

_TICK_SECONDS = 0.2


class Progress(Component):
    """The extension that shows the progress meter."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        crawler.signals.connect(self._open, signals.spider_opened)

    def _open(self) -> None:
        if batch := self._run.exported:
            self._run.spawn(_show(batch))


async def _show(batch: ActiveBatch) -> None:
    with meter(batch.stored.total) as update:
        while True:
            update(batch.counts.total(), batch.counts[Status.SUCCESS])
            await asyncio.sleep(_TICK_SECONDS)
