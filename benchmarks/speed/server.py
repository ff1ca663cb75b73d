"""The benchmark's server: every loopback address is a host, and it costs little CPU.

/real/N is a WCXB page, gzipped and made distinct by a comment. /small/N is a short article, and
/slow/N the same after 80 to 300 ms. /log tells what was asked for since /reset.
"""

import asyncio
import gzip
import json
import random
import struct
import sys
import time
import zlib
from pathlib import Path

import uvloop

PORT = 8000

_GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
_NOTE = "<p>Kettle {0} holds almost two litres, suits gas and induction hobs, and dries fast.</p>"
_SMALL = (
    '<!doctype html><html lang="en"><head><title>Kettle {0}</title></head><body><main>'
    f"<h1>Kettle {{0}}</h1>{_NOTE * 6}</main></body></html>"
)


class RealPage:
    """Compressed once. Each response ends the stream with a few bytes of its own."""

    def __init__(self, path: Path) -> None:
        html = gzip.decompress(path.read_bytes())
        stream = zlib.compressobj(6, wbits=-15)
        self._start = _GZIP_HEADER + stream.compress(html) + stream.flush(zlib.Z_SYNC_FLUSH)
        self._crc, self._size = zlib.crc32(html), len(html)

    def body(self, number: int) -> bytes:
        mark = b"<!-- %d -->" % number
        last_block = struct.pack("<BHH", 1, len(mark), len(mark) ^ 0xFFFF) + mark
        trailer = struct.pack("<II", zlib.crc32(mark, self._crc), self._size + len(mark))
        return self._start + last_block + trailer


class Log:
    def __init__(self) -> None:
        self.first_at: float | None = None
        self.pages = self.body_bytes = 0


class Connection(asyncio.Protocol):
    real_pages: tuple[RealPage, ...] = ()
    log = Log()

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport, self._received = transport, b""

    def data_received(self, data: bytes) -> None:
        self._received += data
        if self._received.endswith(b"\r\n\r\n"):
            path, self._received = self._received.split(b" ", 2)[1].decode(), b""
            self._answer(*path[1:].partition("/")[::2])

    def _answer(self, kind: str, number: str) -> None:
        log = Connection.log
        if kind == "reset":
            Connection.log = Log()
        if kind in ("log", "reset"):
            return self._send(json.dumps(vars(log)).encode())
        log.first_at = log.first_at or time.time()
        if kind == "real":
            body = self.real_pages[int(number) % len(self.real_pages)].body(int(number))
            return self._send_page(body, b"Content-Encoding: gzip\r\n")
        if kind == "small":
            return self._send_page(_SMALL.format(number).encode())
        if kind == "slow":
            latency = random.Random(int(number)).uniform(0.08, 0.3)
            body = _SMALL.format(number).encode()
            asyncio.get_running_loop().call_later(latency, self._send_page, body)
            return None
        return self._send(b"", status=b"404 Not Found")

    def _send_page(self, body: bytes, headers: bytes = b"") -> None:
        self.log.pages += 1
        self.log.body_bytes += len(body)
        self._send(body, b"Content-Type: text/html; charset=utf-8\r\n" + headers)

    def _send(self, body: bytes, headers: bytes = b"", status: bytes = b"200 OK") -> None:
        head = b"HTTP/1.1 %b\r\n%bContent-Length: %d\r\n\r\n" % (status, headers, len(body))
        if not self._transport.is_closing():
            self._transport.write(head + body)


async def serve(html_folder: Path) -> None:
    Connection.real_pages = tuple(map(RealPage, sorted(html_folder.glob("*.html.gz"))))
    # Every address: in the benchmark's network namespace, those are all loopback.
    server = await asyncio.get_running_loop().create_server(Connection, "", PORT, backlog=4096)
    print("ready", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(Path(sys.argv[1])))
