"""One run of the crawler on an output folder: the state that its components share."""

import asyncio
import logging
from collections.abc import Coroutine, Iterable
from contextlib import ExitStack
from typing import Any

from batchscraper.crawl.active import ActiveBatch
from batchscraper.ledger import Ledger
from batchscraper.ledger.errors import LedgerError, disk_error
from batchscraper.model.batch import Batch
from batchscraper.model.errors import CommandError
from batchscraper.model.options import Options
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.proxies import Proxies

logger = logging.getLogger(__name__)


class Run:
    """Whoever makes one holds the folder's lock. What is put in `resources` ends with the run."""

    def __init__(self, ledger: Ledger, options: Options, granted: Iterable[str] = ()) -> None:
        self.ledger = ledger
        self.options = options
        self.guard = AddressGuard(options.allow_private, granted)
        self.proxies = Proxies(options.proxy)
        self.batches: dict[int, ActiveBatch] = {}
        self.exported: ActiveBatch | None = None  # the batch that the folder and the feeds show
        self.stays_open = False  # for batches yet to come, when it has none
        self.outage: str | None = None  # while the network is lost, a sentence that says so
        self.to_read = asyncio.Event()
        self.to_emit = asyncio.Event()
        self.has_urgent_rows = False
        self.stopped = False
        self.error: CommandError | None = None
        self.resources = ExitStack()
        self._tasks: set[asyncio.Task[Any]] = set()

    def add(self, stored: Batch, read_only: bool = False) -> ActiveBatch:
        batch = self.batches[stored.id] = ActiveBatch(stored, read_only)
        for tally in self.ledger.tallies.outcomes(stored.id):
            batch.counts[tally.status] += tally.rows
        del batch.counts["pending"]
        self.note_unread(batch)
        self.note_rows(batch)
        return batch

    def owes_files(self, batch: ActiveBatch) -> bool:
        """Such a batch is finished only once the folder's files are written."""
        return batch is self.exported or batch.wants_files

    def in_turn(self) -> list[ActiveBatch]:
        """The batches, urgent ones first; each call starts with another."""
        if len(self.batches) > 1:
            first = next(iter(self.batches))
            self.batches[first] = self.batches.pop(first)
        return sorted(self.batches.values(), key=lambda batch: not batch.stored.urgent)

    def note_unread(self, batch: ActiveBatch) -> None:
        batch.may_have_unread = batch.changed = True
        self.to_read.set()

    def note_rows(self, batch: ActiveBatch) -> None:
        batch.may_have_rows = batch.changed = True
        self.has_urgent_rows |= bool(batch.stored.urgent)
        self.to_emit.set()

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
        self.to_emit.set()
        for task in self._tasks:
            task.cancel()

    def abort(self, error: BaseException) -> None:
        self.error = self.error or as_command_error(error)
        self.stop()

    def _task_ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.abort(error)


def as_command_error(error: BaseException) -> CommandError:
    if isinstance(error, CommandError):
        return error
    if isinstance(error, OSError | LedgerError):
        return disk_error(error)
    logger.error("Unexpected error", exc_info=error)
    return CommandError(
        f"Unexpected {type(error).__name__}. Nothing is lost: the same command carries on."
    )
