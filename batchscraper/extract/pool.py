"""The pool of reader processes. One that hangs or dies costs only the page that it was on.

Each is a child process on a socket, so no thread competes with the crawler's event loop.
"""

import asyncio
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from batchscraper.child import Child
from batchscraper.extract.frames import (
    HEADER_BYTES,
    MAX_MEMORY_BYTES,
    OUT_OF_MEMORY,
    SECONDS_PER_PAGE,
    frame,
)
from batchscraper.extract.launch import start_reader
from batchscraper.model.capture import Capture
from batchscraper.model.errors import CommandError
from batchscraper.model.outcomes import failed
from batchscraper.model.reading import Reading, ReadSpec

# Enough queued work for a reader to stay busy while the event loop attends to downloads.
_TASKS_PER_WORKER = 128
_BYTES_PER_WORKER = 4 * 2**20
_TASKS_BEFORE_NEXT_WORKER = 4
# While a reader has this much to do, its readings are collected at intervals. Waking for each
# would cost both processes their caches, and the ledger a commit.
_TASKS_TO_COLLECT_LATER = 32
# The interval follows the reader's pace: it gets about half of its tasks done meanwhile, and
# writes no more than any system's socket holds, or it would have to wait.
_BYTES_PER_COLLECTION = 192 * 1024
_MIN_COLLECT_SECONDS, _MAX_COLLECT_SECONDS = 0.005, 0.2
# A page's time is counted in ticks, so a suspend of any length costs it only one.
_TICK_SECONDS = 0.25


@dataclass(slots=True)
class _Task:
    message: bytes
    deliver: Callable[[Reading], None]
    deaths: int = 0


class ReaderPool:
    """Reader processes, started as the load calls for them. `broken` is told if none can start."""

    def __init__(
        self, size: int, broken: Callable[[BaseException], None], seconds: float = SECONDS_PER_PAGE
    ) -> None:
        self._size, self._broken, self._seconds = size, broken, seconds
        self._workers = [_Worker(broken, seconds)]

    @property
    def room(self) -> int:
        """How many more pages it should be given now."""
        unstarted = self._size - len(self._workers)
        return unstarted * _TASKS_PER_WORKER + sum(worker.room for worker in self._workers)

    def submit(self, capture: Capture, spec: ReadSpec, deliver: Callable[[Reading], None]) -> None:
        worker = max(self._workers, key=lambda worker: worker.room)
        is_busy = worker.room <= _TASKS_PER_WORKER - _TASKS_BEFORE_NEXT_WORKER
        if is_busy and len(self._workers) < self._size:
            self._workers.append(worker := _Worker(self._broken, self._seconds))
        worker.add(_Task(frame((capture, spec, self._seconds)), deliver))

    async def close(self) -> None:
        for worker in self._workers:
            worker.serving.cancel()
        await asyncio.wait([worker.serving for worker in self._workers])


