"""The shape that every stage has."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from typing import ClassVar

from scrapy import signals
from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.component import Component
from batchscraper.crawl.inbox import StageName
from batchscraper.crawl.run import Run


class Stage(Component, ABC):
    """A step in a page's life. `run.wake(name, batch)` leads to a call of `work(batch)`."""

    name: ClassVar[StageName]

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._ledger = run.ledger
        self._inbox = run.inboxes[self.name]
        crawler.signals.connect(self.open, signals.engine_started)
        crawler.signals.connect(self.close, signals.spider_closed)

    def open(self) -> None:
        """Start serving the inbox."""
        self._run.spawn(self._serve())

    @abstractmethod
    def work(self, batch: ActiveBatch) -> object:
        """Take from the ledger what the batch has for this stage, which may be nothing."""

    async def close(self) -> None:
        """Release what the stage holds."""

    async def _serve(self) -> None:
        async for batch in self._woken():
            self.work(batch)

    async def _woken(self) -> AsyncIterator[ActiveBatch]:
        while batch := await self._inbox.get():
            if self._run.is_active(batch):  # it may have ended since
                yield batch
