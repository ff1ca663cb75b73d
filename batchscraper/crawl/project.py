"""The Scrapy project that a crawl runs in: batchscraper's own, or the user's."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from scrapy.settings import SETTINGS_PRIORITIES, Settings
from scrapy.spiderloader import get_spider_loader
from scrapy.utils.conf import closest_scrapy_cfg
from scrapy.utils.project import ENVVAR, get_project_settings

from batchscraper.crawl.console import say
from batchscraper.crawl.spiders.batch import ADDON, BatchSpider
from batchscraper.model.errors import InputError

_OWN_SETTINGS = "batchscraper.settings"
_BELOW_COMMAND_LINE = SETTINGS_PRIORITIES["cmdline"] - 1


class Project(NamedTuple):
    """The settings and the spider class to crawl with."""

    settings: Settings
    spider: type[BatchSpider] = BatchSpider

    def crawl_settings(self, overrides: Mapping[str, Any]) -> Settings:
        """As its spider will have them, under the given values of -s."""
        settings = self.settings.copy()
        self.spider.update_settings(settings)
        settings.setdict(dict(overrides), "cmdline")
        return settings


def own_project() -> Project:
    settings = Settings()
    settings.setmodule(_OWN_SETTINGS, "project")
    return Project(settings)


def current_project(spider_name: str | None) -> Project:
    """The user's project, found as the `scrapy` command finds it, or else our own.

    `spider_name` is the spider that ran the batch, or None if the ledger does not say.
    Raises InputError if the project cannot be loaded.
    """
    if not (os.environ.get(ENVVAR) or closest_scrapy_cfg()):
        return _without_project(spider_name)
    try:
        settings = get_project_settings()
        spiders = _batch_spiders(settings)
    except Exception as error:
        raise InputError(
            f"The Scrapy project here cannot be loaded ({type(error).__name__}: {error}). "
            "Fix it, or run the command outside it."
        ) from None
    module = os.environ.get(ENVVAR, _OWN_SETTINGS)  # Scrapy has set it from scrapy.cfg
    if module == _OWN_SETTINGS:
        return _without_project(spider_name)
    # The spider would add it too late to keep Scrapy's debug log off the terminal.
    settings["ADDONS"].setdefault(ADDON, 0)
    # A project's feeds may hold other runs' items by now, which this batch would replace.
    settings.setdict({"FEEDS": {}, "FEED_URI": None}, _BELOW_COMMAND_LINE)
    if spider_name is None and len(spiders) == 1:
        (spider_name,) = spiders
    if spider_name in spiders:
        say(f"Using the Scrapy settings {module} and the spider {spider_name}.")
        return Project(settings, spiders[spider_name])
    say(f"Using the Scrapy settings {module}.")
    _warn_of_missing(spider_name)
    return Project(settings)


def _without_project(spider_name: str | None) -> Project:
    _warn_of_missing(spider_name)
    return own_project()


def _warn_of_missing(spider_name: str | None) -> None:
    if spider_name not in (None, BatchSpider.name):
        say(
            f"Warning: the spider {spider_name} ran this batch and is not found here, so its "
            "settings and pipelines are not used. Run the command in its project to use them."
        )


def _batch_spiders(settings: Settings) -> dict[str, type[BatchSpider]]:
    loader = get_spider_loader(settings)
    classes = {name: loader.load(name) for name in loader.list()}
    return {name: cls for name, cls in classes.items() if issubclass(cls, BatchSpider)}
