"""Checks the feeds before a run touches any output."""

import os
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter
from w3lib.url import file_uri_to_path

from batchscraper.model.errors import InputError

APPENDABLE = frozenset({"jsonlines", "jsonl", "jl"})


class LocalFeed(NamedTuple):
    """A feed that is written to a local file."""

    path: Path
    is_occupied: bool  # appending would break it, unless its rows are this batch's own


def check_feeds(crawler: Crawler, list_path: str | None) -> list[LocalFeed]:
    """The feeds that are local files. Raises InputError for one that cannot be written."""
    local: list[LocalFeed] = []
    if not crawler.settings.getdict("FEEDS"):
        return local
    try:
        feeds = FeedExporter(crawler).feeds
    except NotConfigured:
        raise InputError("A feed has an unknown format or storage.") from None
    for uri, feed in feeds.items():
        if feed["format"] == "xlsx" and (feed["fields"] or feed["batch_item_count"]):
            raise InputError(
                f"The feed {uri} is a whole workbook; it takes neither fields nor a batch size."
            )
        scheme = urlsplit(uri).scheme
        if scheme not in ("", "file") and not PureWindowsPath(uri).drive:
            continue
        path = Path(file_uri_to_path(uri) if scheme == "file" else uri).absolute()
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise InputError(f"The feed {uri} cannot be written.")
        if list_path and os.path.exists(list_path) and nearest.samefile(list_path):  # noqa: PTH110
            raise InputError(f"The feed {uri} is the list itself; give it another name.")
        appends = not feed.get("overwrite") and feed["format"] not in APPENDABLE
        local.append(LocalFeed(path, appends and path.is_file() and path.stat().st_size > 0))
    return local
