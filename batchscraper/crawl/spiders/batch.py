"""The batch spider: `scrapy crawl batch -a urls=...`."""

import logging
import os
import signal
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from importlib import import_module
from tempfile import TemporaryFile
from typing import IO, Any, Self, cast

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES
from twisted.python.failure import Failure

from batchscraper.contracts import load_contract
from batchscraper.crawl.command import running_command
from batchscraper.crawl.console import say
from batchscraper.crawl.downloader.fetch import META_KEY, Answer, Fetch, ResponseError, fetch_of
from batchscraper.crawl.feeds.check import check_feeds
from batchscraper.crawl.feeds.lineset import LineSet
from batchscraper.crawl.opening import check_can_fetch, open_run, open_run_on
from batchscraper.crawl.run import Run, as_command_error
from batchscraper.crawl.scrapyd.job import Job
from batchscraper.crawl.stages.emit import Emitter
from batchscraper.lists.source import open_items, write_items
from batchscraper.model.errors import CommandError, ExitCode
from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError, failed
from batchscraper.model.urls import without_credentials

logger = logging.getLogger(__name__)

ADDON = "batchscraper.crawl.addon.Addon"
_THIS_MODULE = "batchscraper.crawl.spiders.batch"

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
    job: Job | None = None  # under Scrapyd
    _refusal: CommandError | None = None
    _items: IO[bytes] | None = None  # a list that a program gave, in place of urls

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
        if __name__ != _THIS_MODULE:
            # `scrapy runspider` loads a second copy of this file, which the add-on would not know.
            installed = import_module(_THIS_MODULE).BatchSpider
            return cast(Self, installed.from_crawler(crawler, *args, **kwargs))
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
            if not spider.is_command:
                raise refusal from None
            say(f"Error: {refusal}")
            spider._refusal = refusal
            spider.set_exit_code(refusal.exit_code)
        return spider

    @property
    def error(self) -> CommandError | None:
        """What kept the run from starting, or from finishing."""
        return self.run.error if self.has_run else self._refusal

    @property
    def is_command(self) -> bool:
        """Whether the process is there for this crawl, rather than a program that embeds it."""
        return bool(self._command) or self.settings.getbool("BATCHSCRAPER_IS_COMMAND")

    @property
    def has_run(self) -> bool:
        return hasattr(self, "emitter")

    def set_exit_code(self, code: ExitCode) -> None:
        self.exit_code = code
        if self._command:
            self._command.exitcode = int(code)
        if self.job:
            self.job.report_end(code, self.error)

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
        if job_id := getattr(self, "_job", None):
            self.job = Job(job_id, self.crawler)
        if not hasattr(self, "run"):
            self.run = self._open_run()
        self.emitter = Emitter(self.run)
        if self.job:
            self.job.follow(self.run)

    def _open_run(self) -> Run:
        arguments = self.job.resolve(self._arguments) if self.job else self._arguments
        given = {
            name: os.fspath(value) if isinstance(value, os.PathLike) else value
            for name, value in (self._default_options() | arguments).items()
        }
        if given.get("urls") is None or isinstance(given["urls"], str):
            return self._open_list(given)
        with TemporaryFile() as self._items:
            write_items(given.pop("urls"), self._items)
            return self._open_list(given)

    def _open_list(self, given: dict[str, Any]) -> Run:
        options = Options.parse(given)
        feeds = check_feeds(self.crawler, options.urls)
        if not self._items:
            return open_run(options, feeds)
        contract = load_contract(options.contract)
        check_can_fetch(options, contract)
        with open_items(self._items, options) as urls:
            return open_run_on(urls, contract, options, feeds)

    def _default_options(self) -> dict[str, Any]:
        from_settings = {
            option: self.settings[setting]
            for option, setting in _SETTING_OF_OPTION.items()
            if (self.settings.getpriority(setting) or 0) > SETTINGS_PRIORITIES["command"]
        }
        names = [name for name in Options.model_fields if hasattr(self, name)]
        from_class = {name: getattr(self, name) for name in names}
        if self.start_urls:
            from_class.setdefault("urls", self.start_urls)
        # A list that is given takes the place of the class's, whichever option names it.
        if self._arguments.keys() & {"urls", "urls_from"}:
            from_class |= {"urls": None, "urls_from": None}
        return from_settings | from_class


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
