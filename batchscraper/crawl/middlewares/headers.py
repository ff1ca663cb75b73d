"""Gives each hop its own headers and limits, so that nothing follows a redirect by accident."""

import time
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload

from batchscraper.crawl.cache import validators
from batchscraper.crawl.downloader.fetch import Fetch, fetch_of
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.model.compression import ACCEPT_ENCODING
from batchscraper.model.headers import Header
from batchscraper.model.options import Options
from batchscraper.model.urls import origin_of, without_credentials
from batchscraper.net.proxies import basic_authorization
from batchscraper.net.robots import MAX_ROBOTS_BYTES

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class HeadersMiddleware:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._given = options.headers

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(spider_of(crawler).run.options)
        crawler.signals.connect(middleware._bytes_received, signals.bytes_received)
        return middleware

    def process_request(self, request: Request) -> None:
        headers = request.headers
        headers.setdefault("User-Agent", self._options.user_agent)
        if not (fetch := fetch_of(request)):
            return
        fetch.chain.sent_at = time.monotonic()
        headers.setdefault("Accept", _ACCEPT)
        headers["Accept-Encoding"] = ACCEPT_ENCODING
        self._add_given(request, fetch)
        self._add_cookies(request, fetch)
        if fetch.earlier and fetch.earlier.final_url == without_credentials(fetch.chain.url):
            request.meta["revalidating"] = True
            for name, value in validators(fetch.earlier).items():
                headers[name] = value.encode("latin-1")
        request.meta["download_timeout"] = max(
            self._options.timeout - fetch.ticket.seconds_used, 0.01
        )
        if not fetch.is_page:
            request.meta.update(download_maxsize=0, bytes_wanted=MAX_ROBOTS_BYTES)

    def _add_given(self, request: Request, fetch: Fetch) -> None:
        if not fetch.chain.redirects or origin_of(fetch.chain.url) == origin_of(fetch.first_url):
            for name, value in given_headers(self._given, fetch).items():
                request.headers[name] = value

    def _add_cookies(self, request: Request, fetch: Fetch) -> None:
        if fetch.chain.cookies is None:
            return
        given = request.headers.pop(b"Cookie", None) or []
        fetch.chain.cookies.add_cookie_header(request)
        if cookies := [*given, *request.headers.getlist("Cookie")]:
            request.headers["Cookie"] = b"; ".join(cookies)

    def _bytes_received(self, data: bytes, request: Request) -> None:
        """Only the start of robots.txt counts, however long it is."""
        if "bytes_wanted" in request.meta:
            request.meta["bytes_wanted"] -= len(data)
            if request.meta["bytes_wanted"] < 0:
                raise StopDownload(fail=False)


def given_headers(given: list[Header], fetch: Fetch) -> dict[str, str]:
    """The user's headers and the URL's credentials: for the origin of the first URL alone."""
    headers = {}
    if "@" in fetch.first_url and (credentials := basic_authorization(fetch.first_url)):
        headers["Authorization"] = credentials
    for header in given:
        is_for_host = header.host in (None, urlsplit(fetch.first_url).hostname)
        if is_for_host and (fetch.sends_secrets or not header.is_secret):
            headers[header.name.title()] = header.value
    return headers
