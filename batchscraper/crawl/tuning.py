"""Savings in Python and Scrapy themselves. Most act on the whole process, so it must be ours."""

import gc
import inspect
import logging
import sys
from importlib import import_module
from types import FrameType, ModuleType

from scrapy.settings import Settings
from scrapy.statscollectors import MemoryStatsCollector


class PlainStatsCollector(MemoryStatsCollector):
    """Scrapy's collector, less the hook on every attribute that warns of a `spider` argument."""

    __getattribute__ = object.__getattribute__


def import_downloader() -> None:
    """Scrapy inspects the stack as it imports this, which takes a fifth of the start-up.

    For each frame `inspect` would search the files of all modules, though a frame names its own.
    """
    search = inspect.getmodule

    def module_of(thing: object, filename: str | None = None) -> ModuleType | None:
        if isinstance(thing, FrameType):
            return sys.modules.get(thing.f_globals.get("__name__", ""))
        return search(thing, filename)

    inspect.getmodule = module_of  # type: ignore[assignment]
    try:
        import_module("scrapy.core.downloader.handlers.http11")
    finally:
        inspect.getmodule = search


def tune_process(settings: Settings) -> None:
    """Call it once the crawl's modules are imported."""
    # They are no garbage, and need not be searched for any.
    gc.freeze()
    gc.set_threshold(20_000)
    # Scrapy makes a debug record of each response and item, and only its handler drops them.
    if settings["LOG_LEVEL"] not in ("DEBUG", logging.DEBUG, "NOTSET", logging.NOTSET):
        core = logging.getLogger("scrapy.core")
        core.setLevel(core.level or logging.INFO)
