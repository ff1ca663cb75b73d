"""Shortcuts through Scrapy's engine, where no code of the project's could tell the difference."""

from typing import Any

from pydispatch import dispatcher  # type: ignore[import-untyped]
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure

from batchscraper.crawl.component import Component
from batchscraper.crawl.downloader.fetch import fetch_of
from batchscraper.crawl.run import Run

# These count requests and responses, hold none up, and read no body.
_BUILT_IN = ("batchscraper.crawl.", "scrapy.extensions.", "scrapy.downloadermiddlewares.stats")
# All that CoreStats does at these signals is to add one to a stat.
_CORE_STATS = {
    signals.item_scraped: "item_scraped_count",
    signals.response_received: "response_received_count",
}


def is_projects(component: object) -> bool:
    return not getattr(component, "__module__", "").startswith(_BUILT_IN)


def has_projects_middlewares(crawler: Crawler, setting: str) -> bool:
    named = crawler.settings[setting].items()
    return any(is_projects(load_object(path)) for path, order in named if order is not None)


class QuickSignalManager(SignalManager):
    """Sends a signal without Scrapy's dispatcher if that would only count it, or do nothing.

    A page causes ten signals, and most have no handler.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._counted: dict[object, str] = {}

    def connect(self, receiver: Any, signal: Any, **kwargs: Any) -> None:
        if type(getattr(receiver, "__self__", None)) is CoreStats and signal in _CORE_STATS:
            self._counted[signal] = _CORE_STATS[signal]
        else:
            super().connect(receiver, signal, **kwargs)

    def send_catch_log(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        has_handlers = self._count_and_look(signal, kwargs)
        return super().send_catch_log(signal, **kwargs) if has_handlers else []

    async def send_catch_log_async(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        has_handlers = self._count_and_look(signal, kwargs)
        return await super().send_catch_log_async(signal, **kwargs) if has_handlers else []

    def _count_and_look(self, signal: object, arguments: dict[str, Any]) -> bool:
        if signal in self._counted:
            self.sender.stats.inc_value(self._counted[signal])
        for sender in (arguments.get("sender", self.sender), dispatcher.Any):
            handlers = dispatcher.connections.get(id(sender))
            if handlers and (handlers.get(signal) or handlers.get(dispatcher.Any)):
                return True
        return False


class DirectCallbacks(Component):
    """Without spider middlewares, this extension gives each response straight to its callback.

    Ours yields nothing, and Scrapy's scraper would start three tasks to find that out.
    """

    def __init__(self, crawler: Crawler, run: Run) -> None:
        if has_projects_middlewares(crawler, "SPIDER_MIDDLEWARES"):
            raise NotConfigured
        super().__init__(crawler, run)
        crawler.signals.connect(self._install, signals.spider_opened)

    def _install(self) -> None:
        scraper: Any = self._crawler.engine.scraper
        self._scrape, scraper.enqueue_scrape = scraper.enqueue_scrape, self._call_back

    def _call_back(self, result: Response | Failure, request: Request) -> Any:
        if isinstance(result, Response) and request.callback and fetch_of(request):
            return request.callback(result)
        return self._scrape(result, request)
