"""Keeps the run in step with what other processes write: new, reopened and cancelled batches."""

import asyncio
import time
from pathlib import Path

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler

from batchscraper.crawl import signals
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.component import Component
from batchscraper.crawl.console import say
from batchscraper.crawl.daemon.compatibility import why_incompatible
from batchscraper.crawl.daemon.values import collect_actions
from batchscraper.crawl.run import Run, as_command_error
from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.export.folder import write_folder
from batchscraper.ledger import Ledger
from batchscraper.ledger.lock import lock_export
from batchscraper.model.batch import Batch

_LOOK_SECONDS = 0.02
_SECONDS_BETWEEN_EXPORTS = 30.0


class Intake(Component):
    """The daemon's extension that takes on batches. It polls, as SQLite cannot notify."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._ledger = self._run.ledger
        self._left_alone: set[int] = set()
        self._exporting: set[int] = set()
        self._outage: str | None = None
        # No command can begin a batch while this process holds the folder.
        latest, submissions = self._ledger.batches.latest(), self._ledger.submissions
        self._shown_in_folder = latest.id if latest and not submissions.of(latest.id) else None
        crawler.signals.connect(self._start, scrapy_signals.engine_started)
        crawler.signals.connect(self._batch_ended, signals.batch_ended)

    def _start(self) -> None:
        self._run.spawn(self._watch())

    async def _watch(self) -> None:
        seen = None
        while True:
            version = self._ledger.outside_version()
            if version != seen:
                seen = version
                self._catch_up()
            self._record_outage()
            await asyncio.sleep(_LOOK_SECONDS)

    def _catch_up(self) -> None:
        for batch_id, stop_reason in self._ledger.batches.unfinished().items():
            if batch := self._run.batches.get(batch_id):
                if stop_reason != batch.stored.stop_reason:
                    batch.stored.stop_reason = stop_reason
                    self._run.note_progress(batch)
            elif batch_id not in self._exporting and (
                stop_reason or batch_id not in self._left_alone
            ):
                self._take_on(batch_id)

    def _take_on(self, batch_id: int) -> None:
        stored = self._ledger.batches.get(batch_id)
        assert stored
        # One that is stopped fetches nothing more, so anyone may give it its last rows.
        options = self._run.options
        why = None if stored.stop_reason else why_incompatible(self._ledger, stored, options)
        self._ledger.batches.set_waiting(stored, why)
        actions = () if why else collect_actions(self._ledger.folder, stored)
        if why:
            self._left_alone.add(batch_id)
            say(f"Leaving {stored.uid} ({stored.name}) as it is. {why}")
        else:
            self._left_alone.discard(batch_id)
            batch = ActiveBatch(stored)
            batch.actions = actions or batch.actions
            batch.wants_files = batch_id == self._shown_in_folder
            self._run.add(batch)

    def _record_outage(self) -> None:
        before, self._outage = self._outage, self._run.outage
        if before or self._outage:
            for batch in self._run.batches.values():
                if batch.stored.waiting_for in (None, before):
                    self._ledger.batches.set_waiting(batch.stored, self._outage)

    def _batch_ended(self, batch: ActiveBatch) -> None:
        if batch.wants_files:
            self._exporting.add(batch.id)
            self._run.spawn(self._export(batch.stored))
        if batch.stored.urgent:
            self._hurry_same_url(batch)

    def _hurry_same_url(self, scrape: ActiveBatch) -> None:
        """A batch that waits for the scraped URL takes the result now, not when its turn comes."""
        for batch_id, page_id, host in self._ledger.lookups.queued_elsewhere(scrape.id):
            if (batch := self._run.batches.get(batch_id)) and not batch.stored.force:
                self._ledger.pages.postpone(page_id, time.time())  # what is due goes first
                self._run.wake_hosts(batch, [host])

    async def _export(self, batch: Batch) -> None:
        """Trouble with one batch's files holds up that batch, and no other."""
        folder = self._ledger.folder
        while True:
            batch.finished_at, batch.waiting_for = time.time(), None
            try:
                await in_daemon_thread(_write_files, folder, batch)
                break
            except Exception as error:
                why = f"Its files cannot be written. {as_command_error(error)}"
                self._ledger.batches.set_waiting(batch, why)
                await asyncio.sleep(_SECONDS_BETWEEN_EXPORTS)
        self._ledger.batches.finish(batch)
        self._exporting.remove(batch.id)
        say(f"Finished {batch.name}: wrote {folder / 'results.jsonl'} and the files beside it.")


def _write_files(folder: Path, batch: Batch) -> None:
    with Ledger(folder) as ledger, lock_export(folder):
        write_folder(ledger, batch)
