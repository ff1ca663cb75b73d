import asyncio
import socket
from base64 import b64encode

import pytest

from batchscraper.crawl.browser.asset_cache import fresh_seconds
from batchscraper.crawl.browser.guard_proxy import GuardProxy
from batchscraper.crawl.browser.job import Document
from batchscraper.crawl.browser.tab import Tab
from tests.service.serving import in_thread
from tests.support.browsers import fill, needs_browser, shell
from tests.support.site import Reply

# Reports all that it finds, and then leaves a trace everywhere, also while the page is left.
PROBE = """
async function probe() {
  const found = [
    document.cookie, localStorage.length, sessionStorage.length, name,
    (await indexedDB.databases()).length, (await caches.keys()).length,
    (await navigator.serviceWorker.getRegistrations()).length,
    navigation.entries().filter(each => (each.url + each.getState()).includes('trace')).length,
    history.state,
  ];
  await fetch('/report', {method: 'POST', body: found.map(each => each || '-').join('')});
  await fetch('/private');
  onpagehide = () => { localStorage.a = sessionStorage.a = name = 'x'; document.cookie = 'a=1' };
  onpagehide();
  setInterval(onpagehide, 5);
  history.pushState('x', '', '?trace');
  navigation.updateCurrentEntry({state: 'trace'});
  new Worker(URL.createObjectURL(new Blob(['setInterval(() => caches.open("b"), 20)'])));
  await new Promise(end => indexedDB.open('a').onsuccess = end);
  await (await caches.open('a')).put('/a', new Response('a'));
  await ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, '/worker.js');
}"""


def script(text, cache):
    return Reply(text, headers={"Content-Type": "text/javascript", "Cache-Control": cache})


@needs_browser
def test_a_tab_is_reused_with_nothing_but_public_assets(crawl, site, new_site, monkeypatch):
    third, tabs, attach = new_site(), [], Tab.attach
    monkeypatch.setattr(Tab, "attach", lambda tab, page: tabs.append(tab) or attach(tab, page))
    scripts = '<script src="/probe.js"></script><script src="/fresh.js"></script>'
    for each in (site, third):
        each.routes |= {
            "/probe.js": script(PROBE, "max-age=600"),
            "/fresh.js": script("", "no-cache"),
            "/worker.js": script("", "no-cache"),
            "/private": Reply("mine", headers={"Cache-Control": "private, max-age=600"}),
        }
    third.routes["/frame"] = f"{scripts}<script>probe()</script>"
    frame = f'<iframe src="{third.url("/frame")}" width=600 height=400></iframe>'
    site.default = Reply(shell(f"probe().then(() => {{{fill()}}})", scripts))
    # This policy forbids javascript: URLs, so the tab has to be cleaned the long way.
    policy = {"Content-Security-Policy": "script-src 'self' 'nonce-a' blob:"}
    strict = site.default.body.replace("<script>", "<script nonce=a>")
    site.routes["/p1"] = Reply(strict, headers={"Content-Type": "text/html", **policy})
    site.routes["/p3"] = site.routes["/p4"] = Reply(site.default.body + frame)
    options = {"lane": "browser", "allow_private": third.address, "per_host": 1}
    assert crawl(site.urls(5), {"BATCHSCRAPER_TABS": 1}, **options).outcomes == ["success"] * 5
    assert [hit.body for hit in site.hits("/report") + third.hits("/report")] == [b"-" * 9] * 7
    assert [len(site.hits(path)) for path in ("/probe.js", "/fresh.js", "/private")] == [1, 5, 5]
    assert len(tabs) == 2  # only another site's frame costs a tab


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Cache-Control": "public, max-age=60", "Age": "10"}, 50),
        ({"Cache-Control": "max-age=60, s-maxage=5"}, 5),
        ({"Cache-Control": "max-age=60, private"}, 0),
        ({"Cache-Control": "max-age=60", "Set-Cookie": "a=1"}, 0),
        ({"Cache-Control": "max-age=60", "Vary": "Origin, Cookie"}, 0),
        ({"Expires": "Thu, 01 Jan 2026 00:01:00 GMT"}, 60),
        ({"Last-Modified": "Wed, 31 Dec 2025 23:50:00 GMT"}, 60),
        ({}, 0),
    ],
)
def test_an_asset_is_shared_as_long_as_its_headers_allow(headers, seconds):
    headers = [("Date", "Thu, 01 Jan 2026 00:00:00 GMT"), *headers.items()]
    assert fresh_seconds(Document("", 200, headers)) == seconds


def test_a_tabs_proxy_serves_nobody_without_its_password():
    async def statuses():
        proxy = GuardProxy(None, None)
        port = int((await proxy.open()).rpartition(":")[2])
        found = []
        for password in ("", "wrong", proxy.credentials["password"]):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            basic = b64encode(f"tab:{password}".encode())
            header = b"Proxy-Authorization: Basic %s\r\n" % basic if password else b""
            writer.write(b"GET http://sign-in.invalid/ HTTP/1.1\r\n%s\r\n" % header)
            found.append((await reader.read()).split()[1])
            writer.close()
        proxy.close()
        return found

    assert in_thread(lambda: asyncio.run(statuses())) == [b"407", b"407", b"200"]


def test_a_tabs_proxy_does_not_wait_for_a_dead_address(site):
    port = int(site.origin.rpartition(":")[2])

    class TwoAddresses:
        async def route(self, *_):
            return ["127.0.0.254", site.address], port

    async def peer():
        async with asyncio.timeout(4):
            _, writer = await GuardProxy(TwoAddresses(), None)._connect("http://shop.test/", None)
        writer.close()
        return writer.get_extra_info("peername")[0]

    # With its backlog full, it answers no further connection.
    with (
        socket.create_server(("127.0.0.254", port), backlog=0) as dead,
        socket.create_connection(dead.getsockname()),
    ):
        assert in_thread(lambda: asyncio.run(peer())) == site.address
