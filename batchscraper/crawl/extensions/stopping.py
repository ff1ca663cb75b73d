"""Stops the run as soon as Scrapy begins to close, for Ctrl-C or for any other reason."""

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from batchscraper.crawl import compat
from batchscraper.crawl.component import Component
from batchscraper.crawl.run import Run

_WATCH_SECONDS = 0.05


class Stopping(Component):
    """The extension that stops the run. It polls: Scrapy signals only once all downloads end."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._watch = create_looping_call(self._look)
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._end, signals.spider_closed)

    def _start(self) -> None:
        self._watch.start(_WATCH_SECONDS, now=False)

    def _end(self) -> None:
        if self._watch.running:
            self._watch.stop()

    def _look(self) -> None:
        if compat.is_closing(self._crawler.engine):
            self._run.stop()
            compat.finish_closing_scraper(self._crawler.engine)
