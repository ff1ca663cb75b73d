"""Request interception for one tab.

It speaks the DevTools protocol itself, as Playwright's routes never see a redirect's target.
"""

import asyncio
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error, Page, Request
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from batchscraper.crawl.browser.job import Document
from batchscraper.crawl.downloader.fetch import RenderError
from batchscraper.model.capture import Redirect
from batchscraper.model.charsets import without_false_utf16
from batchscraper.model.compression import too_large
from batchscraper.model.limits import MAX_BODY_BYTES, MAX_REDIRECTS
from batchscraper.model.outcomes import REDIRECT_STATUSES, PageError, failed
from batchscraper.model.urls import origin_of, parse_target, without_credentials
from batchscraper.net.failures import outcome_of_chromium

if TYPE_CHECKING:
    from batchscraper.crawl.browser.tab import Tab

Event = dict[str, Any]

_SKIPPED = ("Image", "Media", "Font")


class Interceptor:
    """Allows or aborts each request of a tab, and tracks the response in its main frame."""

    def __init__(self, tab: "Tab", session: CDPSession) -> None:
        self._tab, self._job, self._session = tab, tab.job, session
        self.main_frame = ""
        self.shown: Document | None = None
        self._hops: dict[str, Document] = {}  # the main frame's hops, by their request's id
        self._navigation: str | None = None  # the id of a navigation that has no response yet
        self._last_url = tab.job.url
        self._navigation_lock = asyncio.Lock()
        self._is_frozen = False

    async def start(self, page: Page) -> None:
        job, send = self._job, self._session.send
        self.main_frame = (await send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        patterns: list[Event] = [{"resourceType": "Document", "requestStage": "Response"}]
        if job.headers or job.is_users_browser:
            patterns.append({"urlPattern": "*"})
        else:
            kinds = ("Document", "Other", *(() if job.wants_screenshot else _SKIPPED))
            patterns += [{"resourceType": kind} for kind in kinds]
        self._session.on(
            "Fetch.requestPaused", lambda event: self._tab.spawn(self._on_paused(event))
        )
        self._session.on(
            "Fetch.authRequired", lambda event: self._tab.spawn(self._cancel_auth(event))
        )
        page.on("requestfailed", self._on_request_failed)
        await send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": True})
        if job.is_users_browser:
            # What a service worker answers or sends would never come past here.
            await send("Network.enable")
            await send("Network.setBypassServiceWorker", {"bypass": True})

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
        known = self._tab.guard_proxy.failures.get(urlsplit(self._last_url).hostname or "")
        return RenderError(known or outcome_of_chromium(code))

    async def _on_paused(self, event: Event) -> None:
        is_main = event["frameId"] == self.main_frame and event["resourceType"] == "Document"
        if "responseStatusCode" in event or "responseErrorReason" in event:
            await (self._on_main_response(event) if is_main else self._on_frame_response(event))
        elif is_main:
            self._navigation = event["requestId"]
            async with self._navigation_lock:
                await self._navigate(event)
        else:
            await (self._continue(event) if await self._may_load(event) else self._abort(event))

    async def _navigate(self, event: Event) -> None:
        if self._is_frozen:
            return await self._abort(event)
        hop = Document(self._job.url, 0, [])
        if before := self._hops.get(event.get("redirectedRequestId", "")) or self.shown:
            hop.url = _url_of(event)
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
            with self._tab.clock_stopped():
                await self._job.admit_page(hop.url, hop.redirects)
        if self._job.is_users_browser:
            await self._tab.router.check(urlsplit(hop.url).hostname or "")
        return await self._continue(event, is_navigation=True)

    async def _on_main_response(self, event: Event) -> None:
        page = self._hops[event["requestId"]]
        if "responseErrorReason" in event:
            return await self._send("Fetch.continueRequest", event)  # _on_request_failed follows
        page.status = event["responseStatusCode"]
        page.headers = [(each["name"], each["value"]) for each in event.get("responseHeaders", ())]
        if page.status in REDIRECT_STATUSES and page.header("location"):
            return await self._send("Fetch.continueRequest", event)
        is_ok = 200 <= page.status < 300
        if self.shown and is_ok and (page.is_download or page.status in (204, 205)):
            await self._abort(event)  # a browser stays where it is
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
            return self._tab.end(page)
        if self._navigation == event["requestId"]:
            self._navigation = None
        return None

    def _on_request_failed(self, request: Request) -> None:
        with suppress(Error):  # a worker's request has no frame
            if request.is_navigation_request() and not request.frame.parent_frame:
                if "ERR_ABORTED" not in (request.failure or ""):
                    self._tab.end(self.failure(request.failure or ""))
                elif (
                    self._navigation in self._hops
                    and self._hops[self._navigation].url == request.url
                ):
                    self._navigation = None

    async def _may_load(self, event: Event) -> bool:
        job, url = self._job, event["request"]["url"]
        if event["resourceType"] in _SKIPPED and not job.wants_screenshot:
            return False
        if event["resourceType"] == "Other" and "image/" in event["request"]["headers"].get(
            "Accept", ""
        ):
            return False  # the site's icon
        try:
            if event["resourceType"] == "Document":
                # A frame's content is no part of the row, but a picture or a login may need it.
                is_needed = job.wants_screenshot or job.is_users_browser
                if not is_needed and origin_of(url) != origin_of(self._last_url):
                    return False
                await job.admit_frame(_url_of(event))
            if job.is_users_browser and url.startswith("http"):
                await self._tab.router.check(urlsplit(url).hostname or "")
        except PageError:
            return False
        return True

    async def _on_frame_response(self, event: Event) -> None:
        headers = [(each["name"], each["value"]) for each in event.get("responseHeaders", ())]
        frame = Document("", event.get("responseStatusCode", 0), headers)
        is_file = frame.status == 200 and (frame.is_download or not frame.is_html)
        await (self._abort(event) if is_file else self._send("Fetch.continueRequest", event))

    async def _continue(self, event: Event, is_navigation: bool = False) -> None:
        """Continue a request. The user's headers go only from their own origin's page to it."""
        job, request = self._job, event["request"]
        from_own = event["frameId"] == self.main_frame and (
            is_navigation or origin_of(self._last_url) == job.headers_origin
        )
        if not job.headers or not from_own or origin_of(request["url"]) != job.headers_origin:
            return await self._send("Fetch.continueRequest", event)
        own = {name.title(): value for name, value in request["headers"].items()}
        # A script's own header, such as its token for an API, wins over the user's.
        is_scripted = event["resourceType"] in ("XHR", "Fetch")
        merged = job.headers | own if is_scripted else own | job.headers
        headers = [{"name": name, "value": value} for name, value in merged.items()]
        return await self._send("Fetch.continueRequest", event, headers=headers)

    async def _abort(self, event: Event) -> None:
        await self._send("Fetch.failRequest", event, errorReason="Aborted")

    async def _cancel_auth(self, event: Event) -> None:
        cancel = {"response": "CancelAuth"}
        await self._send("Fetch.continueWithAuth", event, authChallengeResponse=cancel)

    async def _send(self, method: str, event: Event, **parameters: Any) -> None:
        with suppress(Error):  # the page has withdrawn the request
            await self._session.send(method, {"requestId": event["requestId"], **parameters})

    async def _body(self, event: Event) -> bytes:
        send, body = self._session.send, bytearray()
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


def _url_of(event: Event) -> str:
    request = event["request"]
    return without_credentials(parse_target(request["url"] + request.get("urlFragment", "")).url)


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
