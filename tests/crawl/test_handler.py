"""Our download handler keeps to what Scrapy's own gives a project's components."""

import gc
import socket
import socketserver
import threading
import tracemalloc
from contextlib import suppress

import pytest
import trustme
from scrapy import Request, signals
from scrapy.exceptions import StopDownload

from batchscraper.crawl.downloader import pooling
from tests.support.middlewares import WithCrawler
from tests.support.site import Raw, Reply, article


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority.issue_cert("127.0.0.1")


@pytest.fixture
def tunnels():
    """A proxy's URL, and the heads of the CONNECT requests that it got."""
    heads = []

    def relay(source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Proxy(socketserver.BaseRequestHandler):
        def handle(self):
            heads.append(head := self.request.recv(2**16).decode())
            port = int(head.split()[1].rpartition(":")[2])
            with socket.create_connection(("127.0.0.1", port)) as site:
                self.request.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
                threading.Thread(target=relay, args=(site, self.request), daemon=True).start()
                relay(self.request, site)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://ann:s3cret@127.0.0.1:{server.server_address[1]}", heads
        server.shutdown()


def downloads(crawl, site, requests, connect=lambda signals: None):
    """What a plugin gets for each of its own requests."""
    results = []

    class Plugin(WithCrawler):
        async def process_request(self, request):
            if request.url.endswith("/p0"):
                connect(self.crawler.signals)
                for own in requests:
                    try:
                        results.append(await self.crawler.engine.download_async(own))
                    except Exception as error:
                        results.append(error)

    assert crawl(site.urls(1), {"DOWNLOADER_MIDDLEWARES": {Plugin: 550}}).outcomes == ["success"]
    return results


def test_https_goes_through_a_proxy_s_tunnel_and_is_verified(crawl, new_site, certificate, tunnels):
    proxy, heads = tunnels
    good = new_site(certificate=certificate)
    forged = new_site(address="127.0.0.1", certificate=trustme.CA().issue_cert("127.0.0.1"))
    unframed = b"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n" + b"A kettle.\n" * 50
    good.routes["/closed"] = Raw(unframed)

    class Proxied:
        def process_request(self, request):
            request.meta["proxy"] = proxy

    urls = [*good.urls(3), good.url("/closed"), forged.url("/p")]
    out = crawl(urls, {"DOWNLOADER_MIDDLEWARES": {Proxied: 550}}, per_host=1, retries=0)
    assert out.outcomes == ["success"] * 4 + ["tls_error"]
    assert forged.log == []
    assert [hit.headers["Proxy-Authorization"] for hit in good.log] == [None] * 5
    assert all("Proxy-Authorization: Basic YW5uOnMzY3JldA==" in head for head in heads)
    assert sum(f":{good.port} " in head for head in heads) == 1


def test_verification_can_be_turned_off(crawl, new_site):
    site = new_site(certificate=trustme.CA().issue_cert("other.test"))
    assert crawl(site.urls(1), {"DOWNLOAD_VERIFY_CERTIFICATES": False}).outcomes == ["success"]


def test_a_plugin_s_requests_are_sent_as_they_are(crawl, new_site, certificate):
    site = new_site(certificate=certificate)
    post, head, folded, refused = downloads(
        crawl,
        site,
        [
            Request(site.url("/post"), method="POST", body=b"a=1", headers={"Host": "shop.test"}),
            Request(site.url("/head"), method="HEAD"),
            Request(site.origin + "?q=1", headers={"X-Note": "one\r\nX-Added: two"}),
            Request(site.url("/refused"), headers={"X Note": "one"}),
        ],
    )
    (hit,) = site.hits("/post")
    assert (hit.body, hit.headers.get_all("Host")) == (b"a=1", ["shop.test"])
    assert (post.protocol, str(post.ip_address)) == ("HTTP/1.1", "127.0.0.1")
    assert post.certificate.digest()
    assert post.request.meta["download_latency"] > 0
    assert (head.body, int(head.headers["Content-Length"]) > 0) == (b"", True)
    (hit,) = site.hits("/?q=1")
    assert (folded.status, hit.headers["X-Note"]) == (200, "one X-Added: two")
    assert (type(refused), site.hits("/refused")) == (ValueError, [])


def test_a_signal_s_handler_can_stop_a_download(crawl, site):
    site.default = Reply(article(extra="<p>More.</p>" * 100_000))

    def at_head(request, body_length):
        if request.url.endswith("/head") and body_length > 10**6:
            raise StopDownload(fail=False)

    def in_body(request):
        if request.url.endswith("/body"):
            raise StopDownload

    def connect(manager):
        manager.connect(at_head, signals.headers_received)
        manager.connect(in_body, signals.bytes_received)

    site.routes["/p0"] = article()
    requests = [Request(site.url(path)) for path in ("/head", "/body", "/whole")]
    head, body, whole = downloads(crawl, site, requests, connect)
    assert (head.body, head.flags) == (b"", ["download_stopped"])
    assert 0 < len(body.response.body) < 10**6 < len(whole.body)


def test_bytes_after_a_response_are_never_taken_for_the_next(crawl, site):
    def response(title):
        body = article(title).encode()
        return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)

    site.routes["/p0"] = Raw(response("Kettle") + response("Stray"), hang=True)
    out = crawl(site.urls(2), per_host=1, retries=0, timeout=5)
    assert [row["title"] for row in out.rows] == ["Kettle", "Kettle /p1"]


def test_a_redirect_or_an_error_needs_no_sound_chunks(crawl, site):
    rest = b"\r\nLocation: /moved\r\nTransfer-Encoding: chunked\r\n\r\n<html>No chunk.\r\n"
    for n, status in enumerate([b"302 Found", b"404 Not Found", b"200 OK"]):
        site.routes[f"/p{n}"] = Raw(b"HTTP/1.1 " + status + rest)
    assert crawl(site.urls(3), retries=0).outcomes == ["success", "http_error", "connection_error"]


def test_an_idle_connection_is_closed(crawl, site, monkeypatch):
    monkeypatch.setattr(pooling, "_IDLE_SECONDS", 0.05)
    connections = []
    site.default = lambda hit: connections.append(threading.current_thread()) or article(hit.path)
    crawl(site.urls(2), per_host=1, delay=0.4)
    assert len(set(connections)) == 2


def test_a_failed_download_s_bytes_are_freed_at_once(crawl, site):
    head = b"HTTP/1.1 200 OK\r\nContent-Length: 9000000\r\n\r\n"
    site.routes["/robots.txt"] = Reply("", 404)
    site.routes["/p0"], site.default = article(), Raw(head + b"x" * 4_000_000)
    gc.disable()
    tracemalloc.start()
    try:
        errors = downloads(crawl, site, [Request(url) for url in site.urls(5, "/cut")])
        traces = tracemalloc.take_snapshot().traces
    finally:
        tracemalloc.stop()
        gc.enable()
    assert [type(error).__name__ for error in errors] == ["ResponseDataLossError"] * 5
    received = (each for each in traces if each.traceback[0].filename.endswith("tcp.py"))
    assert sum(each.size for each in received) < 4_000_000
