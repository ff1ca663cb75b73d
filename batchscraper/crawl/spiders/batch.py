"""The batch spider: `scrapy crawl batch -a urls=...`."""

import logging
import signal
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any, Self, cast

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES
from twisted.python.failure import Failure

from batchscraper.crawl.command import running_command
from batchscraper.crawl.console import say
from batchscraper.crawl.emitter import Emitter
from batchscraper.crawl.feed_check import check_feeds
from batchscraper.crawl.fetching.fetch import META_KEY, Answer, Fetch, ResponseError, fetch_of
from batchscraper.crawl.lineset import LineSet
from batchscraper.crawl.opening import open_run
from batchscraper.crawl.run import Run, as_command_error
from batchscraper.model.errors import ExitCode
from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError, failed
from batchscraper.model.urls import without_credentials

logger = logging.getLogger(__name__)

ADDON = "batchscraper.crawl.addon.Addon"

# Scrapy's own settings give the default of the option that takes their place.
_SETTING_OF_OPTION = {
    "concurrency": "CONCURRENT_REQUESTS",
    "per_host": "CONCURRENT_REQUESTS_PER_DOMAIN",
    "delay": "DOWNLOAD_DELAY",
    "timeout": "DOWNLOAD_TIMEOUT",
    "retries": "RETRY_TIMES",
    "user_agent": "USER_AGENT",
}


class BatchSpider(Spider):
    """Yields one row for each entry of a list. A subclass may set options as class attributes."""

    name = "batch"
    run: Run
    emitter: Emitter

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        # Scrapyd adds its own arguments, such as _job. A run is passed when it is open already.
        own = {
            key: arguments.pop(key)
            for key, value in list(arguments.items())
            if key.startswith("_") or isinstance(value, Run)
        }
        super().__init__(name, **own)
        self._arguments = arguments
        self._command = running_command()
        self.lines_fed = LineSet()
        # Until the run has closed in good order, it counts as interrupted.
        self.set_exit_code(ExitCode.INTERRUPTED)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        # The spider brings its add-on along, into any project or none.
        crawler.settings["ADDONS"].setdefault(ADDON, 0)
        try:
            with _interruptible():
                spider._open()
        except KeyboardInterrupt:
            spider.set_exit_code(ExitCode.INTERRUPTED)
        except Exception as error:
            refusal = as_command_error(error)
            if not spider._command and not crawler.settings.getbool("BATCHSCRAPER_IS_COMMAND"):
                raise refusal from None
            say(f"Error: {refusal}")
            spider.set_exit_code(refusal.exit_code)
        return spider

    @property
    def has_run(self) -> bool:
        return hasattr(self, "emitter")

    def set_exit_code(self, code: ExitCode) -> None:
        self.exit_code = code
        if self._command:
            self._command.exitcode = int(code)

    async def start(self) -> AsyncIterator[Any]:
        if not self.has_run:
            return
        try:
            async for item in self.emitter.items(replay=bool(self.settings.getdict("FEEDS"))):
                yield item
        except Exception as error:
            self.run.abort(error)

    def request_for(self, fetch: Fetch) -> Request:
        """The request for a fetch's current hop."""
        return Request(
            without_credentials(fetch.url),
            callback=self.answered,
            errback=self.failed,
            # One slot for all: Scrapy would keep one in memory for each host.
            meta={META_KEY: fetch, "download_slot": "batch"},
            dont_filter=True,
        )

    def answered(self, response: Response) -> None:
        _fetch(response.request).finish(Answer(response, None))

    def failed(self, failure: Failure) -> None:
        """Every failure ends here, and from here goes on to become a row."""
        error, fetch = failure.value, _fetch(getattr(failure, "request", None))
        if not isinstance(error, PageError):
            if not fetch.answer.done():
                logger.error("A request failed unexpectedly: %s", failure.getTraceback())
            detail = f"The request raised {type(error).__name__}; see the log."
            error = PageError(failed("internal_error", detail))
        fetch.finish(Answer(error.response if isinstance(error, ResponseError) else None, error))

    def _open(self) -> None:
        if not hasattr(self, "run"):
            options = Options.parse(self._default_options() | self._arguments)
            self.run = open_run(options, check_feeds(self.crawler, options.urls))
        self.emitter = Emitter(self.run)

    def _default_options(self) -> dict[str, Any]:
        from_settings = {
            option: self.settings[setting]
            for option, setting in _SETTING_OF_OPTION.items()
            if (self.settings.getpriority(setting) or 0) > SETTINGS_PRIORITIES["command"]
        }
        names = [name for name in Options.model_fields if hasattr(self, name)]
        return from_settings | {name: getattr(self, name) for name in names}


def spider_of(crawler: Crawler) -> BatchSpider:
    return cast(BatchSpider, crawler.spider)


def _fetch(request: Request | None) -> Fetch:
    fetch = request and fetch_of(request)
    assert fetch
    return fetch


@contextmanager
def _interruptible() -> Iterator[None]:
    """Scrapy would only queue a Ctrl-C until the list is read, which may be never."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    scrapys = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, scrapys)
