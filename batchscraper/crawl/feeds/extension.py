"""Scrapy's feeds, held to the promise: each gets every row once, or the run fails."""

import os
from pathlib import Path
from typing import Any

import orjson
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage

from batchscraper.crawl.feeds.check import APPENDABLE
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.model.errors import CommandError


class ResumableFeedExporter(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._spider = spider_of(crawler)
        self._run = self._spider.run

    def open_spider(self, spider: Spider) -> None:
        try:
            super().open_spider(spider)
            for slot in self.slots:
                if isinstance(slot.storage, FileFeedStorage) and slot.storage.write_mode == "ab":
                    self._rewind(Path(slot.storage.path), _names_its_rows(slot))
        except Exception as error:
            self.slots = []
            self._run.abort(error)

    def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            super().item_scraped(item, spider)
        except Exception as error:
            self._fail(error)

    async def close_spider(self, spider: Spider) -> None:
        batch, fed = self._run.exported, self._run.lines_fed
        # A paused run still gives one row per entry, the unfinished ones as pending.
        if batch and self.slots and len(fed) < batch.stored.total:
            try:
                self._run.ledger.admission.admit_all(batch.id, batch.options.is_staged)
                for stored in self._run.ledger.rows.in_list_order(batch.stored):
                    if stored.row["line"] not in fed:
                        self.item_scraped(stored.row, spider)
            except Exception as error:
                self._run.abort(error)
        await super().close_spider(spider)

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        try:
            await super()._close_slot(slot, spider)
        except Exception as error:
            self._fail(error)
        if self.crawler.stats.get_value(f"feedexport/failed_count/{type(slot.storage).__name__}"):
            self._fail("it could not be stored")

    def _rewind(self, path: Path, names_its_rows: bool) -> None:
        """A resumed run sends all rows again, so they first leave an appended feed."""
        assert self._run.exported
        stored = self._run.exported.stored
        size = path.stat().st_size if path.is_file() else 0
        # Scrapyd names the feed after the job, so what is there is this job's own.
        is_the_jobs = path.stem == self._run.job_id
        start = 0 if is_the_jobs else stored.feeds.get(str(path.absolute()), size)
        if start < size and names_its_rows and not is_the_jobs:
            start = self._remove_own_rows(path, start)
        elif start < size:
            os.truncate(path, start)
        stored.feeds[str(path.absolute())] = min(start, size)
        self._run.ledger.batches.save_settings(stored)

    def _remove_own_rows(self, path: Path, start: int) -> int:
        """What others have appended since the batch began stays. Returns the new size."""
        with path.open("rb") as source, path.open("r+b") as target:
            source.seek(start)
            target.seek(start)
            target.writelines(line for line in source if not self._is_own(line))
            return target.truncate()

    def _is_own(self, text: bytes) -> bool:
        assert self._run.exported
        try:
            row = orjson.loads(text)
        except orjson.JSONDecodeError:
            return not text.endswith(b"\n")  # a kill cut it short
        if not isinstance(row, dict) or not isinstance(row.get("line"), int):
            return False
        own = self._run.ledger.rows.at_line(self._run.exported.stored, row["line"])
        return own is not None and own.row["url"] == row.get("url")

    def _fail(self, cause: object) -> None:
        self._run.abort(
            CommandError(
                f"A feed could not be written ({cause}). Nothing is lost: fix that, and run the "
                "same command again."
            )
        )


def _names_its_rows(slot: FeedSlot) -> bool:
    """Whether each line of the feed is a row that shows which entry it is for."""
    fields = slot.feed_options["fields"]
    shown = fields.values() if isinstance(fields, dict) else fields
    return slot.format in APPENDABLE and (not fields or {"line", "url"} <= set(shown))
