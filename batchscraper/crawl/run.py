"""The run: one crawl on one output folder."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.feeds.lineset import LineSet
from batchscraper.crawl.inbox import Inbox, StageName
from batchscraper.crawl.lifecycle import Lifecycle
from batchscraper.crawl.plan import Plan
from batchscraper.crawl.sockets import socket_budget
from batchscraper.ledger.errors import DamagedLedgerError, LedgerError, disk_error, is_damage
from batchscraper.model.errors import CommandError, ExitCode
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.proxies import Proxies
from batchscraper.net.router import Router

logger = logging.getLogger(__name__)

# A look at a batch's progress costs several queries, so one look serves many pages.
_PROGRESS_SECONDS = 0.02


class Run:
    """The in-memory state that the crawl's components share. Only the spider builds one."""

    def __init__(
        self, crawler: Crawler, plan: Plan, job_id: str | None, on_exit: Callable[[ExitCode], None]
    ) -> None:
        self.ledger = plan.ledger
        self.options = plan.options
        self.resources = plan.resources
        self.job_id = job_id  # under Scrapyd
        self.on_exit = on_exit  # given the exit code, once the folder is written
        self.sockets = socket_budget(plan.options.concurrency)
        self.guard = AddressGuard(plan.options.allow_private, plan.granted)
        self.router = Router(self.guard)
        self.proxies = Proxies(plan.options.proxy)
        self.lifecycle = Lifecycle(self, crawler)
        self.batches: dict[int, ActiveBatch] = {}
        self.exported = plan.batch if plan.exports else None  # shown by the folder and the feeds
        self.stays_open = plan.batch is None  # the daemon waits for batches yet to come
        self.lines_fed = LineSet()  # the lines whose rows the feeds have been given
        self.outage: str | None = None  # while the network is lost, a sentence that says so
        self.inboxes = {stage: Inbox() for stage in StageName}
        self.stopped = False
        self.error: CommandError | None = None
        self.has_ledger_failed = False
        self._tasks: set[asyncio.Task[Any]] = set()
        if plan.batch:
            self.add(plan.batch)

    def add(self, batch: ActiveBatch) -> None:
        """Take a batch on. Its pages may be in any state, so each stage has a look."""
        self.batches[batch.id] = batch
        batch.counts.update(self.ledger.tallies.by_status(batch.id))
        self.wake_hosts(batch, None)
        for stage in (StageName.ADMIT, StageName.READ, StageName.LLM, StageName.EMIT):
            self.wake(stage, batch)

    def is_active(self, batch: ActiveBatch) -> bool:
        return self.batches.get(batch.id) is batch

    def owes_files(self, batch: ActiveBatch) -> bool:
        """Whether the batch counts as finished only once the folder's files are written."""
        return batch is self.exported or batch.wants_files

    def wake(self, stage: StageName, batch: ActiveBatch, after: float = 0.0) -> None:
        """Have the stage look at the batch, now or in `after` seconds."""
        self.inboxes[stage].put(batch, after)

    def wake_hosts(self, batch: ActiveBatch, hosts: Iterable[str] | None) -> None:
        """Wake the fetch stage for pages queued on these hosts; None means on any."""
        if hosts is None:
            batch.has_unlisted_hosts = True
        else:
            batch.new_hosts.update(hosts)
        self.wake(StageName.FETCH, batch)

    def note_progress(self, batch: ActiveBatch) -> None:
        """Wake the admit stage soon, to see whether the batch may fetch more, or is done."""
        self.wake(StageName.ADMIT, batch, 0.0 if batch.stored.urgent else _PROGRESS_SECONDS)

    def note_activity(self, batch: ActiveBatch) -> None:
        """Add the time since the last call to the batch's wall time."""
        before, batch.noted_at = batch.noted_at, time.monotonic()
        self.ledger.batches.note_activity(batch.stored, round((batch.noted_at - before) * 1000))

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """A task that ends with the run, and whose error ends the run."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_ended)
        if self.stopped:
            task.cancel()
        return task

    def stop(self) -> None:
        """Drop all work in progress. None of it is recorded, so a resumed run does it again."""
        self.stopped = True
        for inbox in self.inboxes.values():
            inbox.close()
        for task in self._tasks:
            task.cancel()

    def abort(self, error: BaseException) -> None:
        self.has_ledger_failed |= isinstance(error, LedgerError) or is_damage(error)
        self.error = self.error or as_command_error(error)
        self.stop()

    def _task_ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.abort(error)


def as_command_error(error: BaseException) -> CommandError:
    """The error as the user is told of it. An unexpected one is logged."""
    if isinstance(error, CommandError):
        return error
    if isinstance(error, OSError | LedgerError):
        return disk_error(error)
    if is_damage(error):
        return DamagedLedgerError()
    logger.error("Unexpected error", exc_info=error)
    return CommandError(
        f"Unexpected {type(error).__name__}. Nothing is lost: the same command carries on."
    )
