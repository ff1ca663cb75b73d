"""Follows redirects through the scheduler, so each hop meets its own host's limits and rules."""

import re
from contextlib import suppress
from typing import Self
from urllib.parse import urldefrag, urljoin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from w3lib.html import get_meta_refresh
from w3lib.url import safe_url_string

from batchscraper.crawl.downloader.fetch import Fetch, fetch_of
from batchscraper.crawl.spiders.batch import BatchSpider, spider_of
from batchscraper.model.compression import peek
from batchscraper.model.limits import MAX_REDIRECTS
from batchscraper.model.outcomes import REDIRECT_STATUSES, PageError, failed, rejected
from batchscraper.model.urls import parse_target, without_credentials
from batchscraper.net.robots import MAX_ROBOTS_REDIRECTS

# A later refresh is no redirect: the page has something to be read first.
_MAX_REFRESH_SECONDS = 2
_HEAD_BYTES = 8192
_REFRESH_HEADER = re.compile(rb"""([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)


class RedirectsMiddleware:
    def __init__(self, spider: BatchSpider) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    def process_response(self, request: Request, response: Response) -> Response | Request:
        fetch = fetch_of(request)
        if not fetch or fetch.chain.lane != "http":  # a browser has followed its own
            return response
        if response.status in REDIRECT_STATUSES and (location := response.headers.get("Location")):
            return self._follow(request, response, fetch, location)
        if response.status == 200 and fetch.is_page and (refresh := _refresh_target(response)):
            return self._follow(request, response, fetch, refresh)
        return response

    def _follow(
        self, request: Request, response: Response, fetch: Fetch, location: str | bytes
    ) -> Request:
        fetch.chain.redirects.append({"url": request.url, "status": response.status})
        limit = MAX_REDIRECTS if fetch.is_page else MAX_ROBOTS_REDIRECTS
        if len(fetch.chain.redirects) > limit:
            detail = f"The URL redirects more than {limit} times; check it in a browser."
            raise PageError(failed("too_many_redirects", detail))
        try:
            url = parse_target(urljoin(request.url, safe_url_string(location))).url
        except (PageError, ValueError):
            detail = "The URL redirects to an address that is no valid http or https URL."
            raise PageError(rejected("invalid_url", detail)) from None
        if "#" not in url and (fragment := urldefrag(request.url).fragment):
            url += f"#{fragment}"
        if b"Set-Cookie" in response.headers:
            # They live for this chain alone, so no row changes another's page.
            if fetch.chain.cookies is None:
                fetch.chain.cookies = CookieJar()
            fetch.chain.cookies.extract_cookies(response, request)
        fetch.chain.move_to(without_credentials(url))
        return self._spider.request_for(fetch)


def _refresh_target(response: Response) -> str | None:
    with suppress(ValueError, PageError):
        seconds, url = _refresh_of(response)
        if url and seconds is not None and seconds <= _MAX_REFRESH_SECONDS:
            return url if urldefrag(parse_target(url).url).url != response.url else None
    return None


def _refresh_of(response: Response) -> tuple[float | None, str | None]:
    """The seconds and the URL that its header or its meta element gives."""
    if b"html" not in (response.headers.get("Content-Type") or b"html").lower():
        return None, None
    if header := _REFRESH_HEADER.match(response.headers.get("Refresh") or b""):
        return float(header[1]), urljoin(response.url, safe_url_string(header[2]))
    packing = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1")
    head = peek(response.body, packing, _HEAD_BYTES)
    return get_meta_refresh(head, response.url) if b"refresh" in head.lower() else (None, None)
