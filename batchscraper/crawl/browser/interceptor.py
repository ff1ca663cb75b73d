"""Request interception for one tab.

It speaks the DevTools protocol itself, as Playwright's routes never see a redirect's target.
"""

import asyncio
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import Error, Request
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from batchscraper.crawl.browser.asset_cache import AssetCache
from batchscraper.crawl.browser.ending import Ending
from batchscraper.crawl.browser.job import Document, Event, Job
from batchscraper.crawl.browser.resources import Resources, response_of, url_of
from batchscraper.crawl.browser.tab import Tab
from batchscraper.crawl.downloader.fetch import RenderError
from batchscraper.model.capture import Redirect
from batchscraper.model.charsets import without_false_utf16
from batchscraper.model.compression import too_large
from batchscraper.model.limits import MAX_BODY_BYTES, MAX_REDIRECTS
from batchscraper.model.outcomes import REDIRECT_STATUSES, failed
from batchscraper.model.urls import origin_of
from batchscraper.net.failures import outcome_of_chromium
from batchscraper.net.router import Router


class Interceptor:
    """Allows or aborts the main frame's navigations, and tracks the response that it shows."""

    def __init__(
        self, job: Job, tab: Tab, ending: Ending, router: Router, assets: AssetCache
    ) -> None:
        self._job, self._tab, self._ending, self._router = job, tab, ending, router
        self._resources = Resources(job, tab, router, assets)
        self._send = tab.reply
        self.shown: Document | None = None
        self._hops: dict[str, Document] = {}  # the main frame's hops, by their request's id
        self._navigation: str | None = None  # the id of a navigation that has no response yet
        self._last_url = job.url
        self._navigation_lock = asyncio.Lock()
        self._is_frozen = False

    @property
    def origins(self) -> set[str]:
        """Of all documents that the tab has requested."""
        return {origin_of(hop.url) for hop in self._hops.values()} | self._resources.frame_origins

    async def has_refused_content(self) -> bool:
        """Whether a frame that holds content has failed, or robots.txt or the guard refused it."""
        for frame in self._resources.refused_frames | self._tab.dead_frames:
            if await self._tab.holds_content(frame):
                return True
        return False

    @property
    def is_navigating(self) -> bool:
        return self._navigation is not None

    def freeze(self) -> bool:
        """Keep the main frame where it is, unless it is on its way elsewhere."""
        self._is_frozen = not self.is_navigating
        return self._is_frozen

    def failure(self, message: str) -> RenderError:
        """The error for the main frame's last navigation, from Chromium's message."""
        code = found[0] if (found := re.search(r"ERR_\w+", message)) else "no cause given"
        failures = self._tab.guard_proxy.failures if self._tab.guard_proxy else {}
        known = failures.get(urlsplit(self._last_url).hostname or "")
        return RenderError(known or outcome_of_chromium(code))

    async def on_paused(self, event: Event) -> None:
        is_main = event["frameId"] == self._tab.main_frame and event["resourceType"] == "Document"
        is_response = "responseStatusCode" in event or "responseErrorReason" in event
        if is_response:
            await (self._on_main_response if is_main else self._resources.on_response)(event)
        elif is_main:
            self._navigation = event["requestId"]
            async with self._navigation_lock:
                await self._navigate(event)
        else:
            await self._resources.on_request(event, self._last_url)

    async def _navigate(self, event: Event) -> None:
        if self._is_frozen:
            return await self._resources.abort(event)
        hop = Document(self._job.url, 0, [])
        if before := self._hops.get(event.get("redirectedRequestId", "")) or self.shown:
            hop.url = url_of(event)
            hop.redirects = [*before.redirects, Redirect(url=before.url, status=before.status)]
        is_first, self._last_url = not self._hops, hop.url
        self._hops[event["requestId"]] = hop
        if len(self._hops) > MAX_REDIRECTS + 1:
            detail = f"The page moves on more than {MAX_REDIRECTS} times; check it in a browser."
            raise RenderError(failed("too_many_redirects", detail))
        if is_first and self._job.first:
            self.shown, self._navigation = self._job.first, None
            return await self._send("Fetch.fulfillRequest", event, **_as_response(self.shown))
        if not is_first:
            with self._ending.clock_stopped():
                await self._job.admit_page(hop.url, hop.redirects)
        if self._job.is_users_browser:
            await self._router.check(urlsplit(hop.url).hostname or "")
        return await self._resources.send(event, self._job.headers_origin)

    async def _on_main_response(self, event: Event) -> None:
        page = self._hops[event["requestId"]]
        if "responseErrorReason" in event:
            return await self._send("Fetch.continueRequest", event)  # on_request_failed follows
        response = response_of(event)
        page.status, page.headers = response.status, response.headers
        if page.status in REDIRECT_STATUSES and page.header("location"):
            return await self._send("Fetch.continueRequest", event)
        is_ok = 200 <= page.status < 300
        if self.shown and is_ok and (page.is_download or page.status in (204, 205)):
            await self._resources.abort(event)  # a browser stays where it is
        elif page.header("content-length").isdecimal() and _is_too_long(page):
            raise RenderError(too_large())
        elif page.status in (200, 203) and page.is_html and not page.is_download:
            self.shown = page
            await self._send("Fetch.continueRequest", event)
        else:
            # Errors, challenges and files are taken as they were sent, as in the plain lane.
            page.body = await self._body(event)
            if page.header("content-type").startswith("text/"):
                content_type = without_false_utf16(page.header("content-type"), page.body)
                page.body = html_to_unicode(content_type, page.body)[1].encode()
            return self._ending.end(page)
        if self._navigation == event["requestId"]:
            self._navigation = None
        return None

    def on_request_failed(self, request: Request) -> None:
        with suppress(Error):  # a worker's request has no frame
            if request.is_navigation_request() and not request.frame.parent_frame:
                if "ERR_ABORTED" not in (request.failure or ""):
                    self._ending.end(self.failure(request.failure or ""))
                elif (
                    self._navigation in self._hops
                    and self._hops[self._navigation].url == request.url
                ):
                    self._navigation = None

    async def _body(self, event: Event) -> bytes:
        send, body = self._tab.session.send, bytearray()
        try:
            taken = await send("Fetch.takeResponseBodyAsStream", {"requestId": event["requestId"]})
            while len(body) <= MAX_BODY_BYTES:
                part = await send("IO.read", {"handle": taken["stream"], "size": 2**20})
                body += (
                    b64decode(part["data"]) if part.get("base64Encoded") else part["data"].encode()
                )
                if part["eof"]:
                    return bytes(body)
        except Error as error:
            raise self.failure(error.message) from None
        raise RenderError(too_large())


def _is_too_long(page: Document) -> bool:
    return int(page.header("content-length")[:20]) > MAX_BODY_BYTES


def _as_response(page: Document) -> Event:
    """Chromium would guess an unnamed encoding, where the plain lane tries UTF-8 first."""
    content_type = without_false_utf16(page.header("content-type"), page.body) or "text/html"
    if not (http_content_type_encoding(content_type) or html_body_declared_encoding(page.body)):
        with suppress(UnicodeDecodeError):
            page.body.decode()
            content_type = content_type.partition(";")[0] + "; charset=utf-8"
    headers = [(name, value) for name, value in page.headers if name.lower() != "content-type"]
    lines = (f"{name}: {value}" for name, value in [*headers, ("Content-Type", content_type)])
    return {
        "responseCode": page.status,
        "binaryResponseHeaders": b64encode("\0".join(lines).encode("latin-1")).decode(),
        "body": b64encode(page.body).decode(),
    }
