"""Runs the spider in this process, as `scrapy crawl batch` would. Possible once per process."""

from collections.abc import Mapping
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.conf import feed_process_params_from_cli

from batchscraper.crawl.spiders.batch import BatchSpider
from batchscraper.model.errors import ExitCode, InputError


def crawl(
    arguments: Mapping[str, Any], overrides: Mapping[str, Any], feeds: list[str] | None = None
) -> ExitCode:
    """`overrides` are Scrapy settings, and `feeds` are the values of -O."""
    settings = Settings({"BATCHSCRAPER_IS_COMMAND": True})
    settings.setmodule("batchscraper.settings", "project")
    settings.setdict(dict(overrides), "cmdline")
    if feeds:
        try:
            settings.set(
                "FEEDS",
                feed_process_params_from_cli(settings, [], overwrite_output=feeds),
                "cmdline",
            )
        except UsageError as error:
            raise InputError(str(error)) from None
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(BatchSpider)
    process.crawl(crawler, **arguments)
    process.start()
    if process.bootstrap_failed:
        return ExitCode.UNFINISHED
    spider = crawler.spider
    return spider.exit_code if isinstance(spider, BatchSpider) else ExitCode.INTERRUPTED
