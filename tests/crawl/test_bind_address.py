"""The local address that requests are sent from."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.support.site import article


class FromElsewhere:
    def process_request(self, request):
        if request.url.endswith("/other"):
            request.meta["bindaddress"] = ("127.0.0.3", 0)


def test_the_setting_and_the_meta_key_hold_on_pooled_connections(crawl):
    peers = {}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            peers[self.path], body = self.client_address, article().encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    settings = {"DOWNLOAD_BIND_ADDRESS": "127.0.0.2", "DOWNLOADER_MIDDLEWARES": {FromElsewhere: 99}}
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        urls = [f"http://127.0.0.1:{server.server_port}/{path}" for path in ("a", "other", "b")]
        crawl(urls, settings, per_host=1)
        server.shutdown()
    assert [peers[path][0] for path in ("/a", "/other")] == ["127.0.0.2", "127.0.0.3"]
    assert peers["/a"] == peers["/b"]
