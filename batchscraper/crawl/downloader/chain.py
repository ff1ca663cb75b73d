"""The downloader's part of a fetch: where it has got to, and what it met on the way."""

import time
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from batchscraper.model.capture import Redirect
from batchscraper.model.headers import Header


@dataclass(eq=False, slots=True)
class Chain:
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

    # Of the current hop:
    sent_at: float = 0.0  # monotonic
    response: Response | None = None  # as it was before any middleware
    handler_error: Exception | None = None  # what a project's download handler raised
    _headers: dict[str, tuple[bytes | None, list[bytes]]] = field(default_factory=dict)
    _meta: dict[str, object] = field(default_factory=dict)

    def move_to(self, url: str) -> None:
        self.url = url
        self.hop += 1

    def note_sent(self, seconds_used: float) -> None:
        self.sent_at = time.monotonic()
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
