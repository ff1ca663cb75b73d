import gzip
import select
import socket
import ssl
import time

import pytest
import trustme

from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.client import Client
from tests.net.loopback import paths, redirect, serving


def client(**options):
    return Client(Options(**options), AddressGuard(granted=["127.0.0.1"]))


def reason(url, **options):
    with pytest.raises(PageError) as caught:
        client(**options).get(url)
    return caught.value.outcome.reason


@pytest.fixture
def tls(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "shop.test").configure_cert(context)
    return context


@pytest.fixture
def no_names(monkeypatch):
    """As behind a proxy, where only the proxy resolves names."""
    look_up = socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, port, *_, **__: look_up(host, port, 0, 1, 0, socket.AI_NUMERICHOST),
    )


def test_follows_redirects_and_unpacks():
    packed = (200, {"Content-Encoding": "gzip"}, gzip.compress(b"hello"))
    with serving({"/a": redirect("b?x=1"), "/b?x=1": packed}) as site:
        response = client(user_agent="mine/1").get(f"{site.origin}/a#top")
    assert (response.url, response.body) == (f"{site.origin}/b?x=1", b"hello")
    assert site.log[1].headers["User-Agent"] == "mine/1"


def test_the_redirect_past_the_limit_is_the_response():
    with serving({"/": redirect("/")}) as site:
        assert client().get(site.origin, redirects=2).status == 302
    assert len(site.log) == 3


def test_secrets_stay_with_the_first_origin():
    headers = ["X-Key: 1", "127.0.0.1=X-Own: 2", "shop.test=X-Other: 3"]
    with serving({"/": "ok"}) as other, serving({"/": redirect("/b")}) as site:
        site.pages["/b"] = redirect(other.origin)
        client(header=headers).get(f"http://ann:p%40ss@{site.address}/")
    names = ("Authorization", "X-Key", "X-Own", "X-Other")
    sent = [[request.headers[name] for name in names] for request in site.log + other.log]
    assert sent == [["Basic YW5uOnBAc3M=", "1", "2", None]] * 2 + [[None] * 4]


def test_every_hop_is_guarded():
    with serving({}, "127.0.0.2") as private, serving({"/": redirect(private.origin)}) as site:
        assert reason(site.origin) == reason(private.origin) == "private_address"
    assert not private.log


def test_a_redirect_to_another_scheme_is_refused():
    with serving({"/": redirect("ftp://127.0.0.1/list")}) as site:
        assert reason(site.origin) == "invalid_url"


@pytest.mark.parametrize("packed", [False, True])
def test_the_body_is_cut_at_the_limit(packed):
    body = b"x" * 1_000_000
    page = (200, {"Content-Encoding": "gzip"}, gzip.compress(body)) if packed else body
    with serving({"/": page}) as site:
        cut, whole = (client().get(site.origin, limit=limit) for limit in (10, len(body)))
    assert (cut.body, cut.whole) == (b"x" * 10, False)
    assert (whole.body, whole.whole) == (body, True)


@pytest.mark.parametrize(
    "page",
    [
        (200, {"Content-Length": 100}, "half"),
        (200, {"Content-Encoding": "gzip"}, gzip.compress(b"hello")[:-9]),
        lambda handler: None,
    ],
)
def test_an_answer_cut_short_is_a_failure(page):
    with serving({"/": page}) as site:
        assert reason(site.origin) == "connection_error"


def test_a_trickle_times_out():
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while True:
            handler.wfile.write(b"x")
            time.sleep(0.02)

    with serving({"/": trickle}) as site:
        assert reason(site.origin, timeout=0.3) == "timeout"


def test_certificates_are_verified(tls, tmp_path, monkeypatch):
    with serving({"/": "ok"}, tls=tls) as site:
        assert reason(site.origin) == "tls_error"
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert client().get(site.origin).body == b"ok"
        assert reason(f"https://localhost:{site.server_port}") == "tls_error"


def test_http_through_a_proxy(no_names):
    with serving({"http://shop.test/a": "ok"}, "127.0.0.2") as proxy:
        assert client(proxy=f"u:p@{proxy.address}").get("http://shop.test/a").body == b"ok"
    assert proxy.log[0].headers["Proxy-Authorization"] == "Basic dTpw"


def test_https_through_a_proxy(tls, tmp_path, monkeypatch, no_names):
    def tunnel(handler):
        with socket.create_connection(site.server_address) as upstream:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            ends = {handler.connection: upstream, upstream: handler.connection}
            while data := (ready := select.select(list(ends), [], [])[0][0]).recv(65536):
                ends[ready].sendall(data)

    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with serving({"/": "ok"}, tls=tls) as site, serving({"shop.test:443": tunnel}) as proxy:
        assert client(proxy=f"u:p@{proxy.address}").get("https://shop.test/").body == b"ok"
        assert reason("https://refused.test/", proxy=proxy.address) == "connection_error"
    assert proxy.log[0].headers["Proxy-Authorization"] == "Basic dTpw"
    assert site.log[0].headers["Proxy-Authorization"] is None


def test_a_post_has_only_its_own_headers_and_is_not_redirected():
    with serving({"/hook": redirect("/b")}) as site:
        response = client(header=["X-Key: 1"]).post(f"{site.origin}/hook", b"{}", {"X-Id": "7"})
    request = site.log[0]
    assert (response.status, paths(site), request.body) == (302, ["/hook"], b"{}")
    assert (request.headers["X-Id"], request.headers["X-Key"]) == ("7", None)
