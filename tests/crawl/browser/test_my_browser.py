import json
import os
import socket
import subprocess
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.request import ProxyHandler, build_opener

import pytest

from batchscraper.crawl.browser.discovery import find_browser
from tests.support.browsers import fill, needs_browser, shell
from tests.support.runs import wait_for
from tests.support.site import Reply, article, redirect

pytestmark = needs_browser


@pytest.fixture
def chrome(site, tmp_path):
    """The address of a user's Chrome, whose one tab has signed in to the site."""
    site.routes |= {
        "/login": redirect("/home", **{"Set-Cookie": "session=hunter2; HttpOnly"}),
        "/home": article("Home"),
    }
    profile = tmp_path / "profile"
    command = [
        *[find_browser(), "--headless", "--remote-debugging-port=0", f"--user-data-dir={profile}"],
        *["--no-first-run", "--disable-gpu", "--disable-background-networking"],
        "--password-store=basic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        site.url("/login"),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "DevToolsActivePort"
            wait_for(lambda: site.hits("/home") and port_file.exists() and port_file.read_text())
            yield f"http://127.0.0.1:{port_file.read_text().split()[0]}"
        finally:
            process.terminate()


@pytest.fixture
def switched_on(chrome):
    """That Chrome as chrome://inspect offers it: one WebSocket at a fixed path, and else 404."""
    with build_opener(ProxyHandler({})).open(f"{chrome}/json/version") as answer:
        path = json.load(answer)["webSocketDebuggerUrl"].split("/", 3)[3]

    def copy(source, target):
        with suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    class Relay(BaseRequestHandler):
        def handle(self):
            head = self.request.recv(2**16)
            if not head.startswith(b"GET /devtools/browser "):
                self.request.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                return
            with socket.create_connection(("127.0.0.1", int(chrome.rpartition(":")[2]))) as real:
                real.sendall(head.replace(b"devtools/browser", path.encode(), 1))
                threading.Thread(target=copy, args=(real, self.request), daemon=True).start()
                copy(self.request, real)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def tabs_of(chrome):
    with build_opener(ProxyHandler({})).open(f"{chrome}/json") as answer:
        return [target["url"] for target in json.load(answer) if target["type"] == "page"]


def test_pages_are_read_with_the_users_session_and_stay_theirs(
    crawl, chrome, switched_on, site, new_site, monkeypatch
):
    private, open_tabs = new_site(), []
    # As for pages, loopback does not go through a proxy.
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")

    def for_members(reply):
        def answer(hit):
            open_tabs.append(len(tabs_of(chrome)))
            return reply if hit.headers["Cookie"] == "session=hunter2" else Reply("", 401)

        return answer

    renewed = {"Set-Cookie": "session=hunter2"}
    calls_private = f"fetch('{private.url('/a')}').catch(() => {{{fill('Your orders')}}})"
    site.routes |= {
        "/robots.txt": "User-agent: *\nDisallow: /staff",
        "/p0": for_members(Reply(shell("alert(1);" + calls_private), headers=renewed)),
        "/p1": for_members(Reply('{"orders": 3}', headers={"Content-Type": "application/json"})),
        "/p2": for_members(redirect("/staff")),
        "/p3": for_members(redirect(private.url("/b"))),
        "/p4": for_members(Reply("", 401, {"WWW-Authenticate": 'Basic realm="shop"'})),
    }
    out = crawl(site.urls(5), lane="my-browser", cdp_url=chrome, per_host=4)
    assert out.outcomes == [
        *["success", "success", "robots_disallowed", "private_address", "login_wall"]
    ]
    assert {row["lane"] for row in out.rows} == {"my-browser"}
    assert "Your orders" in out.rows[0]["markdown"]
    assert (private.log, site.hits("/staff"), out.contains("hunter2")) == ([], [], [])
    assert (set(open_tabs), tabs_of(chrome)) == ({2}, [site.url("/home")])

    assert crawl(site.urls(1), max_age=600).outcomes == ["login_wall"]
    again = crawl(site.urls(1), lane="my-browser", cdp_url=switched_on, max_age=600).row
    assert (again["status"], again["cached"]) == ("success", False)
