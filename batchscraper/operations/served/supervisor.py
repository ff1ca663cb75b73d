"""The upkeep of a served folder: its crawler, its webhooks and its retention.

Any number of services may share the folder. One at a time does this, and the others stand by.
"""

import asyncio
import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from batchscraper.crawl.console import say
from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.ledger import Ledger
from batchscraper.ledger.lock import is_busy, lock_keeping
from batchscraper.ledger.pruning import Pruning
from batchscraper.ledger.submissions import Submissions
from batchscraper.model.errors import CommandError
from batchscraper.operations.served.ledgers import Ledgers
from batchscraper.operations.served.policy import Terms
from batchscraper.operations.served.webhooks import Webhooks

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 0.25
_SECONDS_TO_CLOSE = 4
_SECONDS_AFTER_TROUBLE = 5
_MAX_RESTART_SECONDS = 30
_FAILURES_BEFORE_ALARM = 3
_SWEEP_SECONDS = 600
_DRAFT_SECONDS = 3600


class Keeper:
    def __init__(self, ledgers: Ledgers, terms: Terms, webhooks: Webhooks) -> None:
        self._ledgers, self._terms, self._webhooks = ledgers, terms, webhooks
        self._folder = ledgers.folder
        self._failures = 0  # of the crawler, each soon after the last
        self._started = 0.0

    @property
    def crawler_keeps_failing(self) -> bool:
        is_settled = time.monotonic() - self._started > _MAX_RESTART_SECONDS + _SECONDS_TO_CLOSE
        return self._failures >= _FAILURES_BEFORE_ALARM and not is_settled

    async def keep(self) -> None:
        """Until it is cancelled."""
        while not (lock := lock_keeping(self._folder)):
            await asyncio.sleep(_LOOK_SECONDS)
        with lock:
            async with asyncio.TaskGroup() as jobs:
                for job in (self._run_crawler, self._deliver, self._sweep):
                    jobs.create_task(_for_ever(job))

    async def _run_crawler(self) -> None:
        # A command may be working in the folder, or the last keeper's crawler still closing.
        if is_busy(self._folder):
            say(f"Another batchscraper is working in {self._folder}; batches wait until it ends.")
        while is_busy(self._folder):
            await asyncio.sleep(_LOOK_SECONDS)
        self._started = time.monotonic()
        process = _start_crawler(self._folder, self._terms)
        try:
            while process.poll() is None:
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            await asyncio.to_thread(_end, process)
        was_brief = time.monotonic() - self._started < _MAX_RESTART_SECONDS
        self._failures = self._failures + 1 if was_brief else 1
        pause = min(_LOOK_SECONDS * 2 ** min(self._failures - 1, 10), _MAX_RESTART_SECONDS)
        say(f"The crawler ended with code {process.returncode}; it starts again in {pause:g} s.")
        await asyncio.sleep(pause)

    async def _deliver(self) -> None:
        await self._webhooks.keep_delivering(self._ledgers)

    async def _sweep(self) -> None:
        seconds = self._terms.keep_days * 86400
        await in_daemon_thread(drop_expired, self._folder, seconds)
        await asyncio.sleep(max(1, min(_SWEEP_SECONDS, seconds / 10)))


def drop_expired(folder: Path, keep_seconds: float) -> None:
    """Submitted batches, counted from when they finished. Those of commands are left to prune."""
    with Ledger(folder) as ledger:
        submissions, now = Submissions(ledger.database), time.time()
        pruning = Pruning(ledger.database)
        pruning.drop(submissions.drafts_before(now - _DRAFT_SECONDS))
        pruning.drop(submissions.each_finished_before(now - keep_seconds))


async def _for_ever(job: Callable[[], Awaitable[None]]) -> NoReturn:
    """A full disk, say, must not end the upkeep: it may well be mended."""
    while True:
        try:
            await job()
        except Exception as error:
            logger.error("Upkeep failed: %s", error, exc_info=not isinstance(error, CommandError))
            await asyncio.sleep(_SECONDS_AFTER_TROUBLE)


def _start_crawler(folder: Path, terms: Terms) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "batchscraper.crawl.daemon"]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    # Our standard output may be an MCP client's. A group of its own keeps Ctrl-C from it.
    if sys.platform == "win32":
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=2, env=env, bufsize=0,
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )  # fmt: skip
    else:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=2, env=env, bufsize=0, process_group=0
        )
    # Through the pipe, as anyone can read a command line, and headers may be secret.
    orders = {
        "folder": str(folder),
        "options": terms.options.model_dump(mode="json", exclude_defaults=True),
        "settings": dict(terms.settings),
    }
    assert process.stdin
    with suppress(OSError):
        process.stdin.write(json.dumps(orders).encode() + b"\n")
    return process


def _end(process: subprocess.Popen[bytes]) -> None:
    try:
        process.communicate(timeout=_SECONDS_TO_CLOSE)  # closes its pipe, which tells it to stop
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
