import socket
from base64 import b64encode

import pytest
import trustme

from tests.support.browsers import fill, needs_browser, shell
from tests.support.site import Reply, redirect

pytestmark = needs_browser

OPEN = {"Content-Type": "text/plain", "Access-Control-Allow-Origin": "*"}


def after(*calls):
    """A shell that is filled when these promises have ended, with how each did."""
    results = "all.map(each => each.status).join(' ')"
    return shell(f"Promise.allSettled([{','.join(calls)}]).then(all => {{{fill(extra=results)}}})")


@pytest.mark.parametrize("is_allowed", [False, True])
def test_a_page_reaches_a_private_address_only_if_it_is_allowed(crawl, site, new_site, is_allowed):
    private = new_site()
    private.default = Reply("secret", headers=OPEN)
    web_socket = f"new WebSocket('{private.url('/socket').replace('http', 'ws')}')"
    site.routes |= {
        "/hop": redirect(private.url("/redirected")),
        "/worker.js": Reply(
            f"fetch('{private.url('/worker')}').finally(() => postMessage(1))",
            headers={"Content-Type": "text/javascript"},
        ),
        "/p0": after(
            f"fetch('{private.url('/direct')}')",
            "fetch('/hop')",
            f"new Promise(end => {web_socket}.onclose = end)",
            "new Promise(end => new Worker('/worker.js').onmessage = end)",
        ),
        "/p1": shell(f"location = '{private.url('/page')}'"),
    }
    allowed = private.address if is_allowed else ""
    # Without robots.txt, no plain request stands between the page and the address.
    out = crawl(site.urls(2), {"ROBOTSTXT_OBEY": False}, lane="browser", allow_private=allowed)
    if is_allowed:
        assert sorted(private.paths) == ["/direct", "/page", "/redirected", "/socket", "/worker"]
    else:
        assert (out.outcomes, private.log) == (["success", "private_address"], [])
        assert "End: rejected rejected" in out.rows[0]["markdown"]


def test_webrtc_sends_nothing_past_the_guard(crawl, site):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.2", 0))
        listener.setblocking(False)
        stun = f"{{iceServers: [{{urls: 'stun:127.0.0.2:{listener.getsockname()[1]}'}}]}}"
        site.routes["/p0"] = shell(
            f"const peer = new RTCPeerConnection({stun}); peer.createDataChannel('a');"
            f"peer.setLocalDescription().then(() => setTimeout(() => {{{fill()}}}, 1000))"
        )
        assert crawl(site.urls(1), lane="browser").outcomes == ["success"]
        with pytest.raises(BlockingIOError):
            listener.recv(100)


def test_headers_and_credentials_go_to_their_origin_alone(crawl, site, new_site):
    other = new_site()
    other.default = site.default = Reply("ok", headers=OPEN)
    site.routes |= {
        "/hop": redirect(other.url("/redirected")),
        "/p0": after("fetch('/api')", "fetch('/hop')", f"fetch('{other.url('/direct')}')"),
    }
    out = crawl(
        [site.url("/p0").replace("//", "//me:hunter2@")],
        lane="browser",
        header="X-Key: hunter3\nCookie: session=hunter4",
        user_agent="kettlebot/1",
        allow_private=other.address,
    )
    assert "End: fulfilled fulfilled fulfilled" in out.row["markdown"]
    names = ("Authorization", "X-Key", "Cookie", "User-Agent")
    assert [site.hits("/api")[0].headers[name] for name in names] == [
        *[f"Basic {b64encode(b'me:hunter2').decode()}", "hunter3", "session=hunter4"],
        "kettlebot/1",
    ]
    sent = [[hit.headers[name] for name in names] for hit in other.log]
    assert sent == [[None, None, None, "kettlebot/1"]] * 2
    assert out.contains("hunter3") == out.contains("hunter4") == []


def test_the_browser_trusts_ssl_cert_file_and_nothing_unknown(batchscraper, new_site, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = new_site(certificate=authority.issue_cert("127.0.0.1"))
    stranger = new_site(address="127.0.0.1", certificate=trustme.CA().issue_cert("127.0.0.1"))
    stranger.default = Reply("ok", headers=OPEN)
    site.routes["/p0"] = after("fetch('/api')", f"fetch('{stranger.url('/api')}')")
    batchscraper("run", site.url("/p0"), "--out", "out", env={"SSL_CERT_FILE": "ca.pem"})
    assert "End: fulfilled rejected" in (tmp_path / "out/results.jsonl").read_text()


def test_the_browser_goes_through_the_users_proxy(crawl, site):
    # The site plays the proxy, which is asked for whole URLs and for tunnels.
    site.routes |= {
        "http://shop.test/robots.txt": Reply("", 404),
        "http://shop.test/": after("fetch('/api')", "fetch('https://cdn.test/')"),
        "cdn.test:443": Reply("", 502),
    }
    out = crawl(["http://shop.test/"], proxy=site.origin.replace("//", "//me:hunter2@"))
    assert "End: fulfilled rejected" in out.row["markdown"]
    assert {"http://shop.test/api", "cdn.test:443"} <= set(site.paths)
    assert {path.partition(".test")[0] for path in site.paths} == {"http://shop", "cdn"}
    sent = {hit.headers["Proxy-Authorization"] for hit in site.log}
    assert sent == {f"Basic {b64encode(b'me:hunter2').decode()}"}
