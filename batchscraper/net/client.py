"""A small blocking HTTP client for what is not a page: lists, robots.txt, webhooks, the model."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from email.message import Message
from http.cookiejar import CookieJar
from itertools import count
from types import SimpleNamespace
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import Request

from batchscraper.model.limits import MAX_BODY_BYTES, MAX_REDIRECTS
from batchscraper.model.options import Options
from batchscraper.model.outcomes import REDIRECT_STATUSES, PageError, failed, rejected
from batchscraper.model.urls import (
    DEFAULT_PORTS,
    origin_of,
    parse_target,
    request_target,
    resolve,
    without_credentials,
)
from batchscraper.net import issuers
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.exchange import Exchange
from batchscraper.net.failures import outcome_of
from batchscraper.net.proxies import Proxies, Proxy, basic_authorization
from batchscraper.net.router import Router
from batchscraper.net.streams import Stream
from batchscraper.net.tls import UntrustedError

_MAX_REPLY_BYTES = 1 << 16
_MAX_ISSUER_REDIRECTS = 2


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
        self._issuers = issuers.Issuers(self._download_issuer)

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
        origin alone. Cookies last for the chain. The timeout holds for each hop.
        """
        url = parse_target(url).url
        home = parse_target(home).url if home else url
        cookies = CookieJar()
        for followed in count():
            headers = self._headers_for(home) if origin_of(url) == origin_of(home) else {}
            request = Request(without_credentials(url))
            cookies.add_cookie_header(request)
            if kept := request.get_header("Cookie"):
                headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), kept]))
            try:
                with self._exchange("GET", url, headers) as exchange:
                    following = _redirect_target(url, exchange)
                    if not following or followed == redirects:
                        return _response(url, exchange, limit)
            except PageError as error:
                if followed:
                    raise RedirectError(error.outcome) from error
                raise
            _keep_cookies(cookies, request, exchange)
            url = following
        raise AssertionError

    def post(
        self, url: str, body: bytes, headers: Mapping[str, str], *, limit: int = _MAX_REPLY_BYTES
    ) -> Response:
        """Sends these headers, not the user's for pages, and follows no redirect."""
        url = parse_target(url).url
        with self._exchange("POST", url, headers, body) as exchange:
            return _response(url, exchange, limit)

    def can_trust(self, url: str, error: UntrustedError) -> bool:
        """Look for what the certificate lacks. If it is found, all clients will accept it."""
        if self._issuers.complete(error.chain):
            return True
        if issuers.HAS_SYSTEM_VERIFIER:
            seconds = min(self._options.timeout, issuers.MAX_ISSUER_SECONDS)
            with (
                suppress(PageError, OSError, EOFError),
                closing(self._open(url, seconds)) as stream,
            ):
                return issuers.system_accepts(stream.socket, urlsplit(url).hostname or "")
        return False

    def _download_issuer(self, url: str) -> bytes:
        """With none of the user's headers, and never over https."""
        url = parse_target(url).url
        seconds = min(self._options.timeout, issuers.MAX_ISSUER_SECONDS)
        for _ in range(_MAX_ISSUER_REDIRECTS + 1):
            with self._exchange("GET", url, {}, seconds=seconds) as exchange:
                if exchange.head.status == 200:
                    return exchange.body(issuers.MAX_ISSUER_BYTES)
                url = _redirect_target(url, exchange) or ""
            if not url.startswith("http://"):
                break
        return b""

    def _headers_for(self, url: str) -> dict[str, str]:
        host = urlsplit(url).hostname
        headers = {"Authorization": login} if (login := basic_authorization(url)) else {}
        for scope in (None, host):  # a header for this host wins over one for all
            headers |= {h.name.title(): h.value for h in self._options.headers if h.host == scope}
        return headers

    @contextmanager
    def _exchange(
        self,
        method: str,
        url: str,
        given: Mapping[str, str],
        body: bytes | None = None,
        seconds: float | None = None,
    ) -> Iterator[Exchange]:
        origin, path, seconds = (
            origin_of(url),
            request_target(url),
            seconds or self._options.timeout,
        )
        headers = {"Host": origin.partition("://")[2], "User-Agent": self._options.user_agent}
        headers["Accept"] = "*/*"
        if login := basic_authorization(url):
            headers["Authorization"] = login
        headers |= {name.title(): value for name, value in given.items()}
        headers |= {"Accept-Encoding": "gzip", "Connection": "close"}
        if url.startswith("http:") and (proxy := self._proxies.route(url)):
            path = origin + path
            headers |= _proxy_headers(proxy)
        try:
            try:
                stream = self._open(url, seconds, is_secured=True)
            except UntrustedError as error:
                if not self.can_trust(url, error):
                    raise
                stream = self._open(url, seconds, is_secured=True)
            with closing(stream):
                yield Exchange(stream, f"{method} {path}", headers, body)
        except PageError:
            raise
        except Exception as error:
            if outcome := outcome_of(error, seconds, server=origin):
                raise PageError(outcome) from error
            raise

    def _open(self, url: str, seconds: float, is_secured: bool = False) -> Stream:
        """A stream to the URL's server or its proxy; with `is_secured`, after any TLS handshake."""
        parts, proxy = urlsplit(url), self._proxies.route(url)
        host, port = parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme]
        stream = Stream(self._router.route_blocking(host, port, proxy), seconds)
        try:
            if parts.scheme == "https" and proxy:
                _tunnel(stream, f"[{host}]:{port}" if ":" in host else f"{host}:{port}", proxy)
            if parts.scheme == "https" and is_secured:
                stream.start_tls(host)
        except BaseException:
            stream.close()
            raise
        return stream


def _response(url: str, exchange: Exchange, limit: int) -> Response:
    try:
        body = exchange.body(limit)
    except PageError:
        if exchange.head.status < 300:
            raise
        body = b""  # the status says all that is needed
    return Response(url, exchange.head.status, exchange.headers, body[:limit], len(body) <= limit)


def _redirect_target(url: str, exchange: Exchange) -> str | None:
    locations = list(filter(None, exchange.values(b"location")))
    if exchange.head.status not in REDIRECT_STATUSES or not locations:
        return None
    try:
        return resolve(url, locations[-1]).url
    except PageError:
        detail = f"{origin_of(url)} redirects to something that is not an http or https URL."
        raise RedirectError(rejected("invalid_url", detail)) from None


def _keep_cookies(cookies: CookieJar, request: Request, exchange: Exchange) -> None:
    headers = Message()
    for value in exchange.values(b"set-cookie"):
        headers["Set-Cookie"] = value.replace(b"\0", b"").decode(errors="replace")
    response: Any = SimpleNamespace(info=lambda: headers)
    cookies.extract_cookies(response, request)


def _proxy_headers(proxy: Proxy) -> dict[str, str]:
    return {"Proxy-Authorization": proxy.authorization} if proxy.authorization else {}


def _tunnel(stream: Stream, address: str, proxy: Proxy) -> None:
    answer = Exchange(stream, f"CONNECT {address}", {"Host": address} | _proxy_headers(proxy))
    if answer.head.status != 200:
        detail = f"The proxy answered {answer.head.status} for {address}; check the proxy."
        raise PageError(failed("connection_error", detail))
