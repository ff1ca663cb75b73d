"""The add-on: every setting that the batch spider depends on."""

import logging
import sys
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings

from batchscraper.crawl.console import say
from batchscraper.crawl.cores import usable_cores
from batchscraper.crawl.shortcuts import QuickSignalManager
from batchscraper.crawl.spiders.batch import BatchSpider
from batchscraper.crawl.tuning import tune_process
from batchscraper.extract.frames import SECONDS_PER_PAGE
from batchscraper.model.limits import MAX_BODY_BYTES

_CRAWL = "batchscraper.crawl"
_HANDLER = f"{_CRAWL}.downloader.handler.GuardedDownloadHandler"

# A project's own settings win over these.
_DEFAULTS = {
    "BATCHSCRAPER_NETWORK_PATIENCE": 300,
    "BATCHSCRAPER_READERS": 0,
    "BATCHSCRAPER_READ_SECONDS": SECONDS_PER_PAGE,
    "BATCHSCRAPER_TABS": min(2 * usable_cores(), 8),
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "FEED_EXPORT_ENCODING": "utf-8",
    "LOGSTATS_INTERVAL": 0,
    "REMOTE_CONTROL_ENABLED": False,
    "ROBOTSTXT_OBEY": True,
    "STATS_CLASS": f"{_CRAWL}.tuning.PlainStatsCollector",
    "TELNETCONSOLE_ENABLED": False,
}
# The promise rests on these, so nothing wins over them.
_REQUIRED = {
    "SCHEDULER": f"{_CRAWL}.scheduler.scheduler.LedgerScheduler",
    "DOWNLOADER": f"{_CRAWL}.downloader.downloader.FetchDownloader",
    "ITEM_PROCESSOR": f"{_CRAWL}.pipelines.LosslessPipelineManager",
    "JOBDIR": None,
    # Scrapy starts this many tasks for each response, and our callbacks yield nothing.
    "CONCURRENT_ITEMS": 1,
    # The scheduler keeps the limits; the downloader only gets what may go at once.
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2**20,
    "DOWNLOAD_DELAY": 0,
    "AUTOTHROTTLE_ENABLED": False,
}
# Scrapy's own middlewares and schemes are replaced, or would lose or leak rows.
_BASES: dict[str, dict[str, Any]] = {
    "SPIDER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {"scrapy.downloadermiddlewares.stats.DownloaderStats": 850},
    # As the base, ours gives way to a project's handler, and is what that one falls back on.
    "DOWNLOAD_HANDLERS_BASE": {"http": _HANDLER, "https": _HANDLER},
}
# Settings that have no effect here, and what does their job.
_REPLACED = {
    "JOBDIR": "the same command resumes from the output folder",
    "HTTPCACHE_ENABLED": "the option max_age reuses stored pages",
    "AUTOTHROTTLE_ENABLED": "per_host and delay set the pace, which slows at a 429 or 503",
    "SCHEDULER": "batchscraper's scheduler takes its requests from the list",
    "DOWNLOADER": "batchscraper's downloader ties each request to its row",
}
_COMPONENTS: dict[str, dict[str, Any]] = {
    "DOWNLOADER_MIDDLEWARES": {
        f"{_CRAWL}.middlewares.blocks.BlocksMiddleware": 60,
        f"{_CRAWL}.middlewares.rendering.RenderingMiddleware": 65,
        f"{_CRAWL}.middlewares.errors.ErrorsMiddleware": 80,
        f"{_CRAWL}.middlewares.headers.HeadersMiddleware": 500,
        f"{_CRAWL}.middlewares.redirects.RedirectsMiddleware": 600,
        f"{_CRAWL}.middlewares.cookies.ChainCookiesMiddleware": 700,
        f"{_CRAWL}.middlewares.decoding.DecodingMiddleware": 840,
    },
    "ITEM_PIPELINES": {
        f"{_CRAWL}.pipelines.ValidationPipeline": -10,
    },
    "EXTENSIONS": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        f"{_CRAWL}.feeds.extension.ResumableFeedExporter": 0,
        f"{_CRAWL}.stages.admit.AdmitStage": 0,
        f"{_CRAWL}.stages.read.ReadStage": 0,
        f"{_CRAWL}.stages.llm.LlmStage": 0,
        f"{_CRAWL}.stages.emit.EmitStage": 0,
        f"{_CRAWL}.extensions.progress.Progress": 0,
        f"{_CRAWL}.extensions.stopping.Stopping": 0,
        f"{_CRAWL}.shortcuts.DirectCallbacks": 0,
        f"{_CRAWL}.stages.close.CloseStage": 0,
    },
    "FEED_EXPORTERS": {
        "csv": f"{_CRAWL}.feeds.exporters.RowCsvExporter",
        "xml": f"{_CRAWL}.feeds.exporters.RowXmlExporter",
    },
}
_ABOVE_COMMAND_LINE = 50


