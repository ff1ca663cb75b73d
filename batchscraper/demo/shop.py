"""A shop on loopback that misbehaves as real ones do."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from batchscraper.demo import pages

_FAULTS = {
    "/kettle": "none",
    "/teapot": "none",
    "/kettle?utm_source=mail": "a tracking link",
    "/grinder": "503 the first time",
    "/scale": "built by JavaScript",
    "/toaster": "404",
    "/staff/prices": "robots.txt forbids it",
    "/trade/kettle": "a login page, as 200",
    "/whisk": "not found, as 200",
    "/trivet": "a price of 0",
}
_PAGES = {
    "/robots.txt": pages.ROBOTS,
    "/kettle": pages.KETTLE,
    "/teapot": pages.TEAPOT,
    "/grinder": pages.GRINDER,
    "/scale": pages.SCALE,
    "/scale.js": pages.SCALE_SCRIPT,
    "/trivet": pages.TRIVET,
    "/whisk": pages.NOT_FOUND,
    "/login": pages.LOGIN,
}


class Shop(NamedTuple):
    """The running practice shop: its address, and the URLs of the demo's list."""

    origin: str
    urls: dict[str, str]  # each with what is wrong with it


@contextmanager
def practice_shop() -> Iterator[Shop]:
    with _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        try:
            yield Shop(origin, {origin + path: fault for path, fault in _FAULTS.items()})
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    was_busy = False


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/grinder" and not self.server.was_busy:
            self.server.was_busy = True
            self._answer(503, pages.BUSY)
        elif path.startswith("/trade/"):
            self._answer(302, "", location="/login")
        elif path in _PAGES:
            self._answer(200, _PAGES[path])
        else:
            self._answer(404, pages.NOT_FOUND)

    def _answer(self, status: int, text: str, location: str | None = None) -> None:
        body = text.encode()
        self.send_response(status)
        kind = "html" if text.startswith("<") else "plain"
        if self.path.endswith(".js"):
            kind = "javascript"
        self.send_header("Content-Type", f"text/{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: the rows say what happened."""
