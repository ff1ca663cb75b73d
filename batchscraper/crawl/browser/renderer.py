"""The crawler's side of the browsers. It costs nothing until the first page needs one."""

import asyncio
import sys
import threading
from typing import TYPE_CHECKING, Any

from scrapy.crawler import Crawler

from batchscraper.crawl.browser.job import Document, Job
from batchscraper.crawl.run import Run

if TYPE_CHECKING:
    from batchscraper.crawl.browser.pool import Pool


class Renderer:
    """Passes jobs to the browser pool, which runs in a thread and an event loop of its own.

    On Windows Playwright cannot run in the reactor's loop, and anywhere its import and its messages
    would hold up the plain fetches.
    """

    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._crawler, self._run = crawler, run
        self._loop: asyncio.AbstractEventLoop | None = None
        self._pool: Pool | None = None

    def render(self, job: Job) -> asyncio.Future[Document]:
        """The future fails with PageError, and can be cancelled."""
        if not self._loop:
            self._loop = _new_loop()
            threading.Thread(target=_serve, args=(self._loop,), name="browser", daemon=True).start()
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._render(job), self._loop))

    async def close(self) -> None:
        if loop := self._loop:
            self._loop = None
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._close(), loop))
            loop.call_soon_threadsafe(loop.stop)

    async def _render(self, job: Job) -> Document:
        if not self._pool:
            from batchscraper.crawl.browser.pool import Pool

            self._pool = Pool(self._crawler, self._run)
        return await self._pool.render(job)

    async def _close(self) -> None:
        if self._pool:
            await self._pool.close()
        if left := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in left:
                task.cancel()
            await asyncio.wait(left, timeout=1)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


def _report(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A dead driver fails calls that nobody awaits any more, each with a bare Exception."""
    if type(context.get("exception")) is not Exception:
        loop.default_exception_handler(context)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    asyncio.set_event_loop(loop)
    loop.set_exception_handler(_report)
    loop.run_forever()
    loop.close()
