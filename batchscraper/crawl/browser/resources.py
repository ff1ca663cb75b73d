"""What a page may load: its frames, scripts, styles and other resources."""

from base64 import b64encode
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import Error

from batchscraper.crawl.browser.asset_cache import MAX_ASSET_BYTES, AssetCache, fresh_seconds
from batchscraper.crawl.browser.job import Document, Event, Job
from batchscraper.crawl.browser.tab import Tab
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import origin_of, parse_target, without_credentials
from batchscraper.net.router import Router

_FOR_PICTURES = ("Image", "Media", "Font")
_NEVER_NEEDED = ("Ping", "Prefetch", "CSPViolationReport")
_ASSETS = ("Script", "Stylesheet")


class Resources:
    """Allows, aborts or answers from the cache each request but the main frame's navigations."""

    def __init__(self, job: Job, tab: Tab, router: Router, assets: AssetCache) -> None:
        self._job, self._tab, self._router, self._assets = job, tab, router, assets
        self.frame_origins: set[str] = set()
        self.refused_frames: set[str] = set()

    async def on_request(self, event: Event, page_url: str) -> None:
        if not await self._may_load(event, page_url):
            await self.abort(event)
        elif self._is_shared(event) and (cached := self._assets.get(event["request"])):
            await self._tab.reply("Fetch.fulfillRequest", event, **cached)
        else:
            await self.send(event, origin_of(page_url))

    async def on_response(self, event: Event) -> None:
        response = response_of(event)
        if event["resourceType"] == "Document":
            if response.status == 200 and (response.is_download or not response.is_html):
                return await self.abort(event)
            if not 200 <= response.status < 400:
                self._tab.dead_frames.add(event["frameId"])
        elif self._is_shared(event) and fresh_seconds(response) > 0:
            await self._keep(event, response)
        return await self._tab.reply("Fetch.continueRequest", event)

    async def send(self, event: Event, from_origin: str) -> None:
        """Continue a request. The user's headers go only from their own origin's page to it."""
        job, request = self._job, event["request"]
        from_own = event["frameId"] == self._tab.main_frame and from_origin == job.headers_origin
        if not job.headers or not from_own or origin_of(request["url"]) != job.headers_origin:
            return await self._tab.reply("Fetch.continueRequest", event)
        own = {name.title(): value for name, value in request["headers"].items()}
        # A script's own header, such as its token for an API, wins over the user's.
        is_scripted = event["resourceType"] in ("XHR", "Fetch")
        merged = job.headers | own if is_scripted else own | job.headers
        headers = [{"name": name, "value": value} for name, value in merged.items()]
        return await self._tab.reply("Fetch.continueRequest", event, headers=headers)

    async def abort(self, event: Event) -> None:
        await self._tab.reply("Fetch.failRequest", event, errorReason="Aborted")

    async def _may_load(self, event: Event, page_url: str) -> bool:
        job, url, kind = self._job, event["request"]["url"], event["resourceType"]
        headers = {name.lower(): value for name, value in event["request"]["headers"].items()}
        if kind in _NEVER_NEEDED or "prefetch" in headers.get(
            "sec-purpose", headers.get("purpose", "")
        ):
            return False
        if kind in _FOR_PICTURES and not job.wants_screenshot:
            return False
        if kind == "Other" and "image/" in headers.get("accept", ""):
            return False  # the site's icon
        try:
            if kind == "Document":
                # A picture, a login or an action may need a frame that holds no content.
                is_needed = job.wants_screenshot or job.is_users_browser or job.actions
                is_own = origin_of(url) == origin_of(page_url)
                if not (is_needed or is_own or await self._tab.holds_content(event["frameId"])):
                    return False
                await job.admit_frame(url_of(event))
                self.frame_origins.add(origin_of(url))
            if job.is_users_browser and url.startswith("http"):
                await self._router.check(urlsplit(url).hostname or "")
        except PageError:
            if kind == "Document":
                self.refused_frames.add(event["frameId"])
            return False
        return True

    def _is_shared(self, event: Event) -> bool:
        """What a signed-in page loads may be meant for it alone."""
        job = self._job
        is_signed_in = job.is_users_browser or "authorization" in map(str.lower, job.headers)
        return event["resourceType"] in _ASSETS and not is_signed_in

    async def _keep(self, event: Event, response: Document) -> None:
        with suppress(Error):  # it broke off
            got = await self._tab.session.send(
                "Fetch.getResponseBody", {"requestId": event["requestId"]}
            )
            body = got["body"] if got["base64Encoded"] else b64encode(got["body"].encode()).decode()
            if len(body) <= MAX_ASSET_BYTES:
                self._assets.put(event["request"], response, body)


def response_of(event: Event) -> Document:
    headers = [(each["name"], each["value"]) for each in event.get("responseHeaders", ())]
    return Document(event["request"]["url"], event.get("responseStatusCode", 0), headers)


def url_of(event: Event) -> str:
    request = event["request"]
    return without_credentials(parse_target(request["url"] + request.get("urlFragment", "")).url)