class _Worker:
    """One place in the pool: its queue of pages, and a process that is replaced if it dies."""

    def __init__(self, broken: Callable[[BaseException], None], seconds: float) -> None:
        self._broken, self._seconds = broken, seconds
        self._tasks: deque[_Task] = deque()
        self._bytes = 0
        self._writer: asyncio.StreamWriter | None = None
        self._collect_seconds = _MIN_COLLECT_SECONDS
        self._collected = self._collected_bytes = 0  # readings since the last interval began
        self._ticks = 0  # spent on the first of the tasks
        self._clock: asyncio.TimerHandle | None = None
        self._deadline: asyncio.Timeout | None = None
        self.serving = asyncio.ensure_future(self._serve())

    @property
    def room(self) -> int:
        return 0 if self._bytes > _BYTES_PER_WORKER else _TASKS_PER_WORKER - len(self._tasks)

    def add(self, task: _Task) -> None:
        self._tasks.append(task)
        self._bytes += len(task.message)
        if self._writer and not self._writer.is_closing():
            self._writer.write(task.message)
        if len(self._tasks) == 1:
            self._restart_clock()

    async def _serve(self) -> None:
        failed_starts = 0
        try:
            while failed_starts < 3:
                failed_starts = 0 if await self._serve_one_process() else failed_starts + 1
            raise CommandError("The reader processes cannot start; see their output above.")
        except Exception as error:
            self._broken(error)

    async def _serve_one_process(self) -> bool:
        """Returns when the process has ended: whether it ever came up."""
        child, channel = start_reader()
        try:
            reader, writer = await asyncio.open_connection(sock=channel, limit=2**22)
            try:
                await _receive(reader)
                await self._collect(child, reader, writer)
            except (asyncio.IncompleteReadError, ConnectionError):
                return False
            finally:
                writer.transport.abort()
            return True
        finally:
            child.stop()

    async def _collect(
        self, child: Child, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._writer = writer
        writer.writelines([task.message for task in self._tasks] or [b""])
        try:
            async with asyncio.timeout(None) as self._deadline:
                while True:
                    self._restart_clock()
                    message = await _receive(reader)
                    self._deliver(pickle.loads(message))
                    self._collect_later_if_busy(writer.transport, len(message))
        except TimeoutError:
            self._fail(f"took over {self._seconds:g} s")
        except (asyncio.IncompleteReadError, ConnectionError):
            # It may have been killed from outside, so the page has a second chance.
            if self._tasks:
                self._tasks[0].deaths += 1
                if self._tasks[0].deaths > 1 and _ran_out_of_memory(child):
                    self._deliver(Reading(OUT_OF_MEMORY))
                elif self._tasks[0].deaths > 1:
                    self._fail("crashed the reader")
        finally:
            self._writer = self._deadline = None
            if self._clock:
                self._clock.cancel()
            self._clock = None

    def _collect_later_if_busy(self, transport: Any, size: int) -> None:
        self._collected += 1
        self._collected_bytes += size
        if len(self._tasks) < _TASKS_TO_COLLECT_LATER or not transport.is_reading():
            return
        by_count = len(self._tasks) / 2 / self._collected
        by_size = _BYTES_PER_COLLECTION / self._collected_bytes
        seconds = self._collect_seconds * min(2, by_count, by_size)
        self._collect_seconds = min(max(seconds, _MIN_COLLECT_SECONDS), _MAX_COLLECT_SECONDS)
        self._collected = self._collected_bytes = 0
        transport.pause_reading()
        asyncio.get_running_loop().call_later(self._collect_seconds, transport.resume_reading)

    def _restart_clock(self) -> None:
        self._ticks = 0
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(None)  # its reading may have come with the last tick
        if self._tasks and self._deadline and not self._clock:
            self._clock = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        self._clock = None
        if not (self._tasks and self._deadline):
            return
        self._ticks += 1
        if (self._ticks - 1) * _TICK_SECONDS < self._seconds:  # the first may have been short
            self._clock = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)
        else:
            self._deadline.reschedule(0)

    def _deliver(self, reading: Reading) -> None:
        task = self._tasks.popleft()
        self._bytes -= len(task.message)
        task.deliver(reading)

    def _fail(self, what: str) -> None:
        detail = f"Reading the page {what}; its body is kept for reprocess."
        self._deliver(Reading(failed("internal_error", detail)))


async def _receive(reader: asyncio.StreamReader) -> bytes:
    return await reader.readexactly(int.from_bytes(await reader.readexactly(HEADER_BYTES)))


def _ran_out_of_memory(child: Child) -> bool:
    """Whether a reader that has hung up was near its limit, where compiled libraries abort."""
    if sys.platform != "linux":
        return False
    try:
        os.kill(child.process.pid, signal.SIGKILL)  # so that the wait cannot block
        _, status, usage = os.wait4(child.process.pid, 0)
    except OSError:
        return False
    child.process.returncode = os.waitstatus_to_exitcode(status)
    # The request that fails is often for twice the memory that is in use.
    is_large = usage.ru_maxrss * 1024 > MAX_MEMORY_BYTES / 4
    return is_large and -child.process.returncode in (signal.SIGABRT, signal.SIGTRAP, signal.SIGILL)
