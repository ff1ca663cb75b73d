"""Cookies: those of `request.cookies`, and those that the earlier hops of a fetch have set."""

from typing import Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.httpobj import urlparse_cached

from batchscraper.crawl.downloader.fetch import Fetch, fetch_of


class ChainCookiesMiddleware(CookiesMiddleware):
    """Sends cookies. They live for one fetch alone, so no row changes another's page.

    It takes nothing from its base class, for which plugins such as scrapy-zyte-api look.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls()

    def process_request(self, request: Request, spider: Spider | None = None) -> None:
        fetch = fetch_of(request)
        if not request.cookies and (not fetch or fetch.download.cookies is None):
            return
        own = request_cookies(request, fetch)
        cookies = [*request.headers.getlist("Cookie"), *own, *_from_jar(request, fetch)]
        if cookies and fetch:
            fetch.download.add_header(request, "Cookie", b"; ".join(cookies))
            fetch.download.is_signed_in |= bool(own)
        elif cookies:
            request.headers["Cookie"] = b"; ".join(cookies)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Response:
        return response


def keep_cookies(fetch: Fetch, request: Request, response: Response) -> None:
    """Keep what a response sets for the hops that follow it."""
    if b"Set-Cookie" in response.headers:
        if fetch.download.cookies is None:
            fetch.download.cookies = CookieJar()
        fetch.download.cookies.extract_cookies(response, request)


def request_cookies(request: Request, fetch: Fetch | None) -> list[bytes]:
    """The `name=value` pairs of `request.cookies` that are for the request's URL."""
    if not request.cookies or (fetch and not fetch.sends_secrets):
        return []
    if isinstance(request.cookies, dict):
        return [_pair(name, value) for name, value in request.cookies.items()]
    url = urlparse_cached(request)
    return [
        _pair(cookie["name"], cookie["value"])
        for cookie in request.cookies
        if f".{url.hostname}".endswith(_domain_suffix(cookie.get("domain")))
        and (url.path or "/").startswith(_text(cookie.get("path") or "/"))
        and (url.scheme == "https" or not cookie.get("secure"))
    ]


def _from_jar(request: Request, fetch: Fetch | None) -> list[bytes]:
    if not fetch or fetch.download.cookies is None:
        return []
    bare = Request(request.url)  # the jar adds nothing to a request that has cookies
    fetch.download.cookies.add_cookie_header(bare)
    return bare.headers.getlist("Cookie")


def _domain_suffix(domain: str | bytes | None) -> str:
    return "." + _text(domain).lstrip(".").lower() if domain else ""


def _pair(name: object, value: object) -> bytes:
    return f"{_text(name)}={_text(value)}".encode()


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
