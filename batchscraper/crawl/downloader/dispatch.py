"""Hands each request to its download handler, ours or the project's, under the same rules."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import load_object

from batchscraper.crawl.downloader.fetch import Fetch, attach, fetch_of
from batchscraper.crawl.downloader.handler import GuardedDownloadHandler
from batchscraper.crawl.downloader.hops import remove_copied_headers, rewritten_hop
from batchscraper.crawl.downloader.turns import wait_for_turn
from batchscraper.crawl.run import Run
from batchscraper.model.limits import MAX_BODY_BYTES
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import origin_of
from batchscraper.net.proxies import PROXY_AUTHORIZATION, basic_authorization


class TargetRefusedError(PageError, IgnoreRequest):
    """The address guard refused the target. As an IgnoreRequest, plugins blame no proxy for it."""


class HandlerDispatcher:
    """Wraps Scrapy's DownloadHandlers with the proxy, the address guard and the limits."""

    def __init__(
        self, crawler: Crawler, run: Run, handlers: DownloadHandlers, under_way: set[Request]
    ) -> None:
        self._run, self._handlers_by_scheme = run, handlers
        self._crawler, self._under_way = crawler, under_way
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        named = crawler.settings.getwithbase("DOWNLOAD_HANDLERS")
        self._our_schemes = {
            scheme
            for scheme in ("http", "https")
            if named.get(scheme) and load_object(named[scheme]) is GuardedDownloadHandler
        }

    def __getattr__(self, name: str) -> Any:
        return getattr(self._handlers_by_scheme, name)

    async def download_request_async(self, request: Request) -> Response:
        if not (fetch := fetch_of(request)):
            remove_copied_headers(request, self._under_way)
            return await self._download(request, None)
        hop = request
        if request.url != fetch.download.sent_url:
            hop = rewritten_hop(fetch, request)
            await wait_for_turn(self._crawler, fetch)
        try:
            with fetch.download.outside_middlewares():
                return await self._download(hop, fetch)
        finally:
            if hop is not request:
                request.meta.update(hop.meta)
                attach(request, fetch)

    async def _download(self, request: Request, fetch: Fetch | None) -> Response:
        target = urlparse_cached(request)
        is_ours = target.scheme in self._our_schemes
        if fetch and fetch.is_page:
            fetch.download.note_secrets(request)
            if "download_maxsize" in request.meta:
                wanted = request.meta["download_maxsize"] or MAX_BODY_BYTES
                request.meta["download_maxsize"] = min(wanted, MAX_BODY_BYTES)
        with self._proxy_for(request, fetch):
            # Our handler checks the addresses that it connects to. Anyone else resolves the name.
            if (request.meta.get("proxy") or not is_ours) and target.hostname:
                await self._check_target(target.hostname)
            if is_ours or not fetch:
                response = await self._handlers_by_scheme.download_request_async(request)
            else:
                response = await self._download_with_projects(request, fetch)
        if fetch:
            fetch.download.response = response
        return response

    async def _check_target(self, host: str) -> None:
        try:
            await self._run.router.check(host)
        except PageError as error:
            raise TargetRefusedError(error.outcome) from None

    async def _download_with_projects(self, request: Request, fetch: Fetch) -> Response:
        """A project's handler may know nothing of the time and size limits."""
        download = asyncio.ensure_future(self._handlers_by_scheme.download_request_async(request))
        either: list[asyncio.Future[Any]] = [download, fetch.answer]
        try:
            await asyncio.wait(
                either,
                timeout=request.meta.get("download_timeout"),
                return_when=asyncio.FIRST_COMPLETED,
            )
            if not download.done():
                raise DownloadTimeoutError  # or the fetch was called off, and nothing is recorded
            response = download.result()
        except Exception as error:
            fetch.download.handler_error = error
            raise
        finally:
            download.cancel()
        max_bytes = request.meta.get("download_maxsize", self._max_bytes)
        # scrapy-zyte-api returns None for a body over DOWNLOAD_MAXSIZE.
        if response is None or (fetch.is_page and len(response.body) > max_bytes):
            raise DownloadCancelledError
        return response

    @contextmanager
    def _proxy_for(self, request: Request, fetch: Fetch | None) -> Iterator[None]:
        """A middleware's proxy, else the run's. Its credentials are a header only meanwhile."""
        chosen, authorization = request.meta.get("proxy"), None
        if chosen:
            url = chosen if "://" in chosen else f"http://{chosen}"
            request.meta["proxy"], authorization = origin_of(url), basic_authorization(url)
        elif proxy := self._run.proxies.route(request.url):
            request.meta["proxy"], authorization = proxy
            if fetch:
                fetch.download.add_meta(request, "proxy", proxy.url)
        else:
            request.headers.pop(PROXY_AUTHORIZATION, None)  # the site would get it
        if authorization:
            request.headers[PROXY_AUTHORIZATION] = authorization
        try:
            yield
        finally:
            if authorization:
                request.headers.pop(PROXY_AUTHORIZATION, None)
            if chosen:
                request.meta["proxy"] = chosen
