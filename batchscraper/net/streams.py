"""The blocking client's connections: sockets and TLS under one deadline."""

import os
import selectors
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from errno import EINPROGRESS, EWOULDBLOCK
from itertools import chain, zip_longest
from typing import TypeVar

from OpenSSL import SSL

from batchscraper.model.outcomes import PageError
from batchscraper.net.router import Route
from batchscraper.net.tls import trust

T = TypeVar("T")

_BLOCK = 1 << 16
_HEAD_START_SECONDS = 0.25  # RFC 8305


class Stream:
    """A connection under one deadline. A reset raises OSError, and a close gives no bytes."""

    def __init__(self, route: Route, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._socket = _connect(route, self._deadline)
        self._tls: SSL.Connection | None = None

    @property
    def socket(self) -> socket.socket:
        """Its own timeout starts anew with each call, so it is set to the time that is left."""
        self._socket.settimeout(_seconds_until(self._deadline))
        return self._socket

    def start_tls(self, host: str) -> None:
        refusals: list[PageError] = []
        self._tls = trust().connection(host, refusals.append)
        self._tls.set_connect_state()
        try:
            self._through_tls(self._tls.do_handshake)
        except SSL.Error:
            if refusals:
                raise refusals[0] from None
            raise

    def send(self, data: bytes) -> None:
        if tls := self._tls:
            self._through_tls(lambda: tls.sendall(data))
        else:
            self.socket.sendall(data)

    def receive(self) -> bytes:
        if not (tls := self._tls):
            return self.socket.recv(_BLOCK)
        try:
            return self._through_tls(lambda: tls.recv(_BLOCK))
        except (SSL.ZeroReturnError, EOFError):  # many servers close without close_notify
            return b""

    def close(self) -> None:
        self._socket.close()

    def _through_tls(self, step: Callable[[], T]) -> T:
        assert self._tls
        while True:
            try:
                result = step()
            except SSL.WantReadError:
                self._flush(self._tls)
                if not (data := self.socket.recv(_BLOCK)):
                    raise EOFError from None
                self._tls.bio_write(data)
            else:
                self._flush(self._tls)
                return result

    def _flush(self, tls: SSL.Connection) -> None:
        with suppress(SSL.WantReadError):
            while True:
                data = tls.bio_read(_BLOCK)
                self.socket.sendall(data)


def _connect(route: Route, deadline: float) -> socket.socket:
    """Race the addresses, IPv6 and IPv4 in turn, each with a short head start on the next."""
    waiting, error = _interleaved(route.addresses), OSError()
    with selectors.DefaultSelector() as selector, ExitStack() as attempts:
        while waiting or selector.get_map():
            if waiting:
                try:
                    attempt = _begin(waiting.pop(0), route.port, attempts)
                except OSError as failure:
                    error = failure
                    continue
                selector.register(attempt, selectors.EVENT_WRITE, attempt)
            seconds = _seconds_until(deadline)
            for key, _ in selector.select(
                min(seconds, _HEAD_START_SECONDS) if waiting else seconds
            ):
                ready: socket.socket = selector.unregister(key.fileobj).data
                if not (code := ready.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)):
                    return ready.dup()
                error = OSError(code, os.strerror(code))
    raise error


def _begin(address: str, port: int, attempts: ExitStack) -> socket.socket:
    attempt = attempts.enter_context(socket.socket(_family(address)))
    attempt.setblocking(False)
    attempt.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if (code := attempt.connect_ex((address, port))) not in (0, EINPROGRESS, EWOULDBLOCK):
        raise OSError(code, os.strerror(code))
    return attempt


def _interleaved(addresses: list[str]) -> list[str]:
    best = [each for each in addresses if _family(each) == _family(addresses[0])]
    others = [each for each in addresses if each not in best]
    return list(filter(None, chain.from_iterable(zip_longest(best, others))))


def _family(address: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def _seconds_until(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds
