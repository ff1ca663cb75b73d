"""How the Scrapy components of this package get the run: once, when Scrapy builds them."""

from typing import Protocol, Self, cast

from scrapy.crawler import Crawler

from batchscraper.crawl.run import Run


class _HasRun(Protocol):
    run: Run


class Component:
    """Base class of our Scrapy components, which are built as `cls(crawler, run)`."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._crawler = crawler
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, run_of(crawler))


def run_of(crawler: Crawler) -> Run:
    """For a class that cannot be a Component. Call it only while that class is being built."""
    return cast(_HasRun, crawler.spider).run
