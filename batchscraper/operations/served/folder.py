"""A folder that is being served: the state that the HTTP API and the MCP tools share."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from batchscraper.export.folder import refuse_foreign_files
from batchscraper.extract.frames import SECONDS_PER_PAGE
from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.lock import is_busy, lock_setup
from batchscraper.model.errors import InputError
from batchscraper.operations.served import batches, results
from batchscraper.operations.served.content import (
    Rereader,
    content_of,
    files_or_page,
    screenshot_of,
)
from batchscraper.operations.served.keys import webhook_secret
from batchscraper.operations.served.ledgers import LedgerPool
from batchscraper.operations.served.policy import Policy
from batchscraper.operations.served.request import SubmitRequest
from batchscraper.operations.served.submit import submit
from batchscraper.operations.served.supervisor import Supervisor
from batchscraper.operations.served.webhooks import Webhooks

_FIRST_POLL_SECONDS = 0.01
_LAST_POLL_SECONDS = 0.25
# Each SQLite call gives up the interpreter, and at Python's usual 5 ms a short request would wait
# that long, every time, to get it back from a thread that is validating 100,000 items.
_THREAD_SWITCH_SECONDS = 0.0002


class ServedFolder:
    """An output folder with its policy, its ledger connections and its crawler process."""

    def __init__(self, folder: Path, policy: Policy) -> None:
        """Makes the folder if need be. Raises InputError."""
        self.path, self.policy = _prepared(folder), policy
        self.webhook_secret = webhook_secret(self.path)
        self._ledgers = LedgerPool(self.path)
        self.call = self._ledgers.call
        self._supervisor = Supervisor(
            self._ledgers, policy, Webhooks(policy, self.webhook_secret.value)
        )
        seconds = policy.settings.get("BATCHSCRAPER_READ_SECONDS", SECONDS_PER_PAGE)
        self._rereader = Rereader(float(seconds))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        supervising = asyncio.create_task(self._supervisor.run())
        try:
            yield
        finally:
            supervising.cancel()
            await asyncio.wait([supervising])
            await self._rereader.close()
            self._ledgers.close()

    @property
    def crawler_state(self) -> str:
        if self._supervisor.crawler_keeps_failing:
            return "failing"
        return "running" if is_busy(self.path) else "starting"

    async def wait(self, uid: str, seconds: float) -> None:
        """Until the batch is finished, or the time is up."""
        began = time.monotonic()
        while not await self.call(batches.is_finished, uid):
            waited = time.monotonic() - began
            if waited >= seconds:
                return
            await asyncio.sleep(min(max(_FIRST_POLL_SECONDS, waited / 20), _LAST_POLL_SECONDS))

    async def scrape(self, request: SubmitRequest, seconds: float) -> results.Result:
        """An urgent batch of one. Its row is still pending if the time was too short."""
        uid = (await self.call(submit, self.policy, request)).batch.uid
        await self.wait(uid, seconds)
        return await self.call(results.of_scrape, uid)

    async def content(self, result: results.Result, formats: Collection[str]) -> dict[str, Any]:
        files = await self.call(files_or_page, result, formats)
        if not isinstance(files, dict):
            files = await self._rereader.files(result, files, formats)
        values = await asyncio.to_thread(content_of, result, files, formats)
        if "screenshot" in formats:
            values["screenshot"] = await self.call(screenshot_of, result)
        return {name: values[name] for name in formats}


def _prepared(folder: Path) -> Path:
    folder = folder.expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The output folder {folder} cannot be made: {error.strerror}.") from None
    with lock_setup(folder):
        if not (folder / LEDGER_NAME).exists():
            refuse_foreign_files(folder)
        Ledger(folder, create=True).close()
    return folder
