"""The downloader's part of a fetch: where it has got to, and what it met on the way."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from batchscraper.crawl.downloader.private_urls import PrivateUrl
from batchscraper.model.capture import Redirect
from batchscraper.model.headers import Header
from batchscraper.model.urls import without_credentials

_DEFAULT_HEADERS = ("User-Agent", "Accept", "Accept-Encoding")


@dataclass(eq=False, slots=True)
class DownloadState:
    """The hops of one fetch. Only the downloader and our middlewares write it."""

    url: str  # of the current hop
    hop: int = 0
    redirects: list[Redirect] = field(default_factory=list)
    replacements: int = 0  # hops that a project's middlewares asked for
    timed_from: float | None = 0.0  # the seconds used when the timeout began; None to begin anew
    cookies: CookieJar | None = None
    is_signed_in: bool = False  # a middleware gave it secrets, so its page is not for others
    last_status: int | None = None  # even if no whole body followed
    lane: str = "http"  # until a browser has the page
    screenshot: bytes | None = None
    depth: int = 0  # its requests in the downloader: two if a middleware downloads one itself
    _private: list[PrivateUrl] = field(default_factory=list)

    # Of the current hop:
    sent_at: float = 0.0  # monotonic
    sent_url: str = ""  # the request's URL when the scheduler released it
    held_since: float | None = None  # monotonic; None while no middleware has the request
    is_adopted: bool = False  # `url` is a response's, and the scheduler has not checked it
    response: Response | None = None  # as it was before any middleware
    handler_error: Exception | None = None  # what a project's download handler raised
    _headers: dict[str, tuple[bytes | None, list[bytes]]] = field(default_factory=dict)
    _meta: dict[str, object] = field(default_factory=dict)

    def move_to(self, url: str) -> None:
        self.url = url
        self.hop += 1

    def note_chosen(self, url: str) -> None:
        """Call before moving to a URL that a middleware chose."""
        if private := PrivateUrl.between(self.shown(self.url), url):
            self._private.append(private)
            self.is_signed_in = True

    def shown(self, url: str) -> str:
        """The URL as a row may show it."""
        in_place = (each.shown for each in reversed(self._private) if each.is_revealed_by(url))
        return next(in_place, None) or without_credentials(url)

    @contextmanager
    def outside_middlewares(self) -> Iterator[None]:
        """This time is not held against the middlewares."""
        was_held, self.held_since = self.held_since is not None, None
        try:
            yield
        finally:
            self.held_since = time.monotonic() if was_held else None

    def note_sent(self, url: str, seconds_used: float) -> None:
        self.sent_at = self.held_since = time.monotonic()
        self.sent_url, self.is_adopted = url, False
        self.response = self.handler_error = None
        if self.timed_from is None:
            self.timed_from = seconds_used

    def add_header(self, request: Request, name: str, value: str | bytes) -> None:
        """Set a header for this hop alone."""
        before = self._headers[name][1] if name in self._headers else request.headers.getlist(name)
        request.headers[name] = value
        self._headers[name] = (value.encode() if isinstance(value, str) else value, before)

    def add_meta(self, request: Request, key: str, value: object) -> None:
        """Set a meta key for this hop alone."""
        request.meta[key] = self._meta[key] = value

    def note_secrets(self, request: Request) -> None:
        """Look for secret headers that a middleware of the project's has set."""
        for raw_name in request.headers:
            name = raw_name.decode("latin-1")
            is_ours = name in self._headers and not self._headers[name][1]
            self.is_signed_in |= not is_ours and Header(None, name, "").is_secret

    def origin_headers(self, request: Request) -> set[str]:
        """The names of the request's headers that we added for this hop's origin alone."""
        return {
            name
            for name, (value, _) in self._headers.items()
            if name not in _DEFAULT_HEADERS and request.headers.get(name) == value
        }

    def undo_additions(self, copy: Request) -> None:
        """Take them off the next hop's request. What a middleware has changed since stays."""
        for name, (value, before) in self._headers.items():
            if copy.headers.get(name) == value:
                del copy.headers[name]
                if before:
                    copy.headers.setlist(name, before)
        for key, added in self._meta.items():
            if copy.meta.get(key) == added:
                del copy.meta[key]
        self._headers.clear()
        self._meta.clear()
