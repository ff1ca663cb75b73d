"""A real HTTP server on loopback that misbehaves on request, and logs what it saw."""

import socket
import ssl
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise


def article(title="Enamel kettle", extra="", head=""):
    """It names a page of its own, so it is no catch-all when several paths give it."""
    head += '<link rel="canonical" href="/kettle">'
    notes = "".join(
        f"<p>Note {n} on {title}: it holds almost two litres, suits gas and induction hobs, and "
        "should be dried after each use to keep the rim bright.</p>"
        for n in range(3)
    )
    return (
        f'<!doctype html><html lang="en"><head>{head}<title>{title}</title></head><body><main>'
        f"<article><h1>{title}</h1>{notes}{extra}</article></main></body></html>"
    )


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Raw:
    """Bytes for the socket, which is then closed: at once, or when the site closes."""

    data: bytes = b""
    hang: bool = False
    reset: bool = False  # it ends in a TCP reset


HANG = Raw(hang=True)
DROP = Raw()


def redirect(location, status=302, **headers):
    return Reply("", status, {"Location": location, **headers})


def in_turn(*replies):
    """One reply for each request; the last stays."""
    left = list(replies)
    return lambda hit: left.pop(0) if len(left) > 1 else left[0]


@dataclass
class Hit:
    path: str
    headers: object
    at: float
    client: str  # the address that it came from
    body: bytes


class Site:
    """`routes` maps a path to HTML, a Reply, a Raw, or a function of the Hit that gives one.

    Any other path gets `default`: an article named after it. There is no robots.txt unless given.
    """

    def __init__(self, address="127.0.0.1", routes=None, certificate=None, port=0):
        self.address, self.port = address, port
        self.routes = {"/robots.txt": Reply("", 404), **(routes or {})}
        self.default = lambda hit: article(f"Kettle {hit.path}")
        self.log, self.peak = [], 0
        self._active, self._lock, self._sockets = 0, threading.Lock(), set()
        self._tls = None
        if certificate:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(self._tls)
        self._server = None
        self.open()

    def open(self):
        self._closed = threading.Event()
        server_class = _Server6 if ":" in self.address else _Server
        self._server = server_class((self.address, self.port), _Handler)
        self._server.site = self
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        if not self._server:
            return
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()
        self._server = None
        for connection in list(self._sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    @property
    def origin(self):
        host = f"[{self.address}]" if ":" in self.address else self.address
        return f"{'https' if self._tls else 'http'}://{host}:{self.port}"

    def url(self, path):
        return self.origin + path

    def urls(self, count, prefix="/p"):
        return [self.url(f"{prefix}{n}") for n in range(count)]

    @property
    def paths(self):
        """The pages requested, in order, without robots.txt."""
        return [hit.path for hit in self.log if hit.path != "/robots.txt"]

    def hits(self, path):
        return [hit for hit in self.log if hit.path == path]

    def gaps(self, path=None):
        hits = self.hits(path) if path else [h for h in self.log if h.path != "/robots.txt"]
        return [later.at - earlier.at for earlier, later in pairwise(hits)]

    def answer(self, hit):
        with self._lock:
            self.log.append(hit)
            self._active += 1
            self.peak = max(self.peak, self._active)
        try:
            reply = self.routes.get(hit.path, self.default)
            reply = reply(hit) if callable(reply) else reply
            reply = Reply(reply) if isinstance(reply, str) else reply
            self._closed.wait(getattr(reply, "delay", 0))
            return reply
        finally:
            with self._lock:
                self._active -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self):
        # The parent would look the address up in DNS.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def finish_request(self, request, client_address):
        with suppress(OSError):
            if self.site._tls:
                request = self.site._tls.wrap_socket(request, server_side=True)
            self.site._sockets.add(request)
            try:
                super().finish_request(request, client_address)
            finally:
                self.site._sockets.discard(request)
                request.close()


class _Server6(_Server):
    address_family = socket.AF_INET6


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        if not self.server.site._tls and self.rfile.peek(1)[:1] == b"\x16":
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")  # as servers answer stray TLS
        else:
            super().handle()

    def do_GET(self):
        site = self.server.site
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = Hit(self.path, self.headers, time.monotonic(), self.client_address[0], sent)
        reply = site.answer(hit)
        if isinstance(reply, Raw):
            self.wfile.write(reply.data)
            if reply.hang:
                site._closed.wait()
            if reply.reset:
                time.sleep(0.1)  # a reset would discard what is still unsent
                self.connection.setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                )
                self.connection.close()
            self.close_connection = True
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": "text/html; charset=utf-8", **reply.headers}
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_CONNECT = do_POST = do_GET

    def log_message(self, *args):
        pass