class Addon:
    """The Scrapy add-on. It acts only on a crawler whose spider is a BatchSpider."""

    def __init__(self, spider: BatchSpider) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, BatchSpider):
            raise NotConfigured
        crawler.signals = QuickSignalManager(crawler)  # handlers stay: they belong to the sender
        return cls(crawler.spider)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.set("LOG_LEVEL", _log_level(settings), "addon")
        if sys.platform != "win32" and "twisted.internet.reactor" not in sys.modules:
            settings.set("ASYNCIO_EVENT_LOOP", "uvloop.Loop", "addon")

    def update_settings(self, settings: Settings) -> None:
        settings.setdict(_DEFAULTS | {"LOG_LEVEL": _log_level(settings)}, "addon")
        if not settings.getbool("REMOTE_CONTROL_ENABLED"):
            # Importing its web server takes a tenth of the start-up, and Scrapy would do so
            # for a None in EXTENSIONS too.
            settings["EXTENSIONS_BASE"].pop("scrapy.extensions.remote_control.RemoteControl", None)
        if not self._spider.has_run:
            settings["EXTENSIONS"]["scrapy.extensions.feedexport.FeedExporter"] = None
            settings.set("JOBDIR", None, _ABOVE_COMMAND_LINE)
            settings.set("FEEDS", {}, _ABOVE_COMMAND_LINE)
            settings.set("ITEM_PIPELINES", {}, _ABOVE_COMMAND_LINE)
            return
        _name_replaced_settings(settings)
        run = self._spider.run
        entries = run.exported.stored.total if run.exported else run.options.concurrency
        if run.sockets.requests < min(run.options.concurrency, entries):
            say(f"The system's limit on open files allows a concurrency of {run.sockets.requests}.")
        limits = {
            "DOWNLOAD_MAXSIZE": min(
                settings.getint("DOWNLOAD_MAXSIZE") or MAX_BODY_BYTES, MAX_BODY_BYTES
            ),
            # Our downloader ignores it, but a project's handler sizes its pool by it.
            "CONCURRENT_REQUESTS": run.sockets.requests,
            "BATCHSCRAPER_TABS": min(settings.getint("BATCHSCRAPER_TABS"), run.sockets.tabs),
        }
        settings.setdict(_REQUIRED | limits, _ABOVE_COMMAND_LINE)
        for name, base in _BASES.items():
            # Each entry keeps the lowest priority, so that the project's own win.
            settings.set(name, BaseSettings(base, "default"), _ABOVE_COMMAND_LINE)
        for name, components in _COMPONENTS.items():
            settings[name].update(components, "addon" if name == "FEED_EXPORTERS" else "cmdline")
        if self._spider.is_command:
            tune_process(settings)


def _name_replaced_settings(settings: Settings) -> None:
    middlewares = settings["DOWNLOADER_MIDDLEWARES"].items()
    has_own_cache = any("HttpCache" in str(name) and order for name, order in middlewares)
    for name, replacement in _REPLACED.items():
        is_set = (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["default"]
        is_on = settings.getbool(name) if name.endswith("_ENABLED") else settings[name]
        if is_set and is_on and not (name == "HTTPCACHE_ENABLED" and has_own_cache):
            say(f"{name} has no effect on a batch: {replacement}.")


def _log_level(settings: BaseSettings) -> int:
    """On a terminal, ordinary failures are for the summary to report."""
    return logging.INFO if settings["LOG_FILE"] else logging.WARNING
