"""Runs the spider in this process, as `scrapy crawl batch` would. Possible once per process."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.utils.conf import feed_process_params_from_cli

from batchscraper.crawl.plan import Plan
from batchscraper.crawl.project import Project, own_project
from batchscraper.crawl.spiders.batch import BatchSpider
from batchscraper.model.errors import CommandError, ExitCode, InputError
from batchscraper.settings import FEED_EXPORTERS


class Ending(NamedTuple):
    """How a crawl ended, and the folder that it wrote."""

    exit_code: ExitCode
    error: CommandError | None = None
    folder: Path | None = None


def crawl_plan(
    plan: Plan, overrides: Mapping[str, Any], project: Project | None = None
) -> ExitCode:
    """Crawl what the caller has opened itself, as retry, reprocess and the daemon do."""
    settings, spider = project or own_project()
    members: dict[str, Any] = {"make_plan": lambda self: plan}
    if _needs_arguments(spider):  # the ledger does not keep them
        members["__init__"] = BatchSpider.__init__
    planned = type(spider.__name__, (spider,), members)
    return crawl_to_end({}, overrides, project=Project(settings, planned)).exit_code


def _needs_arguments(spider: type[BatchSpider]) -> bool:
    try:
        inspect.signature(spider).bind()
    except TypeError:
        return True
    return False


def crawl_to_end(
    arguments: Mapping[str, Any],
    overrides: Mapping[str, Any],
    feeds: list[str] | None = None,
    project: Project | None = None,
) -> Ending:
    """`overrides` are Scrapy settings, and `feeds` are the values of -O."""
    settings, spider_class = project or own_project()
    settings.set("BATCHSCRAPER_IS_COMMAND", True)
    settings.setdict(dict(overrides), "cmdline")
    if feeds:
        settings["FEED_EXPORTERS"].update(FEED_EXPORTERS, "addon")
        try:
            settings.set(
                "FEEDS",
                feed_process_params_from_cli(settings, [], overwrite_output=feeds),
                "cmdline",
            )
        except UsageError as error:
            raise InputError(str(error)) from None
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(spider_class)
    process.crawl(crawler, **arguments)
    process.start()
    if process.bootstrap_failed:
        return Ending(ExitCode.UNFINISHED)
    spider = crawler.spider
    if not isinstance(spider, BatchSpider):
        return Ending(ExitCode.INTERRUPTED)
    folder = spider.run.ledger.folder if spider.has_run else None
    return Ending(spider.exit_code, spider.error, folder)
