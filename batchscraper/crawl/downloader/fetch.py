"""A fetch: one chain of requests, from the first URL through its redirects to one answer."""

import asyncio
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.http import Headers, Response

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.downloader.state import DownloadState
from batchscraper.crawl.scheduler.hosts import Host
from batchscraper.model.outcomes import Outcome, PageError

if TYPE_CHECKING:
    from batchscraper.ledger.attempts import Earlier

_TIE_KEY = "batchscraper_fetch"
# A future, on a request that a browser will send: the scheduler sets it when the turn has come.
TURN_KEY = "batchscraper_turn"

_SILENT = frozenset({"timeout", "dns_error", "connection_error"})


class ResponseError(PageError):
    """A typed failure that came with a response."""

    def __init__(self, outcome: Outcome, response: Response) -> None:
        super().__init__(outcome)
        self.response = response


class ProxyError(PageError):
    """The proxy could not be reached, which says nothing about the page."""


class RefusalError(PageError):
    """We sent no request, and another try in this run would end alike."""


class RenderError(PageError):
    """The page failed in the browser, which says nothing about its host or the network."""


class MiddlewareTimeoutError(PageError):
    """A middleware held the request too long, which says nothing about the host or the network."""


class BrowserLostError(RenderError):
    """The browser, its driver or the tab died, most likely through no fault of this page."""


@dataclass(frozen=True, slots=True)
class Answer:
    """How a fetch ended: with a response, an error, or both."""

    response: Response | None
    error: PageError | None

    @property
    def outcome(self) -> Outcome | None:
        return self.error.outcome if self.error else None

    @property
    def is_silence(self) -> bool:
        """A request went out, and no whole response came back."""
        is_local = isinstance(self.error, RefusalError | RenderError | MiddlewareTimeoutError)
        if not self.error or self.response or is_local:
            return False
        return self.error.outcome.reason in _SILENT


@dataclass(eq=False, slots=True)
class SchedulingState:
    """What the scheduler has decided about a fetch. Only the scheduler writes it."""

    robots_decision: str | None = None
    refusal: Outcome | None = None
    waited_at_hop: int | None = None  # the last hop that had to wait for its robots.txt
    tries: int = 0  # what it adds to the row's attempts
    seconds_used: float = 0.0
    has_tab: bool = False
    # While a request is in flight: the host that it counts against, and how to give its place back.
    host: Host | None = None
    leave: Callable[[], None] | None = None

    def leave_host(self) -> None:
        leave, self.leave, self.host = self.leave, None, None
        if leave:
            leave()


@dataclass(eq=False, slots=True)
class Fetch:
    """One URL to download, with its redirects. Its creator sets the arguments, which then stay."""

    batch: ActiveBatch
    first_url: str  # may hold credentials, which no Request does
    is_page: bool = True  # else robots.txt or a probe: not checked against robots.txt
    is_retry: bool = False
    sends_secrets: bool = True
    earlier: "Earlier | None" = None  # a stored response to revalidate
    lane: str = "http"
    takes_place: bool = True  # a frame is part of its page's place

    download: DownloadState = field(init=False)
    scheduling: SchedulingState = field(init=False, default_factory=SchedulingState)
    answer: asyncio.Future[Answer] = field(init=False, default_factory=asyncio.Future)

    def __post_init__(self) -> None:
        self.download = DownloadState(self.first_url)

    @property
    def seconds_timed(self) -> float:
        """What its earlier hops have used of the timeout."""
        return self.scheduling.seconds_used - (self.download.timed_from or 0.0)

    def again(self) -> Self:
        return replace(self)

    def finish(self, answer: Answer) -> None:
        self.scheduling.leave_host()
        if not self.answer.done():
            self.answer.set_result(answer)

    def close(self) -> None:
        """Call it off if it is under way, and let go of its response.

        That leads back here through its request, and so would wait for the garbage collector.
        """
        if not self.answer.cancel():
            self.download.response = None
            self.answer = asyncio.Future()
            self.answer.cancel()


class _Tie:
    """Ties one request to its fetch. A request with a copy of its meta is not tied."""

    __slots__ = ("fetch", "request")

    def __init__(self, request: Request, fetch: Fetch) -> None:
        self.request, self.fetch = weakref.ref(request), fetch

    def __deepcopy__(self, memo: object) -> Self:
        return self


def attach(request: Request, fetch: Fetch) -> None:
    request.meta[_TIE_KEY] = _Tie(request, fetch)


def fetch_of(request: Request) -> Fetch | None:
    """None for a request that other code sent straight to the downloader."""
    tie: _Tie | None = request.meta.get(_TIE_KEY)
    return tie.fetch if tie and tie.request() is request else None


def fetch_in_meta(request: Request) -> Fetch | None:
    """The fetch of this request, or of the one whose meta it copied."""
    tie: _Tie | None = request.meta.get(_TIE_KEY)
    return tie.fetch if tie else None


def header_lists(headers: Headers) -> Iterable[tuple[bytes, list[bytes]]]:
    """`headers.items()`, which would normalize each name again."""
    return dict.items(headers)


def headers_of(response: Response) -> dict[str, str]:
    """As they are stored: lower-cased names, and cookies without their values."""
    headers = {}
    for raw_name, values in header_lists(response.headers):
        name = raw_name.decode("latin-1").lower()
        if name == "set-cookie":
            values = [value.partition(b"=")[0] + b"=" for value in values]
        headers[name] = b", ".join(values).decode("latin-1")
    return headers
