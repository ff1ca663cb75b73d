"""A small blocking HTTP client for what is not a page: remote lists, robots.txt, webhooks."""

import socket
import ssl
import threading
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from http.client import HTTPConnection, HTTPResponse, IncompleteRead
from itertools import count
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from batchscraper.model.compression import unpack
from batchscraper.model.limits import MAX_BODY_BYTES, MAX_REDIRECTS
from batchscraper.model.options import Options
from batchscraper.model.outcomes import REDIRECT_STATUSES, PageError, failed, rejected
from batchscraper.model.urls import DEFAULT_PORTS, origin_of, parse_target
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.failures import outcome_of
from batchscraper.net.proxies import Proxies, Proxy, basic_authorization
from batchscraper.net.router import Route, Router

_BLOCK = 1 << 16


class RedirectError(PageError):
    """The first request was answered with a redirect, and following it failed."""


class Response(NamedTuple):
    """The last response to a request. `whole` is False if its body was cut at the limit."""

    url: str
    status: int
    headers: dict[str, str]  # names in lower case
    body: bytes  # decompressed
    whole: bool


class Client:
    """A blocking HTTP client that guards every hop and raises PageError. Threads may share one."""

    def __init__(self, options: Options, guard: AddressGuard) -> None:
        self._options = options
        self._router = Router(guard)
        self._proxies = Proxies(options.proxy)

    def get(
        self,
        url: str,
        *,
        limit: int = MAX_BODY_BYTES,
        redirects: int = MAX_REDIRECTS,
        home: str | None = None,
    ) -> Response:
        """Follow redirects; one without a Location, or one too many, is the response.

        The user's headers and the credentials in `home` (the URL itself unless given) go to that
        origin alone. The timeout holds for each hop.
        """
        url = parse_target(url).url
        home = parse_target(home).url if home else url
        for followed in count():
            headers = self._headers_for(home) if origin_of(url) == origin_of(home) else {}
            try:
                response = self._send("GET", url, headers, None, limit)
            except PageError as error:
                if followed:
                    raise RedirectError(error.outcome) from error
                raise
            if not (following := _redirect_target(response)) or followed == redirects:
                break
            url = following
        return response

    def post(
        self, url: str, body: bytes, headers: Mapping[str, str], *, limit: int = _BLOCK
    ) -> Response:
        """Sends these headers, not the user's for pages, and follows no redirect."""
        return self._send("POST", parse_target(url).url, headers, body, limit)

    def _headers_for(self, url: str) -> dict[str, str]:
        host = urlsplit(url).hostname
        headers = {"Authorization": login} if (login := basic_authorization(url)) else {}
        for scope in (None, host):  # a header for this host wins over one for all
            headers |= {h.name.title(): h.value for h in self._options.headers if h.host == scope}
        return headers

    def _send(
        self, method: str, url: str, given: Mapping[str, str], body: bytes | None, limit: int
    ) -> Response:
        parts, origin, proxy = urlsplit(url), origin_of(url), self._proxies.route(url)
        path = parts.path + (f"?{parts.query}" if parts.query else "")
        headers = {"Host": origin.partition("://")[2], "User-Agent": self._options.user_agent}
        if login := basic_authorization(url):
            headers["Authorization"] = login
        headers |= {name.title(): value for name, value in given.items()}
        headers |= {"Accept-Encoding": "gzip", "Connection": "close"}
        if proxy and parts.scheme == "http":
            path = origin + path
            headers |= _proxy_headers(proxy)
        with (
            _as_page_errors(origin, self._options.timeout),
            self._connection(url, proxy) as connection,
        ):
            connection.request(method, path, body, {n: v.encode() for n, v in headers.items()})
            with connection.getresponse() as answer:
                content = _read(answer, limit + 1)
        received = {name.lower(): value for name, value in answer.getheaders()}
        return Response(url, answer.status, received, content[:limit], len(content) <= limit)

    @contextmanager
    def _connection(self, url: str, proxy: Proxy | None) -> Iterator[HTTPConnection]:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme]
        deadline = time.monotonic() + self._options.timeout
        stream = _connect(self._router.route_blocking(host, port, proxy), deadline)
        with ExitStack() as stack:
            stack.enter_context(stream)
            stack.enter_context(_time_limit(stream, deadline))
            if parts.scheme == "https":
                if proxy:
                    _tunnel(stream, f"[{host}]:{port}" if ":" in host else f"{host}:{port}", proxy)
                stream = self._tls.wrap_socket(stream, server_hostname=host.removesuffix("."))
            connection = stack.enter_context(closing(HTTPConnection(host, port)))
            connection.sock = stream
            yield connection

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()  # reads SSL_CERT_FILE


def _redirect_target(response: Response) -> str | None:
    if response.status not in REDIRECT_STATUSES or not response.headers.get("location"):
        return None
    location = response.headers["location"].encode("latin-1").decode(errors="replace")
    try:
        return parse_target(urljoin(response.url, location)).url
    except (PageError, ValueError):
        detail = f"{origin_of(response.url)} redirects to something that is no http or https URL."
        raise RedirectError(rejected("invalid_url", detail)) from None


def _connect(route: Route, deadline: float) -> socket.socket:
    """Try the addresses in order, each with an equal share of the time left."""
    for tried, address in enumerate(route.addresses[:-1]):
        with suppress(OSError):
            share = _seconds_until(deadline) / (len(route.addresses) - tried)
            return socket.create_connection((address, route.port), share)
    return socket.create_connection((route.addresses[-1], route.port), _seconds_until(deadline))


def _seconds_until(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.001)


@contextmanager
def _time_limit(stream: socket.socket, deadline: float) -> Iterator[None]:
    """Shut the socket at the deadline; its own timeout starts anew with each byte."""
    expired = threading.Event()

    def cut() -> None:
        expired.set()
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    stream.settimeout(_seconds_until(deadline))
    with stream.dup() as handle:  # TLS takes the original over
        timer = threading.Timer(_seconds_until(deadline), cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            if expired.is_set():
                raise TimeoutError


def _proxy_headers(proxy: Proxy) -> dict[str, str]:
    return {"Proxy-Authorization": proxy.authorization} if proxy.authorization else {}


def _tunnel(stream: socket.socket, address: str, proxy: Proxy) -> None:
    headers = {"Host": address} | _proxy_headers(proxy)
    lines = [f"CONNECT {address} HTTP/1.1", *(f"{n}: {v}" for n, v in headers.items()), "", ""]
    stream.sendall("\r\n".join(lines).encode())
    with HTTPResponse(stream, method="CONNECT") as answer:
        answer.begin()
    if answer.status != 200:
        detail = f"The proxy answered {answer.status} for {address}; check the proxy."
        raise PageError(failed("connection_error", detail))


def _read(answer: HTTPResponse, limit: int) -> bytes:
    coding = answer.getheader("content-encoding", "").strip().lower()
    decompressor = zlib.decompressobj(31) if coding in ("gzip", "x-gzip") else None
    body = bytearray()
    while len(body) < limit and (block := answer.read(min(_BLOCK, limit))):
        body += decompressor.decompress(block, limit - len(body)) if decompressor else block
        if decompressor and decompressor.unused_data:
            raise zlib.error("data after the end")
    if len(body) < limit and (answer.length or (decompressor and body and not decompressor.eof)):
        raise IncompleteRead(b"")
    return bytes(body) if decompressor else unpack(bytes(body), coding)  # some compress it unasked


@contextmanager
def _as_page_errors(origin: str, timeout: float) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if outcome := outcome_of(error, timeout, server=origin):
            raise PageError(outcome) from error
        raise
