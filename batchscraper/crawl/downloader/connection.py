"""An HTTP/1.1 connection, and the bytes of a request."""

import asyncio
import re
import select
import sys
from collections.abc import Callable
from functools import cached_property
from ipaddress import ip_address
from typing import Any, Protocol

from scrapy import Request
from twisted.internet import protocol
from twisted.internet.error import ConnectionDone
from twisted.internet.ssl import Certificate
from twisted.python.failure import Failure

from batchscraper.crawl import compat
from batchscraper.crawl.downloader.fetch import header_lists

_TOKEN = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_TARGET = re.compile(rb"[\x21-\x7e]+")


class Receiver(Protocol):
    """Whoever waits for what the server sends next."""

    def feed(self, data: bytes, connection: "Connection") -> None: ...
    def connection_lost(self, error: BaseException, was_reset: bool) -> None: ...


class Connection(protocol.Protocol):
    """Carries one request at a time, and hands what comes back to that request's receiver."""

    transport: Any

    def __init__(self, on_lost: Callable[["Connection"], None]) -> None:
        self.receiver: Receiver | None = None
        self.is_open = False
        self.lost: asyncio.Future[Any] = asyncio.Future()  # its result is the cause
        self._is_aborted = False
        self._on_lost = on_lost
        self._was_reset: bool | None = None  # where the reason for the loss does not tell

    @cached_property
    def peer(self) -> dict[str, Any]:
        """As arguments of a Response. Ask only once data has come, and so the handshake is done."""
        certificate = getattr(self.transport, "getPeerCertificate", lambda: None)()
        address = ip_address(self.transport.getPeer().host)
        return {"ip_address": address, "certificate": certificate and Certificate(certificate)}

    def send(self, message: bytes, receiver: Receiver) -> None:
        self.receiver = receiver
        if self.lost.done():
            receiver.connection_lost(self.lost.result(), was_reset=True)
        else:
            self.transport.write(message)

    def start_tls(self, creator: Any) -> None:
        """Inside a proxy's tunnel."""
        if not self.lost.done():  # else `send` reports it
            self.transport.startTLS(creator)
            compat.watch_below_tls(self.transport.protocol, self._note_reset)

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self.transport.loseConnection()

    def abort(self) -> None:
        """For a server that may still be sending: a polite close would go on reading."""
        if self.transport and not self._is_aborted and not self.lost.done():
            self.transport.abortConnection()
        self.is_open, self._is_aborted = False, True

    def connectionMade(self) -> None:
        if self._is_aborted:  # just before it came about
            self.transport.abortConnection()
            return
        self.is_open = True
        compat.watch_below_tls(self.transport, self._note_reset)
        _read_up_to_reset(getattr(self.transport, "transport", self.transport))  # below TLS

    def dataReceived(self, data: bytes) -> None:
        if self.receiver:
            self.receiver.feed(data, self)
        else:
            self.abort()  # it would be taken for the next request's response

    def connectionLost(self, reason: Failure = protocol.connectionDone) -> None:
        self.is_open = False
        self.lost.set_result(reason.value)
        self._on_lost(self)
        if self.receiver:
            was_reset = self._was_reset
            if was_reset is None:
                was_reset = not reason.check(ConnectionDone)
            self.receiver.connection_lost(self.lost.result(), was_reset)

    def _note_reset(self, was_reset: bool) -> None:
        self._was_reset = was_reset


def _read_up_to_reset(tcp: Any) -> None:
    """Once a socket is reset, uvloop has it read one last time, and then watches it no more.

    So that read must take all that came before the reset, and the reset itself.
    """
    if sys.platform == "win32":  # which has no uvloop
        return
    read, errors = tcp.doRead, select.poll()
    errors.register(tcp.fileno(), select.POLLERR)

    def read_on() -> object:
        lost = read()
        while not lost and any(events & select.POLLERR for _, events in errors.poll(0)):
            lost = read()
        return lost

    tcp.doRead = read_on


def message_of(request: Request, target: str, host: str, omit: bytes = b"") -> bytes:
    """The request as it is sent, without the header `omit`. Raises ValueError."""
    method, path = request.method.encode(), target.encode()
    fields = {b"Host": [host.encode()], **dict(header_lists(request.headers))}
    fields.pop(omit, None)
    if request.body or method in (b"POST", b"PUT"):
        fields[b"Content-Length"] = [b"%d" % len(request.body)]
    if not _TARGET.fullmatch(path) or not all(map(_TOKEN.fullmatch, [method, *fields])):
        raise ValueError("The request's method, its URL or a header's name is not valid.")
    lines = [
        b"%b: %b\r\n" % (name, b" ".join(value.splitlines()))
        for name, values in fields.items()
        for value in values
    ]
    return b"%b %b HTTP/1.1\r\n%b\r\n%b" % (method, path, b"".join(lines), request.body)
