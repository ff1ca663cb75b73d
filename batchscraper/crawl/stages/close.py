"""The close stage: a batch is ended and, after the last one, the output folder is written."""

import time

from scrapy import signals
from scrapy.crawler import Crawler

from batchscraper.crawl import ramp
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.console import say
from batchscraper.crawl.inbox import StageName
from batchscraper.crawl.run import Run
from batchscraper.crawl.signals import batch_ended
from batchscraper.crawl.stages.base import Stage
from batchscraper.export.folder import write_folder
from batchscraper.export.summary import summarize
from batchscraper.model.errors import CommandError, ExitCode


class CloseStage(Stage):
    """Ends each batch that has nothing left to do. At the end it sets the exit code."""

    name = StageName.CLOSE

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._reason = "shutdown"
        crawler.signals.connect(self._spider_closed, signals.spider_closed)
        # Only by then have the feeds been stored, or failed.
        crawler.signals.connect(self._engine_stopped, signals.engine_stopped)

    def work(self, batch: ActiveBatch) -> None:
        run, batches = self._run, self._ledger.batches
        has_all_rows = batches.has_all_rows(batch.stored)
        if not has_all_rows and not batch.read_only:
            raise CommandError("The ledger has entries that are neither rows nor work to do.")
        run.note_activity(batch)
        if has_all_rows and not run.owes_files(batch):
            batches.finish(batch.stored)
        del run.batches[batch.id]
        self._crawler.signals.send_catch_log(batch_ended, batch=batch)
        if not run.batches and not run.stays_open:
            run.stop()

    async def close(self) -> None:
        try:
            for batch in self._run.batches.values():
                self._run.note_activity(batch)
        except Exception as error:
            self._run.abort(error)

    def _spider_closed(self, reason: str) -> None:
        self._reason = reason

    def _engine_stopped(self) -> None:
        run = self._run
        code = ExitCode.FINISHED
        try:
            with run.resources:
                if run.exported and self._may_export(run.exported):
                    code = self._export(run.exported)
        except Exception as error:
            run.abort(error)
        if run.error:
            say(f"Error: {run.error}")
        run.on_exit(run.error.exit_code if run.error else code)

    def _may_export(self, batch: ActiveBatch) -> bool:
        """An error never puts pending or unreadable rows in the place of good files."""
        run = self._run
        if run.has_ledger_failed:
            return False
        is_cut_short = run.error and batch.id in run.batches
        return not (is_cut_short and (self._ledger.folder / "results.jsonl").exists())

    def _export(self, batch: ActiveBatch) -> ExitCode:
        ledger = self._ledger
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
