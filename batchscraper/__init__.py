"""A list of URLs in, exactly one row per entry out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from batchscraper.crawl.spiders.batch import BatchSpider
    from batchscraper.model.errors import CommandError, InputError
    from batchscraper.operations.scrape import Result, scrape

__all__ = ["BatchSpider", "CommandError", "InputError", "Result", "scrape"]
__version__ = "0.2.0"

# Imported on first use: every command and every reader process starts with this module.
_HOMES = {
    "BatchSpider": "crawl.spiders.batch",
    "CommandError": "model.errors",
    "InputError": "model.errors",
    "Result": "operations.scrape",
    "scrape": "operations.scrape",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
