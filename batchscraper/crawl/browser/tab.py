"""One page in one tab, from its first request to its answer, within a hard deadline."""

import asyncio
import logging
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from math import inf
from typing import Any

from playwright.async_api import Dialog, Error, Page

from batchscraper.crawl.browser.guard_proxy import GuardProxy
from batchscraper.crawl.browser.interceptor import Interceptor
from batchscraper.crawl.browser.job import Document, Job
from batchscraper.crawl.browser.readiness import Readiness
from batchscraper.crawl.browser.snapshot import html_of, screenshot_of
from batchscraper.crawl.downloader.fetch import BrowserLostError, RenderError
from batchscraper.model.outcomes import failed
from batchscraper.net.proxies import Proxies
from batchscraper.net.router import Router

logger = logging.getLogger(__name__)

_WATCH_SECONDS = 0.25
_TAB_LOST = failed("browser_unavailable", "The page's tab crashed or was closed; retry later.")


class Tab:
    """The state of one render: its proxy, interceptor, readiness check, deadline and result."""

    def __init__(self, job: Job, router: Router, proxies: Proxies) -> None:
        self.job, self.router = job, router
        self.guard_proxy = GuardProxy(router, proxies, lambda why: self.end(RenderError(why)))
        self.opening: asyncio.Future[Page] | None = None
        self.closing: asyncio.Task[bool] | None = None
        self._loop = asyncio.get_running_loop()
        self._answer: asyncio.Future[Document | BaseException] = asyncio.Future()
        self._deadline = inf
        self._tasks: set[asyncio.Task[None]] = set()
        self._readiness = Readiness(job.wait_for, job.wants_screenshot)

    async def answer(self, showing: Coroutine[Any, Any, None]) -> Document:
        """Run `showing` until the tab has a result or its deadline passes. Raises PageError."""
        # Until the tab is open, a slow machine is no fault of the page.
        self._deadline = self._loop.time() + max(self.job.seconds, 30)
        self.spawn(showing)
        try:
            while not self._answer.done() and self.seconds_left > 0:
                await asyncio.wait([self._answer], timeout=min(self.seconds_left, _WATCH_SECONDS))
        finally:
            self.end(RenderError(failed("timeout", self._readiness.timeout_detail())))
            for task in self._tasks:
                task.cancel()
        if isinstance(answer := self._answer.result(), BaseException):
            raise answer
        return answer

    def end(self, answer: Document | BaseException) -> None:
        if not self._answer.done():
            self._answer.set_result(answer)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """A task that ends with the tab, and whose error ends the tab."""
        if self._answer.done():
            work.close()
            return
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_ended)

    @property
    def seconds_left(self) -> float:
        return self._deadline - self._loop.time()

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """As in the plain lane, waiting for a host's turn is not part of the timeout."""
        left, self._deadline = self.seconds_left, inf
        try:
            yield
        finally:
            self._deadline = self._loop.time() + left

    async def attach(self, page: Page) -> None:
        """Set up a new page, before it navigates."""
        page.on("crash", lambda _: self.end(BrowserLostError(_TAB_LOST)))
        page.on("close", lambda _: self.end(BrowserLostError(_TAB_LOST)))
        page.on("dialog", lambda dialog: self.spawn(_dismiss(dialog)))
        page.on("popup", lambda popup: self.spawn(popup.close()))
        page.on("download", lambda download: self.spawn(download.cancel()))
        if not self.job.is_users_browser:
            for cookie in self.job.cookies:
                with suppress(Error):  # one that no browser would have kept
                    await page.context.add_cookies([cookie])  # type: ignore[list-item]
        self._session = await page.context.new_cdp_session(page)
        self._interceptor = Interceptor(self, self._session)
        await self._interceptor.start(page)
        await self._readiness.start(page)
        self._deadline = self._loop.time() + self.job.seconds

    async def read(self, page: Page) -> None:
        """End the tab with the page's HTML, once the page is ready."""
        interceptor = self._interceptor
        while True:
            await self._readiness.wait(self._session, interceptor, lambda: self.seconds_left)
            if interceptor.freeze():
                break
        assert interceptor.shown
        url, html = await html_of(self._session, interceptor.main_frame)
        rendered = replace(interceptor.shown, url=url, body=html)
        if self.job.wants_screenshot:
            rendered.screenshot = await screenshot_of(self._session)
        self.end(rendered)
        # scrapy-playwright would go on to wait for the load event, which may never come.
        await asyncio.Future()

    def _task_ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if task.cancelled() or not (error := task.exception()):
            return
        # A dead driver raises a bare Exception.
        if not isinstance(error, Error) and type(error) is not Exception:
            self.end(error)
        elif isinstance(error, Error) and "net::ERR_" in error.message:
            self.end(self._interceptor.failure(error.message))
        else:
            logger.info("The browser failed on a page: %r", error)
            self.end(BrowserLostError(_TAB_LOST))


async def _dismiss(dialog: Dialog) -> None:
    with suppress(Error):
        await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())
