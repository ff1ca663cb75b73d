"""Asking the model from the event loop, with retries, and waiting while it is down."""

import asyncio
import time
from collections.abc import Callable
from functools import cached_property

from batchscraper.crawl.console import say
from batchscraper.crawl.llm.endpoint import Answer, Endpoint
from batchscraper.crawl.llm.errors import BusyError, CutReplyError, ModelError, SetupError
from batchscraper.crawl.run import Run
from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.model.errors import CommandError
from batchscraper.model.reading import Question

_TRIES_PER_PAGE = 3
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 30.0
_MAX_RETRY_AFTER = 3600.0


class ModelClient:
    """Tells a page that the model fails on from an outage, which costs no page its tries."""

    def __init__(self, run: Run, outage_changed: Callable[[], None]) -> None:
        self._run, self._outage_changed = run, outage_changed
        self.outage: str | None = None  # while the model is down, a sentence that says so
        self._is_up = asyncio.Event()
        self._is_up.set()
        self._checking = asyncio.Lock()
        self._open_questions = 0
        self._not_before = 0.0  # monotonic

    async def ask(self, question: Question) -> Answer:
        """What the model says of each field. Raises ModelError if it is this page that fails."""
        self._open_questions += 1
        try:
            return await self._ask(self._endpoint, question)
        finally:
            self._open_questions -= 1

    @cached_property
    def _endpoint(self) -> Endpoint:
        return Endpoint(self._run.options)

    async def _ask(self, endpoint: Endpoint, question: Question) -> Answer:
        tries = 0
        while True:
            await self._is_up.wait()
            try:
                return await in_daemon_thread(endpoint.ask, question)
            except BusyError as error:
                self._begin_outage(endpoint, error)
            except CutReplyError:
                raise  # the same question would be cut again
            except ModelError:
                tries += await self._check(endpoint)
                if tries >= _TRIES_PER_PAGE:
                    raise
                await asyncio.sleep(tries * _FIRST_PAUSE)

    async def _check(self, endpoint: Endpoint) -> bool:
        """Whether the model is up. If not, an outage begins."""
        async with self._checking:
            if self.outage:
                return False
            if error := await _fault_of(endpoint):
                self._begin_outage(endpoint, error)
            return not error

    def _begin_outage(self, endpoint: Endpoint, error: ModelError) -> None:
        # A service has other batches to run, and its operator can fix the cause meanwhile.
        if isinstance(error, SetupError) and not self._run.stays_open:
            raise CommandError(
                f"The model at {endpoint.origin} {error}. The rows left are pending: fix that, "
                "and run the command again."
            )
        self._not_before = max(self._not_before, _when_to_ask_again(error))
        if not self.outage:
            self.outage = f"The model at {endpoint.origin} {error}; its rows wait for it."
            say(self.outage)
            self._is_up.clear()
            self._outage_changed()
            self._run.spawn(self._await_return(endpoint))

    async def _await_return(self, endpoint: Endpoint) -> None:
        pause = _FIRST_PAUSE
        while True:
            await asyncio.sleep(pause)
            if not self._open_questions:
                break
            if time.monotonic() < self._not_before:
                continue
            if not (error := await _fault_of(endpoint)):
                break
            self._begin_outage(endpoint, error)
            pause = min(2 * pause, _LONGEST_PAUSE)
        self.outage = None
        self._is_up.set()
        self._outage_changed()


def _when_to_ask_again(error: ModelError) -> float:
    return time.monotonic() + min(error.retry_after, _MAX_RETRY_AFTER)


async def _fault_of(endpoint: Endpoint) -> ModelError | None:
    try:
        await in_daemon_thread(endpoint.check)
    except ModelError as error:
        return error
    return None
