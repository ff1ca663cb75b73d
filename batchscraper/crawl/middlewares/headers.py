"""Gives each hop its own headers and limits, so that nothing follows a redirect by accident."""

from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload

from batchscraper.crawl.cache import validators
from batchscraper.crawl.component import Component
from batchscraper.crawl.downloader.fetch import Fetch, fetch_of
from batchscraper.crawl.run import Run
from batchscraper.model.compression import ACCEPT_ENCODING
from batchscraper.model.headers import Header
from batchscraper.model.urls import origin_of, without_credentials
from batchscraper.net.proxies import basic_authorization
from batchscraper.net.robots import MAX_ROBOTS_BYTES

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class HeadersMiddleware(Component):
    """Sets the headers, the timeout and the size limit. What a middleware has set stays."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._given = run.options.headers
        self._defaults = {
            "User-Agent": run.options.user_agent,
            "Accept": _ACCEPT,
            "Accept-Encoding": ACCEPT_ENCODING,
        }
        if crawler.settings["DOWNLOAD_HANDLERS"]:  # ours keeps to `bytes_wanted` by itself
            crawler.signals.connect(self._bytes_received, signals.bytes_received)

    def process_request(self, request: Request) -> None:
        if not (fetch := fetch_of(request)):
            request.headers.setdefault("User-Agent", self._run.options.user_agent)
            return
        download = fetch.download
        headers: dict[str, str | bytes] = {**self._defaults}
        if download.hop == 0 or origin_of(download.url) == origin_of(fetch.first_url):
            headers |= given_headers(self._given, fetch)
        if fetch.earlier and fetch.earlier.final_url == without_credentials(download.url):
            download.add_meta(request, "revalidating", True)
            headers |= {k: v.encode("latin-1") for k, v in validators(fetch.earlier).items()}
        for name, value in headers.items():
            if name not in request.headers:
                download.add_header(request, name, value)
        self._set_limits(request, fetch)

    def _set_limits(self, request: Request, fetch: Fetch) -> None:
        if "download_timeout" not in request.meta:
            seconds_left = max(self._run.options.timeout - fetch.seconds_timed, 0.01)
            fetch.download.add_meta(request, "download_timeout", seconds_left)
        if not fetch.is_page:
            request.meta.update(download_maxsize=0, bytes_wanted=MAX_ROBOTS_BYTES)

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
