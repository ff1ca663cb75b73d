"""Asking the model from the event loop, with retries, and waiting while it is down."""

import asyncio
from collections.abc import Callable
from typing import Any

from batchscraper.crawl.console import say
from batchscraper.crawl.llm.endpoint import BusyError, Endpoint, ModelError
from batchscraper.crawl.run import Run
from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.model.reading import Question

_TRIES_PER_PAGE = 3
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 30.0


class ModelClient:
    """Tells a page that the model fails on from an outage, which costs no page its tries."""

    def __init__(self, run: Run, outage_changed: Callable[[], None]) -> None:
        self._run, self._outage_changed = run, outage_changed
        self.outage: str | None = None  # while the model is down, a sentence that says so
        self._is_up = asyncio.Event()
        self._is_up.set()
        self._checking = asyncio.Lock()
        self._open_questions = 0

    async def ask(self, question: Question) -> dict[str, Any]:
        """What the model says of each field. Raises ModelError if it is this page that fails."""
        self._open_questions += 1
        try:
            return await self._ask(Endpoint(self._run.options), question)
        finally:
            self._open_questions -= 1

    async def _ask(self, endpoint: Endpoint, question: Question) -> dict[str, Any]:
        tries = 0
        while True:
            await self._is_up.wait()
            try:
                return await in_daemon_thread(endpoint.ask, question)
            except BusyError as error:
                self._begin_outage(endpoint, error)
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
            if not self._open_questions or not await _fault_of(endpoint):
                break
            pause = min(2 * pause, _LONGEST_PAUSE)
        self.outage = None
        self._is_up.set()
        self._outage_changed()


async def _fault_of(endpoint: Endpoint) -> ModelError | None:
    try:
        await in_daemon_thread(endpoint.check)
    except ModelError as error:
        return error
    return None
