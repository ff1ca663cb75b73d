"""Sends a fetch of a browser lane through the browser.

In `browser`, the page is fetched plainly first and handed to the tab, so that what is no HTML page
never reaches a browser. In `my-browser`, the user's Chrome makes every request itself.
"""

import asyncio
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from batchscraper.crawl.browser.job import Document, Job
from batchscraper.crawl.browser.renderer import Renderer
from batchscraper.crawl.component import Component
from batchscraper.crawl.downloader.fetch import (
    Fetch,
    RenderError,
    fetch_of,
)
from batchscraper.crawl.downloader.turns import wait_for_turn
from batchscraper.crawl.middlewares.cookies import request_cookies
from batchscraper.crawl.middlewares.headers import given_headers
from batchscraper.crawl.run import Run
from batchscraper.model.actions import WITHHELD, Action, filled_values
from batchscraper.model.capture import MORE_HEADER, Redirect
from batchscraper.model.compression import unpack
from batchscraper.model.outcomes import PageError, failed
from batchscraper.model.urls import origin_of, parse_target, without_credentials

# These describe the bytes that were sent, which the browser neither gets nor returns.
_OF_TRANSFER = frozenset({"content-encoding", "content-length", "transfer-encoding"})


class RenderingMiddleware(Component):
    """Replaces the response of a fetch in a browser lane with the rendered page."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._options = run.options
        self._renderer = Renderer(crawler, run)
        crawler.signals.connect(self._renderer.close, signals.spider_closed)

    async def process_request(self, request: Request) -> Response | None:
        fetch = fetch_of(request)
        if fetch and fetch.lane == "my-browser":
            return await self._render(request, fetch, None)
        return None

    async def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        if not fetch or fetch.lane != "browser" or not (first := _to_render(response)):
            return response
        return await self._render(request, fetch, first)

    async def _render(self, request: Request, fetch: Fetch, first: Document | None) -> Response:
        fetch.download.lane = fetch.lane
        before = list(fetch.download.redirects)
        rendering = self._renderer.render(self._job(request, fetch, first))
        fetch.answer.add_done_callback(lambda _: rendering.cancel())
        with fetch.download.outside_middlewares():
            await asyncio.wait([rendering])
        if rendering.cancelled():
            raise RenderError(failed("browser_unavailable", "The render was called off."))
        page = rendering.result()
        with suppress(PageError):
            fetch.download.url = without_credentials(parse_target(page.url).url)
        fetch.download.redirects = before + page.redirects
        fetch.download.screenshot = page.screenshot
        headers = Headers()
        for name, value in page.headers:
            if name.lower() not in {*_OF_TRANSFER, MORE_HEADER}:
                headers.appendlist(name, value.encode("latin-1", "replace"))
        if page.more:
            headers[MORE_HEADER] = page.more
        url = fetch.download.url
        usual = responsetypes.from_args(headers=headers, url=url, body=page.body)
        if usual is HtmlResponse:  # a snapshot is UTF-8, whatever the page declares
            return HtmlResponse(url, page.status, headers, page.body, encoding="utf-8")
        return usual(url, page.status, headers, page.body)

    def _job(self, request: Request, fetch: Fetch, first: Document | None) -> Job:
        loop, before = asyncio.get_running_loop(), list(fetch.download.redirects)

        async def go_on(url: str, redirects: list[Redirect]) -> None:
            fetch.download.move_to(url)
            fetch.download.redirects = before + redirects
            fetch.download.last_status = (
                redirects[-1]["status"] if redirects else fetch.download.last_status
            )
            await wait_for_turn(self._crawler, fetch)
            fetch.download.held_since = None  # the browser has it again, not a middleware

        async def check_frame(url: str) -> None:
            frame = Fetch(fetch.batch, url, sends_secrets=False, takes_place=False)
            await wait_for_turn(self._crawler, frame)

        # The browser calls these in its own thread.
        async def admit_page(url: str, redirects: list[Redirect]) -> None:
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(go_on(url, redirects), loop))

        async def admit_frame(url: str) -> None:
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(check_frame(url), loop))

        options, headers = fetch.batch.options, given_headers(self._options.headers, fetch)
        given_cookies = [headers.pop(name) for name in list(headers) if name.lower() == "cookie"]
        used = fetch.seconds_timed + request.meta.get("download_latency", 0.0)
        width, _, height = (options.screen_size or "").partition("x")
        return Job(
            url=request.url,
            seconds=max(self._options.timeout - used, 0.01),
            is_users_browser=fetch.lane == "my-browser",
            wait_for=options.wait_for,
            wait_seconds=options.wait_before_scraping / 1000,
            actions=_actions(fetch),
            screen=(int(width), int(height)) if width else None,
            wants_screenshot="screenshot" in options.formats,
            first=first,
            cookies=_cookies(fetch, request, given_cookies),
            headers=headers,
            headers_origin=origin_of(fetch.first_url),
            admit_page=admit_page,
            admit_frame=admit_frame,
        )


def _actions(fetch: Fetch) -> tuple[Action, ...]:
    actions = fetch.batch.actions_for(fetch.first_url)
    if WITHHELD in filled_values(actions):
        detail = "The values to fill in are never stored, and are gone; submit the page again."
        if not fetch.batch.actions:
            detail = "The contract fills in a variable that is unset, as all are in a service."
        raise RenderError(failed("action_failed", detail))
    return actions


def _to_render(response: Response) -> Document | None:
    """None for what the plain fetch answers: errors, blocks, and all that is no HTML."""
    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]
    page = Document(response.url, response.status, headers)
    if page.status not in (200, 203) or not page.is_html or page.header("cf-mitigated"):
        return None
    try:
        page.body = unpack(response.body, page.header("content-encoding"))
    except PageError:
        return None
    opening = page.body.lstrip()[:1024]
    is_binary = b"\0" in opening and not opening.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    if is_binary or b"<" not in opening or opening.startswith((b"%PDF-", b"{", b"[")):
        return None
    dropped = _OF_TRANSFER | {"content-disposition"}
    page.headers = [(name, value) for name, value in headers if name.lower() not in dropped]
    return page


def _cookies(fetch: Fetch, request: Request, given: list[str]) -> list[dict[str, object]]:
    """Those of the user and of a middleware, and those that the redirects to this page have set."""
    cookies: list[dict[str, object]] = []
    pairs = [(pair, fetch.first_url) for pair in ";".join(given).split(";")]
    pairs += [(pair.decode(), request.url) for pair in request_cookies(request, fetch)]
    for pair, url in pairs:
        name, equals, value = pair.strip().partition("=")
        if equals:
            cookies.append({"name": name, "value": value, "url": origin_of(url)})
    for each in fetch.download.cookies or ():
        # The jar adds ".local" to a host name without dots.
        domain = each.domain.replace("localhost.local", "localhost")
        where = {"domain": domain, "path": each.path, "secure": each.secure}
        cookies.append({"name": each.name, "value": each.value or "", **where})
    return cookies
