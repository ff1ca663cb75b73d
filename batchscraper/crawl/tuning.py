"""Savings in Python and Scrapy themselves. Most act on the whole process, so it must be ours."""

import gc
import logging

from scrapy.settings import Settings
from scrapy.statscollectors import MemoryStatsCollector


class PlainStatsCollector(MemoryStatsCollector):
    """Scrapy's collector, less the hook on every attribute that warns of a `spider` argument."""

    __getattribute__ = object.__getattribute__


def tune_process(settings: Settings) -> None:
    """Call it once the crawl's modules are imported."""
    # They are no garbage, and need not be searched for any.
    gc.freeze()
    gc.set_threshold(20_000)
    # Scrapy makes a debug record of each response and item, and only its handler drops them.
    if settings["LOG_LEVEL"] not in ("DEBUG", logging.DEBUG, "NOTSET", logging.NOTSET):
        core = logging.getLogger("scrapy.core")
        core.setLevel(core.level or logging.INFO)
