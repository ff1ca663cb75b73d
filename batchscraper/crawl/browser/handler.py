"""One browser and its driver, behind scrapy-playwright's download handler."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import copy
from itertools import count
from typing import Any

from playwright.async_api import Page
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.signalmanager import SignalManager
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from batchscraper.crawl.browser.guard_proxy import SIGN_IN_URL
from batchscraper.crawl.browser.launching import Provider
from batchscraper.crawl.browser.tab import Tab

_START_SECONDS = 60
_CLOSE_SECONDS = 10


class _DoneError(Exception):
    """Ends a download before scrapy-playwright reads the page again, at a tenth of its cost."""


class Handler:
    """Opens tabs and pages through scrapy-playwright.

    Listed in DOWNLOAD_HANDLERS, its handler would start with every crawl and could not be replaced.
    So each gets settings and signals of its own.
    """

    def __init__(self, crawler: Crawler, cdp_url: str | None, user_agent: str) -> None:
        self._user_agent = user_agent
        self._crawler = copy(crawler)
        self._crawler.signals = SignalManager(self._crawler)
        self._crawler.settings = Settings(
            {
                "PLAYWRIGHT_BROWSER_PROVIDER": Provider,
                "PLAYWRIGHT_CDP_URL": cdp_url,
                "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": 0,  # the visit's deadline counts
                "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": None,
                # A handler that has lost its browser is replaced as a whole, driver included.
                "PLAYWRIGHT_RESTART_DISCONNECTED_BROWSER": False,
            }
        )
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(self._crawler)
        self._handler.config.target_closed_max_retries = 0
        self._handler.config.use_threaded_loop = False  # this is such a thread already
        self._numbers = count(1)

    @property
    def _provider(self) -> Provider:
        provider: Provider = self._handler.browser_provider
        return provider

    async def start(self) -> None:
        async with asyncio.timeout(_START_SECONDS):
            await self._crawler.signals.send_catch_log_async(signals.engine_started)
            self._browser = await self._provider.launch_browser()

    async def open_tab(self, tab: Tab) -> None:
        """Our own tabs have a context each, whose first page gives the proxy its password."""
        if not tab.guard_proxy:
            # The user's context is kept from the handler, which would close it in the end.
            return await tab.attach(await self._browser.contexts[0].new_page())

        async def attach(page: Page, request: Request) -> None:
            await _remove_routes(page, request)
            await tab.attach(page)

        context = {
            "proxy": {"server": await tab.guard_proxy.open(), "bypass": "<-loopback>"},
            "user_agent": self._user_agent,
            "no_viewport": True,  # the tab sets its own
            "accept_downloads": False,
            "service_workers": "block",
        }
        return await self._download(
            SIGN_IN_URL,
            playwright_context=f"tab-{next(self._numbers)}",
            playwright_context_kwargs=context,
            playwright_page_init_callback=attach,
        )

    async def show(self, tab: Tab, url: str, read: Callable[[Page], Awaitable[None]]) -> None:
        async def read_and_stop(page: Page) -> None:
            await read(page)
            raise _DoneError

        with suppress(_DoneError):
            await self._download(
                url,
                playwright_page=tab.page,
                playwright_page_init_callback=_remove_routes,
                playwright_page_goto_kwargs={"wait_until": "commit", "timeout": 0},
                playwright_page_methods=[PageMethod(read_and_stop)],
            )

    async def close_tab(self, tab: Tab) -> bool:
        """Returns whether the browser is still healthy."""
        try:
            async with asyncio.timeout(_CLOSE_SECONDS):
                await tab.close()
        except Exception:  # a dead driver raises nothing more exact
            return False
        return self._browser.is_connected()

    async def end(self, is_healthy: bool) -> None:
        if not hasattr(self._handler, "browser_provider"):
            return
        provider = self._provider
        if not is_healthy:
            provider.kill()
        try:
            # For the user's Chrome, this only disconnects.
            with suppress(Exception):
                async with asyncio.timeout(_CLOSE_SECONDS):
                    if is_healthy:
                        await self._browser.close()
                    await provider.close()
        finally:
            provider.kill()
            provider.remove_profile()

    async def _download(self, url: str, **meta: Any) -> None:
        meta |= {"playwright": True, "playwright_include_page": True, "verbatim_url": True}
        await self._handler.download_request(Request(url, meta=meta))


async def _remove_routes(page: Page, _: Request) -> None:
    """The tab intercepts what it must. A route would also answer every CORS preflight with yes."""
    with suppress(Exception):  # the navigation that follows fails alike
        await page.unroute("**")
