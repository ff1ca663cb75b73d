"""The extension that replaces Scrapy's FeedExporter."""

import os
import shutil
from collections import deque
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self

import orjson
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage

from batchscraper.crawl.component import run_of
from batchscraper.crawl.feeds.check import APPENDABLE
from batchscraper.crawl.run import Run
from batchscraper.ledger.errors import is_damage
from batchscraper.model.errors import CommandError


class ResumableFeedExporter(FeedExporter):
    """Gives each feed every row exactly once, also after a resume, or else fails the run."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler)
        self._run = run
        self._unstored: set[FeedSlot] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        exporter = cls(crawler, run_of(crawler))
        crawler.signals.connect(exporter.open_spider, signals.spider_opened)
        crawler.signals.connect(exporter.item_scraped, signals.item_scraped)
        crawler.signals.connect(exporter.close_spider, signals.spider_closed)
        crawler.signals.connect(exporter._slot_closed, signals.feed_slot_closed)
        return exporter

    def open_spider(self, spider: Spider) -> None:
        try:
            super().open_spider(spider)
            for slot in self.slots:
                if not isinstance(slot.storage, FileFeedStorage):
                    continue
                if slot.storage.write_mode == "ab":
                    self._rewind(Path(slot.storage.path), _has_identifiable_rows(slot))
                else:
                    self._keep_copy(Path(slot.storage.path))
        except Exception as error:
            self.slots = []
            self._run.abort(error)

    def item_scraped(self, item: Any, spider: Spider) -> None:
        before = self.slots
        try:
            super().item_scraped(item, spider)
        except Exception as error:
            self._fail(error)
        for slot in before:
            if slot not in self.slots:  # it is full, by FEED_EXPORT_BATCH_ITEM_COUNT
                self._prepare_to_close(slot)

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
        self.slots = list(filter(self._prepare_to_close, self.slots))
        await super().close_spider(spider)
        if self._unstored:
            self._fail("it could not be stored")

    def _prepare_to_close(self, slot: FeedSlot) -> bool:
        """Do the writing that Scrapy would do in a task whose errors nobody sees."""
        try:
            if slot.itemcount:
                slot.finish_exporting()
            elif slot.store_empty and slot.batch_id == 1:
                slot.start_exporting()
            else:
                return True  # Scrapy stores nothing
        except Exception as error:
            self._fail(error)
            return False
        self._unstored.add(slot)
        return True

    def _slot_closed(self, slot: FeedSlot) -> None:
        """The signal comes whether or not the slot was stored; only the stats tell."""
        self._unstored.discard(slot)
        if self.crawler.stats.get_value(f"feedexport/failed_count/{type(slot.storage).__name__}"):
            self._fail("it could not be stored")

    def _keep_copy(self, path: Path) -> None:
        """Put a replaced feed back if the ledger proves damaged, as it could not fill it again."""
        if not path.is_file():
            return
        run = self._run
        copy = run.resources.enter_context(TemporaryFile(dir=run.ledger.folder))  # noqa: SIM115
        with path.open("rb") as feed:
            shutil.copyfileobj(feed, copy)

        def restore(_: object, error: BaseException | None, __: object) -> None:
            if any(each and is_damage(each) for each in (error, run.error)):
                copy.seek(0)
                with path.open("wb") as feed:
                    shutil.copyfileobj(copy, feed)

        run.resources.push(restore)

    def _rewind(self, path: Path, has_identifiable_rows: bool) -> None:
        """Remove this batch's rows from an appended feed, as a resumed run sends all again."""
        assert self._run.exported
        stored = self._run.exported.stored
        size = path.stat().st_size if path.is_file() else 0
        # Scrapyd names the feed after the job, so what is there is this job's own.
        belongs_to_job = path.stem == self._run.job_id
        start = 0 if belongs_to_job else stored.feeds.get(str(path.absolute()), size)
        if start < size:  # a damaged ledger fails here, before rows that it cannot give are removed
            deque(self._run.ledger.rows.in_completion_order(stored), maxlen=0)
        if start < size and has_identifiable_rows and not belongs_to_job:
            start = self._remove_own_rows(path, start)
        elif start < size:
            os.truncate(path, start)
        stored.feeds[str(path.absolute())] = min(start, size)
        self._run.ledger.batches.save_settings(stored)

    def _remove_own_rows(self, path: Path, start: int) -> int:
        """Keep only the lines that others have appended after `start`. Returns the new size."""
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


def _has_identifiable_rows(slot: FeedSlot) -> bool:
    """Whether each line of the feed is a row that shows which entry it is for."""
    fields = slot.feed_options["fields"]
    shown = fields.values() if isinstance(fields, dict) else fields
    return slot.format in APPENDABLE and (not fields or {"line", "url"} <= set(shown))
