"""Stops the run as soon as Scrapy begins to close, for Ctrl-C or for any other reason."""

from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from batchscraper.crawl.spiders.batch import spider_of

_WATCH_SECONDS = 0.05


class Stopping:
    """It has to look, as Scrapy sends no signal until every download has ended by itself."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._watch = create_looping_call(self._look)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        stopping = cls(crawler)
        crawler.signals.connect(stopping._start, signals.engine_started)
        crawler.signals.connect(stopping._end, signals.spider_closed)
        return stopping

    def _start(self) -> None:
        self._watch.start(_WATCH_SECONDS, now=False)

    def _end(self) -> None:
        if self._watch.running:
            self._watch.stop()

    def _look(self) -> None:
        engine = self._crawler.engine
        if not engine._slot or engine._slot.closing is None:
            return
        spider_of(self._crawler).run.stop()
        # A scraper that closed during an item from start() never notices that item's end.
        scraping = engine.scraper.slot
        if scraping is not None and scraping.closing is not None and not scraping.closing.called:
            engine.scraper._check_if_closing()
