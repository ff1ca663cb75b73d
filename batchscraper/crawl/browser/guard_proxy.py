"""A tab's only way to the network: an HTTP proxy on loopback that keeps the address guard.

Playwright's routes miss redirects, workers and WebSockets, and Chromium would look a name up a
second time. Here, the addresses that were checked are the ones connected to.
"""

import asyncio
import secrets
import socket
import struct
import sys
from asyncio import StreamReader, StreamWriter
from base64 import b64encode
from collections.abc import Callable
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

from aiohappyeyeballs import start_connection

from batchscraper.model.outcomes import Outcome, PageError, failed
from batchscraper.net.proxies import Proxies, Proxy
from batchscraper.net.router import Router

MAX_LOADED_BYTES = 100_000_000
# The proxy answers this itself. Chromium learns the password there, and sends it from then on.
SIGN_IN_URL = "http://sign-in.invalid/"

_MAX_HEAD_BYTES = 256 * 1024
_END_OF_HEAD = b"\r\n\r\n"
_HOP_BY_HOP = (b"connection:", b"keep-alive:", b"proxy-connection:", b"proxy-authorization:")
_BROKEN = (OSError, EOFError, ValueError, asyncio.LimitOverrunError)
_NO_LINGER = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
_HEAD_START_SECONDS = 0.25  # of an address over the next
_EMPTY = b"Content-Type: text/html\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
_WELCOME = b"HTTP/1.1 200 OK\r\n" + _EMPTY
_REFUSAL = b'HTTP/1.1 407 Password Required\r\nProxy-Authenticate: Basic realm="tab"\r\n' + _EMPTY


class GuardProxy:
    """One tab's proxy. It connects where the Router allows, and limits the bytes loaded."""

    def __init__(self, router: Router, proxies: Proxies) -> None:
        self._router, self._proxies = router, proxies
        self._fail: Callable[[Outcome], None] = lambda _: None
        # Any local process can reach the port, and would reach the user's proxy through it.
        self.credentials = {"username": "tab", "password": secrets.token_urlsafe()}
        self._authorization = b"Basic " + b64encode(":".join(self.credentials.values()).encode())
        self._bytes_left = MAX_LOADED_BYTES
        self._connections: set[asyncio.Task[None]] = set()
        self._server: asyncio.Server | None = None
        self.failures: dict[str, Outcome] = {}  # by host: Chromium only learns that it failed

    async def open(self) -> str:
        self._server = await asyncio.start_server(
            self._accept, "127.0.0.1", 0, limit=_MAX_HEAD_BYTES
        )
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def begin_page(self, fail: Callable[[Outcome], None]) -> None:
        self._fail, self._bytes_left, self.failures = fail, MAX_LOADED_BYTES, {}

    def close(self) -> None:
        if self._server:
            self._server.close()
        self.cut_connections()

    def cut_connections(self) -> None:
        for connection in self._connections:
            connection.cancel()

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        connection = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    async def _serve(self, from_tab: StreamReader, to_tab: StreamWriter) -> None:
        with suppress(PageError, *_BROKEN), ExitStack() as ending:
            line, _, fields = (await from_tab.readuntil(_END_OF_HEAD)).partition(b"\r\n")
            method, target, version = line.decode("ascii").split(" ")
            if not (is_known := self._has_password(fields)) or target == SIGN_IN_URL:
                to_tab.write(_WELCOME if is_known else _REFUSAL)
                return
            is_tunnel = method == "CONNECT"
            url = f"https://{target}" if is_tunnel else target
            proxy = self._proxies.route(url)
            from_site, to_site = await self._connect(url, proxy)
            ending.callback(to_site.transport.abort)
            if is_tunnel and proxy:
                to_site.write(_head(line, fields, proxy, closing=False))
            elif is_tunnel:
                to_tab.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                path = target if proxy else "/" + target.split("/", 3)[3]
                to_site.write(_head(f"{method} {path} {version}".encode(), fields, proxy))
            sending = asyncio.create_task(self._copy(from_tab, to_site))
            ending.callback(sending.cancel)
            if not is_tunnel:
                await _copy_head(from_site, to_tab)
            await self._copy(from_site, to_tab)

    def _has_password(self, fields: bytes) -> bool:
        return any(
            name.lower() == b"proxy-authorization"
            and secrets.compare_digest(value.strip(), self._authorization)
            for name, _, value in (field.partition(b":") for field in fields.splitlines())
        )

    async def _connect(self, url: str, proxy: Proxy | None) -> tuple[StreamReader, StreamWriter]:
        parts = urlsplit(url)
        host = parts.hostname or ""
        try:
            addresses, port = await self._router.route(host, parts.port or 80, proxy)
        except PageError as error:
            self.failures[host] = error.outcome
            raise
        if len(addresses) == 1:  # it may be a proxy's name
            return await asyncio.open_connection(addresses[0], port, limit=_MAX_HEAD_BYTES)
        found = [
            socket.getaddrinfo(each, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)[0]
            for each in addresses
        ]
        first = await start_connection(found, happy_eyeballs_delay=_HEAD_START_SECONDS)
        return await asyncio.open_connection(sock=first, limit=_MAX_HEAD_BYTES)

    async def _copy(self, reader: StreamReader, writer: StreamWriter) -> None:
        try:
            while data := await reader.read(2**16):
                self._bytes_left -= len(data)
                if self._bytes_left < 0:
                    detail = f"The page loads over {MAX_LOADED_BYTES // 10**6} MB in the browser."
                    self._fail(failed("too_large", detail))
                    break
                writer.write(data)
                await writer.drain()
        except OSError:
            _reset(writer)  # after a clean close, Chromium would take half a page for the whole
        writer.close()


def _reset(writer: StreamWriter) -> None:
    with suppress(OSError):
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGER)
    writer.transport.abort()


async def _copy_head(from_site: StreamReader, to_tab: StreamWriter) -> None:
    """Tell the tab to close, or it would send another host's request down this connection."""
    while True:
        head = await from_site.readuntil(b"\n")
        line, fields = head.rstrip(), b""
        while (field := await from_site.readuntil(b"\n")).strip():
            fields += field
            if len(fields) > _MAX_HEAD_BYTES:
                raise ValueError
        to_tab.write(_head(line, fields, None))
        if not line.partition(b" ")[2].startswith(b"1"):
            return


def _head(line: bytes, fields: bytes, proxy: Proxy | None, closing: bool = True) -> bytes:
    kept = [f for f in fields.splitlines() if f and not f.lower().startswith(_HOP_BY_HOP)]
    if proxy and proxy.authorization:
        kept.append(f"Proxy-Authorization: {proxy.authorization}".encode())
    if closing:
        kept.append(b"Connection: close")
    return b"\r\n".join([line, *kept]) + _END_OF_HEAD
