"""Ends a run: writes the output folder, says how it went, and sets the exit code."""

import time
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from batchscraper.crawl import ramp
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.console import say
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.export.folder import write_folder
from batchscraper.export.summary import summarize
from batchscraper.model.errors import ExitCode


class Closing:
    def __init__(self, crawler: Crawler) -> None:
        self._spider = spider_of(crawler)
        self._run = self._spider.run
        self._reason = "shutdown"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        closing = cls(crawler)
        crawler.signals.connect(closing._spider_closed, signals.spider_closed)
        # Only by then have the feeds been stored, or failed.
        crawler.signals.connect(closing._engine_stopped, signals.engine_stopped)
        return closing

    def _spider_closed(self, reason: str) -> None:
        self._reason = reason

    def _engine_stopped(self) -> None:
        run = self._run
        code = ExitCode.FINISHED
        try:
            with run.resources:
                if run.exported:
                    code = self._export(run.exported)
        except Exception as error:
            run.abort(error)
        if run.error:
            say(f"Error: {run.error}")
        self._spider.set_exit_code(run.error.exit_code if run.error else code)

    def _export(self, batch: ActiveBatch) -> ExitCode:
        ledger = self._run.ledger
        ended = batch.id not in self._run.batches
        if ended and not self._run.error and ledger.batches.has_all_rows(batch.stored):
            batch.stored.finished_at = time.time()
        report = write_folder(ledger, batch.stored)
        # Only now: after a crash or a full disk above, the same command must resume.
        if batch.stored.finished_at:
            ledger.batches.finish(batch.stored)
        say(f"Wrote {ledger.folder / 'results.jsonl'} and the files beside it.")
        say(summarize(ledger, batch.stored, report))
        if self._run.error:
            return ExitCode.UNFINISHED
        if not ended:
            interrupted = self._reason == "shutdown"
            why = "Paused" if interrupted else f"Stopped early ({self._reason})"
            say(f"{why}: the same command carries on.")
            return ExitCode.INTERRUPTED if interrupted else ExitCode.UNFINISHED
        if not batch.read_only and (shortfall := ramp.shortfall(ledger, batch)):
            say(shortfall)
            return ExitCode.BELOW_VALID_RATE
        return ExitCode.FINISHED
