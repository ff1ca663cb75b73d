"""scrapy-playwright's download handler, as one browser with its driver."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import Dialog, Page
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from batchscraper.crawl.browser.launching import Provider
from batchscraper.crawl.browser.tab import Tab

_START_SECONDS = 60
_CLOSE_SECONDS = 10
_WINDOW = {"width": 1280, "height": 800}


class Handler(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """One browser and its driver. Listed in DOWNLOAD_HANDLERS, it would start with every crawl."""

    def __init__(self, crawler: Crawler, cdp_url: str | None, user_agent: str) -> None:
        super().__init__(crawler)
        self._user_agent = user_agent
        self.browser_provider_cls = Provider
        self.config: Any = replace(
            self.config,
            cdp_url=cdp_url,
            browser_type_name="chromium",
            startup_context_kwargs={},
            max_pages_per_context=1,
            navigation_timeout_ms=0,  # the tab's deadline is the one that counts
            # A handler that has lost its browser is replaced as a whole, driver included.
            restart_disconnected_browser=False,
            target_closed_max_retries=0,
        )
        self.process_request_headers = None

    async def start(self) -> None:
        async with asyncio.timeout(_START_SECONDS):
            await self._launch()
            await self._maybe_launch_browser()
        if self.config.cdp_url:
            # While nobody listens, Playwright dismisses the dialogs of all tabs.
            self.browser.contexts[0].on("dialog", _leave_to_user)

    async def show(self, tab: Tab) -> None:
        """Open the tab's page. Runs until the tab has its answer and this is cancelled."""
        meta = {
            "tab": tab,
            "playwright_include_page": True,
            "playwright_context": f"tab-{id(tab)}",
            "playwright_page_init_callback": _remove_routes,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
            "playwright_page_methods": [PageMethod(tab.read)],
        }
        if not self.config.cdp_url:
            meta["playwright_context_kwargs"] = {
                "proxy": {"server": await tab.guard_proxy.open(), "bypass": "<-loopback>"},
                "user_agent": self._user_agent,
                "viewport": _WINDOW,
                "accept_downloads": False,
                "service_workers": "block",
            }
        await self._download_request(Request(tab.job.url, meta={**meta, "verbatim_url": True}))

    async def close_tab(self, tab: Tab) -> bool:
        """Returns whether the browser is still healthy."""
        try:
            async with asyncio.timeout(_CLOSE_SECONDS):
                if tab.opening:
                    page = await tab.opening
                    await (page.close() if self.config.cdp_url else page.context.close())
        except Exception:  # a dead driver raises nothing more exact
            return False
        return bool(self.browser.is_connected())

    async def end(self, is_healthy: bool) -> None:
        if not (provider := getattr(self, "browser_provider", None)):
            return
        if not is_healthy:
            provider.kill()
        try:
            # For the user's Chrome, this only disconnects.
            with suppress(Exception):
                async with asyncio.timeout(_CLOSE_SECONDS):
                    if is_healthy:
                        await self.browser.close()
                    await provider.close()
        finally:
            provider.kill()
            provider.remove_profile()

    async def _create_page(self, request: Request, spider: Spider) -> Page:
        tab: Tab = request.meta["tab"]
        if self.config.cdp_url:
            # The user's context is kept from the handler, which would close it in the end.
            opening = self.browser.contexts[0].new_page()
        else:
            opening = super()._create_page(request, spider)
        # Shielded, as a page that opened after its render was called off would never be closed.
        tab.opening = asyncio.ensure_future(opening)
        page: Page = await asyncio.shield(tab.opening)
        await tab.attach(page)
        return page

    async def _browser_disconnected_callback(self) -> None:
        """Each tab notices by itself."""


async def _remove_routes(page: Page, _: Request) -> None:
    """The tab intercepts what it must. A route would also answer every CORS preflight with yes."""
    with suppress(Exception):  # the navigation that follows fails alike
        await page.unroute("**")


def _leave_to_user(_: Dialog) -> None:
    pass
