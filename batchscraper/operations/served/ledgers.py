"""Calls blocking operations from an event loop, each in a thread with a connection to itself."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TypeVar, TypeVarTuple

from batchscraper.ledger import Ledger
from batchscraper.ledger.errors import LedgerError, disk_error
from batchscraper.model.errors import CommandError

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_THREADS = 32


class LedgerPool:
    """A pool of threads and of connections to one ledger."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._idle: SimpleQueue[Ledger] = SimpleQueue()
        self._busy: set[Ledger] = set()
        self._threads = ThreadPoolExecutor(_THREADS)

    async def call(self, operation: Callable[[Ledger, *Arguments], T], *arguments: *Arguments) -> T:
        def with_a_ledger() -> T:
            try:
                ledger = self._idle.get_nowait()
            except Empty:
                ledger = Ledger(self.folder)
            self._busy.add(ledger)
            try:
                return operation(ledger, *arguments)
            finally:
                self._busy.remove(ledger)
                self._idle.put(ledger)

        try:
            return await asyncio.wrap_future(self._threads.submit(with_a_ledger))
        except (OSError, LedgerError) as error:
            cause = str(disk_error(error)).partition(" Nothing is lost")[0]
            raise CommandError(f"{cause} Nothing accepted is lost; ask again later.") from error

    def close(self) -> None:
        """Nobody waits for an answer any more, so a long query is cut short."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        while self._busy:
            for ledger in self._busy.copy():
                ledger.interrupt()
            time.sleep(0.01)
        self._threads.shutdown()
        while not self._idle.empty():
            self._idle.get().close()
