"""The batch spider: `scrapy crawl batch -a urls=...`."""

import os
import signal
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from tempfile import TemporaryFile
from typing import IO, Any, Self, cast

from scrapy import Spider
from scrapy.crawler import Crawler

from batchscraper.contracts import load_contract
from batchscraper.crawl import compat
from batchscraper.crawl.command import running_command
from batchscraper.crawl.console import say
from batchscraper.crawl.feeds.check import check_feeds
from batchscraper.crawl.opening import check_can_fetch, plan_for, plan_for_list
from batchscraper.crawl.plan import Plan
from batchscraper.crawl.run import Run, as_command_error
from batchscraper.crawl.scrapyd.job import Job
from batchscraper.crawl.setting_options import option_defaults, with_default_headers
from batchscraper.crawl.shortcuts import has_projects_middlewares
from batchscraper.crawl.stages.emit import EmitStage
from batchscraper.lists.source import open_items, write_items
from batchscraper.model.errors import CommandError, ExitCode
from batchscraper.model.options import Options
from batchscraper.settings import FEED_EXPORTERS

ADDON = "batchscraper.crawl.addon.Addon"
_THIS_MODULE = "batchscraper.crawl.spiders.batch"


class BatchSpider(Spider):
    """Yields one row for each entry of a list. A subclass may set options as class attributes."""

    name = "batch"
    run: Run
    job: Job | None = None  # under Scrapyd
    _refusal: CommandError | None = None
    _items: IO[bytes] | None = None  # a list that a program gave, in place of urls

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        # Scrapyd adds arguments of its own, such as _job.
        own = {key: arguments.pop(key) for key in list(arguments) if key.startswith("_")}
        super().__init__(name, **own)
        self._arguments = arguments
        self._command = running_command()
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
        crawler.settings["FEED_EXPORTERS"].update(FEED_EXPORTERS, "addon")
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
        return hasattr(self, "run")

    def set_exit_code(self, code: ExitCode) -> None:
        self.exit_code = code
        if self._command:
            self._command.exitcode = int(code)
        if self.job:
            self.job.report_end(code, self.error)

    async def start(self) -> AsyncIterator[Any]:
        if not self.has_run:
            return
        emit = self.crawler.get_extension(EmitStage)
        assert emit
        # Scrapy spends several turns of the loop on each item that is yielded. A service needs
        # those turns for its urgent rows.
        must_yield = (
            type(self).start is not BatchSpider.start
            or has_projects_middlewares(self.crawler, "SPIDER_MIDDLEWARES")
            or self.run.stays_open
        )
        try:
            async for item in emit.items():
                if must_yield:
                    yield item
                else:
                    compat.send_to_pipelines(self.crawler.engine, item)
        except Exception as error:
            self.run.abort(error)

    def _open(self) -> None:
        if job_id := getattr(self, "_job", None):
            self.job = Job(job_id, self.crawler)
        plan = self.make_plan()
        with ExitStack() as undo:
            undo.push(plan.resources)
            self.run = Run(self.crawler, plan, job_id, self.set_exit_code)
            undo.pop_all()
        if self.job:
            self.job.follow(self.run)

    def make_plan(self) -> Plan:
        """Open the list and the folder that the arguments name."""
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

    def _open_list(self, given: dict[str, Any]) -> Plan:
        options = with_default_headers(Options.parse(given), self.settings)
        feeds = check_feeds(self.crawler, options.urls)
        if not self._items:
            return plan_for(options, feeds, self.name)
        contract = load_contract(options.contract)
        check_can_fetch(options, contract)
        with open_items(self._items, options) as urls:
            return plan_for_list(urls, contract, options, feeds, self.name)

    def _default_options(self) -> dict[str, Any]:
        names = [name for name in Options.model_fields if hasattr(self, name)]
        from_class = {name: getattr(self, name) for name in names}
        if self.start_urls:
            from_class.setdefault("urls", self.start_urls)
        # A list that is given takes the place of the class's, whichever option names it.
        if self._arguments.keys() & {"urls", "urls_from"}:
            from_class |= {"urls": None, "urls_from": None}
        return option_defaults(self.settings) | from_class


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
