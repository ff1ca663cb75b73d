"""The running browsers. Each is replaced when it dies, and before its memory can grow."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any

from scrapy.crawler import Crawler

from batchscraper.crawl.browser.asset_cache import AssetCache
from batchscraper.crawl.browser.discovery import SETTING, how_to_open_chrome
from batchscraper.crawl.browser.guard_proxy import GuardProxy
from batchscraper.crawl.browser.handler import Handler
from batchscraper.crawl.browser.job import Document, Job
from batchscraper.crawl.browser.tab import Tab
from batchscraper.crawl.browser.visit import Visit
from batchscraper.crawl.console import say
from batchscraper.crawl.downloader.fetch import BrowserLostError, RenderError
from batchscraper.crawl.run import Run
from batchscraper.model.outcomes import PageError, failed

logger = logging.getLogger(__name__)

_PAGES_PER_BROWSER = 500
_IDLE_SECONDS = 300
# For this long after a browser would not start, pages fail without another try.
_FAILURE_SECONDS = 10


@dataclass(eq=False, slots=True)
class _Browser:
    handler: Handler
    is_users: bool
    pages: int = 0
    open_tabs: int = 0  # that show a page
    clean_tabs: list[Tab] = field(default_factory=list)
    is_healthy: bool = True
    idle_timer: asyncio.TimerHandle | None = None


class Pool:
    """Renders jobs in our own browser or in the user's, which it starts or joins on demand."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._crawler, self._run = crawler, run
        self._router = run.router
        self._assets = AssetCache()
        # By whether it is the user's own.
        self._current: dict[bool, _Browser] = {}
        self._starting = {False: asyncio.Lock(), True: asyncio.Lock()}
        self._failed: dict[bool, tuple[float, str]] = {}
        self._background: set[asyncio.Task[Any]] = set()
        self._renders: set[asyncio.Task[Any]] = set()

    async def render(self, job: Job) -> Document:
        task = asyncio.current_task()
        assert task
        self._renders.add(task)
        task.add_done_callback(self._renders.discard)
        browser = await self._browser(job.is_users_browser)
        tab = self._tab(browser)
        try:
            try:
                return await Visit(job, tab, self._router, self._assets).answer(browser.handler)
            finally:
                is_healthy = await asyncio.shield(self._in_background(self._release(browser, tab)))
        except PageError:
            if is_healthy:
                raise
            detail = "The browser stopped while it had this page; retry later."
            raise BrowserLostError(failed("browser_unavailable", detail)) from None

    async def close(self) -> None:
        for render in self._renders:
            render.cancel()
        await asyncio.gather(*self._renders, return_exceptions=True)
        for browser in list(self._current.values()):
            self._retire(browser)
        while self._background:
            await asyncio.wait(self._background)

    async def _browser(self, is_users: bool) -> _Browser:
        async with self._starting[is_users]:
            if is_users not in self._current:
                self._current[is_users] = _Browser(await self._start(is_users), is_users)
        browser = self._current[is_users]
        if browser.idle_timer:
            browser.idle_timer.cancel()
        browser.pages += 1
        browser.open_tabs += 1
        # Chrome may ask its user about each new connection, so that one is kept.
        if browser.pages >= _PAGES_PER_BROWSER and not is_users:
            self._retire(browser)
        return browser

    async def _start(self, is_users: bool) -> Handler:
        options = self._run.options
        failed_at, detail = self._failed.get(is_users, (None, ""))
        if failed_at is None or time.monotonic() - failed_at > _FAILURE_SECONDS:
            cdp_url = options.cdp_url if is_users else None
            handler = Handler(self._crawler, cdp_url, options.user_agent)
            try:
                await handler.start()
            except BaseException as error:
                self._in_background(handler.end(is_healthy=False))
                if not isinstance(error, Exception):
                    raise
                logger.info("The browser did not start: %s", error)
                detail = how_to_open_chrome(cdp_url) if cdp_url else _launch_failure_detail(error)
                if failed_at is None:
                    say(detail)
                self._failed[is_users] = (time.monotonic(), detail)
            else:
                self._failed.pop(is_users, None)
                return handler
        raise RenderError(failed("browser_unavailable", detail))

    def _tab(self, browser: _Browser) -> Tab:
        if browser.clean_tabs:
            return browser.clean_tabs.pop()
        return Tab(None if browser.is_users else GuardProxy(self._router, self._run.proxies))

    async def _release(self, browser: _Browser, tab: Tab) -> bool:
        """Keep the tab if it is clean, or close it. Returns whether the browser is healthy."""
        if tab.is_clean:
            browser.clean_tabs.append(tab)
        elif not await browser.handler.close_tab(tab):
            browser.is_healthy = False
        browser.open_tabs -= 1
        if not browser.is_healthy or self._current.get(browser.is_users) is not browser:
            self._retire(browser)
        elif not browser.open_tabs:
            loop = asyncio.get_running_loop()
            browser.idle_timer = loop.call_later(_IDLE_SECONDS, self._retire, browser)
        return browser.is_healthy

    def _retire(self, browser: _Browser) -> None:
        """It gets no further page, and ends with its last tab."""
        if browser.idle_timer:
            browser.idle_timer.cancel()
        if self._current.get(browser.is_users) is browser:
            del self._current[browser.is_users]
        if not browser.open_tabs:
            for tab in browser.clean_tabs:
                if tab.guard_proxy:
                    tab.guard_proxy.close()
            self._in_background(browser.handler.end(browser.is_healthy))

    def _in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        return task


def _launch_failure_detail(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return str(error)
    if "sandbox" in str(error).lower().replace("--no-sandbox", ""):
        return (
            "The browser could not start its sandbox; allow user namespaces, or name a Chrome "
            f"from the system's packages in {SETTING}."
        )
    return f"The browser would not start; run it by hand to see why, or name another in {SETTING}."
