"""A tunnel through a proxy, for https."""

import asyncio

from scrapy.core.downloader.handlers.http11 import TunnelError

from batchscraper.crawl.downloader.connection import Connection
from batchscraper.model.outcomes import PageError
from batchscraper.net.http1 import HeadReader


class Tunnel:
    """Asks a proxy to connect to the site, and receives its answer."""

    def __init__(self, connection: Connection, address: str, login: bytes | None) -> None:
        self.opened: asyncio.Future[None] = asyncio.Future()
        self._heads = HeadReader()
        lines = [f"CONNECT {address} HTTP/1.1".encode(), f"Host: {address}".encode()]
        if login:
            lines.append(b"Proxy-Authorization: " + b" ".join(login.splitlines()))
        connection.send(b"\r\n".join([*lines, b"", b""]), self)

    def feed(self, data: bytes, connection: Connection) -> None:
        try:
            found = self._heads.feed(data)
        except PageError:
            self._end(TunnelError("The proxy's answer to CONNECT is not HTTP."))
            return
        if found:
            # Worded as by Scrapy's handler, as plugins and ErrorsMiddleware look for the status.
            answer = {"status": found[0].status, "reason": found[0].phrase[:1000]}
            refusal = TunnelError(f"Could not open CONNECT tunnel with the proxy [{answer!r}]")
            self._end(None if answer["status"] == 200 else refusal)

    def connection_lost(self, error: BaseException, was_reset: bool) -> None:
        self._end(TunnelError("The proxy closed the connection before it answered CONNECT."))

    def _end(self, error: TunnelError | None) -> None:
        if self.opened.done():
            return
        if error:
            self.opened.set_exception(error)
        else:
            self.opened.set_result(None)
