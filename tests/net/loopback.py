"""A scripted HTTP server for the tests of what uses the blocking client."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(
            method=self.command, path=self.path, headers=self.headers, body=body
        )
        self.server.log.append(request)
        page = self.server.pages.get(self.path, (404, {}, ""))
        with suppress(ConnectionError):
            page = page(self) if callable(page) else page
            if page is not None:
                self.send(*(page if isinstance(page, tuple) else (200, {}, page)))

    do_GET = do_POST = do_CONNECT = answer

    def send(self, status, headers, body):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(pages, host="127.0.0.1", tls=None):
    """A page is a body, (status, headers, body), or a function of the handler."""
    with ThreadingHTTPServer((host, 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.pages, server.log = pages, []
        server.address = f"{host}:{server.server_port}"
        server.origin = f"{'https' if tls else 'http'}://{server.address}"
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def redirect(location):
    return 302, {"Location": location}, ""


def paths(server):
    return [request.path for request in server.log]
