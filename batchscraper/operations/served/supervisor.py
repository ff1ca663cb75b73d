"""The supervisor of a served folder: it runs the crawler, the webhooks and the retention.

Any number of services may share the folder. One at a time does this, and the others stand by.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NoReturn

from batchscraper.child import Child
from batchscraper.crawl.console import say
from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.ledger import Ledger
from batchscraper.ledger.lock import is_busy, lock_supervisor
from batchscraper.model.errors import CommandError
from batchscraper.operations.served.ledgers import LedgerPool
from batchscraper.operations.served.policy import Policy
from batchscraper.operations.served.webhooks import Webhooks

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_SECONDS_TO_CLOSE = 4
_SECONDS_AFTER_ERROR = 5
_MAX_RESTART_SECONDS = 30
_FAILURES_BEFORE_ALARM = 3
_SWEEP_SECONDS = 600
_DRAFT_SECONDS = 3600


class Supervisor:
    """Runs the crawler and restarts it, delivers webhooks, and drops expired batches."""

    def __init__(self, ledgers: LedgerPool, policy: Policy, webhooks: Webhooks) -> None:
        self._ledgers, self._policy, self._webhooks = ledgers, policy, webhooks
        self._folder = ledgers.folder
        self._failures = 0  # of the crawler, each soon after the last
        self._started = 0.0

    @property
    def crawler_keeps_failing(self) -> bool:
        is_settled = time.monotonic() - self._started > _MAX_RESTART_SECONDS + _SECONDS_TO_CLOSE
        return self._failures >= _FAILURES_BEFORE_ALARM and not is_settled

    async def run(self) -> None:
        """Runs until it is cancelled."""
        while not (lock := lock_supervisor(self._folder)):
            await asyncio.sleep(_POLL_SECONDS)
        with lock:
            async with asyncio.TaskGroup() as jobs:
                for job in (self._run_crawler, self._deliver, self._sweep):
                    jobs.create_task(_repeat(job))

    async def _run_crawler(self) -> None:
        # A command may be working in the folder, or the last supervisor's crawler still closing.
        if is_busy(self._folder):
            say(f"Another batchscraper is working in {self._folder}; batches wait until it ends.")
        while is_busy(self._folder):
            await asyncio.sleep(_POLL_SECONDS)
        self._started = time.monotonic()
        crawler = _start_crawler(self._folder, self._policy)
        try:
            while crawler.process.poll() is None:
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            await asyncio.to_thread(crawler.stop, _SECONDS_TO_CLOSE)
        was_brief = time.monotonic() - self._started < _MAX_RESTART_SECONDS
        self._failures = self._failures + 1 if was_brief else 1
        pause = min(_POLL_SECONDS * 2 ** min(self._failures - 1, 10), _MAX_RESTART_SECONDS)
        code = crawler.process.returncode
        say(f"The crawler ended with code {code}; it starts again in {pause:g} s.")
        await asyncio.sleep(pause)

    async def _deliver(self) -> None:
        await self._webhooks.keep_delivering(self._ledgers)

    async def _sweep(self) -> None:
        seconds = self._policy.keep_days * 86400
        await in_daemon_thread(drop_expired, self._folder, seconds)
        await asyncio.sleep(max(1, min(_SWEEP_SECONDS, seconds / 10)))


def drop_expired(folder: Path, keep_seconds: float) -> None:
    """Drop submitted batches that finished long ago. Those of commands are left to `prune`."""
    with Ledger(folder) as ledger:
        submissions, now = ledger.submissions, time.time()
        pruning = ledger.pruning
        pruning.drop(submissions.drafts_before(now - _DRAFT_SECONDS))
        pruning.drop(submissions.each_finished_before(now - keep_seconds))


async def _repeat(job: Callable[[], Awaitable[None]]) -> NoReturn:
    """Run a job again and again. An error does not end it, as a full disk may well be fixed."""
    while True:
        try:
            await job()
        except Exception as error:
            logger.error("Upkeep failed: %s", error, exc_info=not isinstance(error, CommandError))
            await asyncio.sleep(_SECONDS_AFTER_ERROR)


def _start_crawler(folder: Path, policy: Policy) -> Child:
    request = {
        "folder": str(folder),
        "options": policy.options.model_dump(mode="json", exclude_defaults=True),
        "settings": dict(policy.settings),
    }
    return Child("batchscraper.crawl.daemon", request)
