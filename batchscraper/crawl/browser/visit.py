"""One page in one tab, from its first request to its answer, within a hard deadline."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import Error, Page, Request

from batchscraper.crawl.browser.actions import perform
from batchscraper.crawl.browser.asset_cache import AssetCache
from batchscraper.crawl.browser.ending import Ending
from batchscraper.crawl.browser.handler import Handler
from batchscraper.crawl.browser.interceptor import Interceptor
from batchscraper.crawl.browser.job import Document, Event, Job
from batchscraper.crawl.browser.readiness import Readiness
from batchscraper.crawl.browser.scrolling import is_next_article, scroll_through
from batchscraper.crawl.browser.snapshot import html_of, screenshot_of
from batchscraper.crawl.browser.tab import Tab
from batchscraper.crawl.downloader.fetch import BrowserLostError, RenderError
from batchscraper.model.actions import Scroll, filled_values
from batchscraper.model.echoes import Scrubber, is_distinctive
from batchscraper.model.outcomes import failed
from batchscraper.net.router import Router

logger = logging.getLogger(__name__)

_OPEN_SECONDS = 30
_CLEAN_SECONDS = 5
_TAB_LOST = failed("browser_unavailable", "The page's tab crashed or was closed; retry later.")


class Visit:
    """The state of one render: its interceptor, readiness check, deadline and result."""

    def __init__(self, job: Job, tab: Tab, router: Router, assets: AssetCache) -> None:
        self._job, self._tab = job, tab
        self._ending = Ending()
        self._interceptor = Interceptor(job, tab, self._ending, router, assets)
        self._readiness = Readiness(job, tab, self._ending, self._interceptor)
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_cleaning = False
        self._passwords: list[str] = []

    async def answer(self, handler: Handler) -> Document:
        """Raises PageError. Afterwards the tab is either clean, or of no further use."""
        ending, self._tab.is_clean = self._ending, False
        ending.allow(_OPEN_SECONDS)  # a slow machine is no fault of the page
        showing = self._spawn(self._show(handler))
        try:
            await ending.wait()
            if self._is_cleaning:
                await asyncio.wait([showing], timeout=_CLEAN_SECONDS)
        finally:
            ending.end(RenderError(failed("timeout", self._readiness.timeout_detail())))
            self._tab.visitor = None
            self._tab.is_clean &= showing.done()
            for task in self._tasks:
                task.cancel()
        if isinstance(answer := ending.result.result(), BaseException):
            raise answer
        return _without(self._passwords, answer) if self._passwords else answer

    def on_paused(self, event: Event) -> None:
        if not self._ending.result.done():
            self._spawn(self._interceptor.on_paused(event))

    def on_request(self, request: Request) -> None:
        self._readiness.on_request(request)

    def on_request_end(self, request: Request) -> None:
        self._readiness.on_request_end(request)
        if request.failure:
            self._interceptor.on_request_failed(request)

    def on_lost(self) -> None:
        self._ending.end(BrowserLostError(_TAB_LOST))

    async def _show(self, handler: Handler) -> None:
        job, tab = self._job, self._tab
        # Shielded, as a page that opened after its render was called off would never be closed.
        tab.opening = tab.opening or asyncio.ensure_future(handler.open_tab(tab))
        await asyncio.shield(tab.opening)
        if tab.guard_proxy:
            tab.guard_proxy.begin_page(lambda why: self._ending.end(RenderError(why)))
            for cookie in job.cookies:
                with suppress(Error):  # one that no browser would have kept
                    await tab.page.context.add_cookies([cookie])  # type: ignore[list-item]
        await tab.resize(job.screen)
        tab.visitor = self
        self._ending.allow(job.seconds)
        await handler.show(tab, job.url, self._read)

    async def _read(self, page: Page) -> None:
        """End the visit with the page's HTML, and clean the tab."""
        job, tab, interceptor = self._job, self._tab, self._interceptor
        readiness = self._readiness
        # What wait_for names may be what the actions bring.
        await readiness.wait(for_selector=not job.actions)
        if job.actions or job.wait_seconds:
            with self._ending.clock_stopped():
                await asyncio.sleep(job.wait_seconds)
                await perform(job.actions, page, readiness, self._passwords)
            await readiness.wait()
        rendered = await self._whole_page()
        if job.wants_screenshot:
            rendered.screenshot = await screenshot_of(
                tab, [*self._passwords, *filter(is_distinctive, filled_values(job.actions))]
            )
        self._ending.end(rendered)
        # Another origin's storage is out of reach, and a click leaves the focus and the mouse.
        if tab.guard_proxy and len(interceptor.origins) == 1 and not job.actions:
            self._is_cleaning = True
            if readiness.has_requests:  # one that outlives its page could still set a cookie
                tab.guard_proxy.cut_connections()
            await tab.clean(*interceptor.origins)

    async def _whole_page(self) -> Document:
        tab, readiness, interceptor = self._tab, self._readiness, self._interceptor
        at_top = await html_of(tab) if readiness.state.may_load_on_scroll else None
        document = readiness.state.document
        scrolls_itself = any(isinstance(step, Scroll) for step in self._job.actions)
        more = await scroll_through(tab, readiness, self._ending, scrolls_itself)
        while not interceptor.freeze():
            await readiness.wait()
        assert interceptor.shown
        url, html = await html_of(tab)
        if at_top and document == readiness.state.document:
            if is_next_article(at_top[0], url):
                html, more = at_top[1], None
            url = at_top[0]
        if not more and await interceptor.has_refused_content():
            more = "frame"
        return replace(interceptor.shown, url=url, body=html, more=more)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """A task that ends with the visit, and whose error ends the visit."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_ended)
        return task

    def _task_ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if task.cancelled() or not (error := task.exception()):
            return
        # A dead driver raises a bare Exception.
        if not isinstance(error, Error) and type(error) is not Exception:
            self._ending.end(error)
        elif isinstance(error, Error) and "net::ERR_" in error.message:
            self._ending.end(self._interceptor.failure(error.message))
        else:
            # Playwright's message may quote the page, and so a filled value.
            logger.info("The browser failed: %r", type(error) if self._job.actions else error)
            self.on_lost()


def _without(passwords: list[str], page: Document) -> Document:
    """Other filled values are masked before storing, unless they are a page's ordinary words."""
    scrubber = Scrubber((), always=passwords)
    return replace(
        page,
        url=scrubber.text(page.url),
        headers=[(name, scrubber.text(value)) for name, value in page.headers],
        body=scrubber.body(page.body),
        redirects=[{**each, "url": scrubber.text(each["url"])} for each in page.redirects],
    )
