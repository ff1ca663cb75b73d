"""One request's response as it arrives, under Scrapy's size limit, meta keys and signals."""

import asyncio
import time
from math import inf
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, ResponseDataLossError, StopDownload
from scrapy.http import Headers, Response
from twisted.web.iweb import UNKNOWN_LENGTH

from batchscraper.crawl import compat
from batchscraper.crawl.downloader.connection import Connection
from batchscraper.crawl.downloader.fetch import fetch_of
from batchscraper.model.outcomes import PageError
from batchscraper.net.http1 import BodyReader, Head, HeadReader

# They are about the connection, so Scrapy's own handler leaves them out of a response too.
_OF_CONNECTION = frozenset({
    b"connection", b"content-length", b"keep-alive", b"proxy-connection", b"te", b"trailers",
    b"transfer-encoding", b"upgrade",
})  # fmt: skip


class Transfer:
    """Turns the bytes that a connection receives into `response`, or into its error."""

    _head: Head
    _headers: Headers
    _peer: dict[str, Any]

    def __init__(self, crawler: Crawler, request: Request, max_bytes: int) -> None:
        self.response: asyncio.Future[Response] = asyncio.Future()
        self.was_dropped = False  # the connection was lost before its first byte came
        self.is_whole = False  # the server has sent all of it
        self.keeps_alive = False  # and the connection can take another request
        self._has_received = False
        self._crawler, self._request = crawler, request
        self._max_bytes = request.meta.get("download_maxsize", max_bytes)
        self._bytes_wanted = request.meta.get("bytes_wanted", inf)  # the rest is not waited for
        self._started = time.monotonic()
        self._heads = HeadReader()
        self._body: BodyReader | None = None
        self._parts: list[bytes] = []
        self._size = 0

    def feed(self, data: bytes, connection: Connection) -> None:
        self._has_received = True
        if self.response.done():
            self.keeps_alive = False
            return
        try:
            self._peer = connection.peer
            if not self._body and (found := self._heads.feed(data)):
                self._head, data = found
                self._begin_body()
            if self._body and not self.response.done():
                self._add(self._body, data)
        except Exception as error:
            self.fail(error)

    def connection_lost(self, error: BaseException, was_reset: bool) -> None:
        if self.response.done():
            return
        if not self._body:
            self.was_dropped = not self._has_received
            self.fail(error)
        elif self._body.has_all_data:
            self._finish()
        elif self._body.is_unframed and not was_reset:
            self._finish(["partial"])
        else:
            self._end_short(ResponseDataLossError())

    def fail(self, error: BaseException) -> None:
        self._parts.clear()  # the error's traceback holds us until the garbage collector comes
        if not self.response.done():
            self.response.set_exception(error)

    def _begin_body(self) -> None:
        head, request = self._head, self._request
        request.meta["download_latency"] = time.monotonic() - self._started
        if fetch := fetch_of(request):
            fetch.download.last_status = head.status
        fields = [field for field in head.fields if field[0] not in _OF_CONNECTION]
        if head.length is not None:
            fields.insert(0, (b"content-length", b"%d" % head.length))
        self._headers = Headers(fields)
        if request.method == "HEAD":
            head = head._replace(length=0, is_chunked=False)
        self._body = BodyReader(head)
        length = UNKNOWN_LENGTH if head.length is None else head.length
        signal = signals.headers_received
        if not self._is_stopped(signal, headers=self._headers, body_length=length):
            self._check_size(head.length or 0)

    def _add(self, body: BodyReader, data: bytes) -> None:
        try:
            part = body.feed(data)
        except PageError as error:
            self._end_short(error)
            return
        if part:
            self._parts.append(part)
            self._size += len(part)
            if self._is_stopped(signals.bytes_received, data=part):
                return
            self._check_size(self._size)
            if self._size > self._bytes_wanted:
                self._finish(stop=StopDownload(fail=False))
                return
        if body.is_finished:
            self.is_whole = True
            self.keeps_alive = self._head.keeps_alive and not body.has_excess
            self._finish()

    def _end_short(self, error: Exception) -> None:
        """A redirect or an error needs no whole body."""
        if self._request.meta.get("download_fail_on_dataloss", self._head.status < 300):
            self.fail(error)
        else:
            self._finish(["dataloss"])

    def _check_size(self, size: int) -> None:
        if 0 < self._max_bytes < size:
            raise DownloadCancelledError(f"The body is over {self._max_bytes} bytes.")

    def _is_stopped(self, signal: object, **arguments: Any) -> bool:
        """Send the signal, and end here if a handler raises StopDownload."""
        if stop := compat.check_stop_download(signal, self._crawler, self._request, **arguments):
            self._finish(stop=stop)
        return bool(stop)

    def _finish(self, flags: list[str] | None = None, stop: StopDownload | None = None) -> None:
        try:
            response = compat.make_response(
                self._request.url.partition("#")[0],
                self._head.status,
                self._headers,
                b"".join(self._parts),
                flags,
                protocol=f"HTTP/{self._head.version.decode()}",
                stop_download=stop,
                **self._peer,
            )
        except Exception as error:  # such as `stop`, if it is to fail
            self.fail(error)
        else:
            self.response.set_result(response)
