"""The `run` operation: one batch, in this process."""

from collections.abc import Mapping
from typing import Any

from batchscraper.crawl.process import crawl_to_end
from batchscraper.model.errors import ExitCode


def run(
    options: Mapping[str, Any], settings: Mapping[str, Any], feeds: list[str] | None = None
) -> ExitCode:
    """As `scrapy crawl batch`, in this process: `settings` are its -s, and `feeds` its -O."""
    return crawl_to_end(options, settings, feeds).exit_code
