"""TLS, names, the address guard, headers and proxies."""

import base64
import socket
import threading

import pytest
import trustme

from batchscraper.model.errors import InputError
from batchscraper.net import resolver
from tests.support.site import Reply, article, redirect


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority


@pytest.fixture
def names(monkeypatch):
    """The only names that resolve, so that no lookup leaves the machine."""
    known, real = {"localhost": "127.0.0.1"}, socket.getaddrinfo

    def getaddrinfo(host, *args, **options):
        if host not in known and not host[-1].isdigit():
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        addresses = known.get(host, host).split()
        return [found for address in addresses for found in real(address, *args, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return known


def test_certificates_are_verified_and_tls_failures_are_not_retried(crawl, new_site, authority):
    good = new_site(certificate=authority.issue_cert("127.0.0.1"))
    wrong_host = new_site(certificate=authority.issue_cert("other.test"))
    untrusted = new_site(certificate=trustme.CA().issue_cert("127.0.0.3"))
    plain = new_site()
    urls = [site.url("/p") for site in (good, wrong_host, untrusted)]
    out = crawl([*urls, plain.url("/p").replace("http:", "https:")])
    assert out.outcomes == ["success"] + ["tls_error"] * 3
    assert [row["attempts"] for row in out.rows] == [1] * 4
    assert wrong_host.log == untrusted.log == plain.log == []


def test_a_line_without_a_scheme_tries_https_then_http(crawl, new_site, authority):
    secure, plain = new_site(certificate=authority.issue_cert("127.0.0.1")), new_site()
    bare = [site.url("/p").partition("://")[2] for site in (secure, plain)]
    shared = plain.url("/shared").partition("://")[2]
    out = crawl([*bare, shared, f"https://{shared}"])
    assert [row["final_url"] for row in out.rows[:2]] == [secure.url("/p"), plain.url("/p")]
    assert out.outcomes == ["success", "success", "tls_error", "tls_error"]


def test_unreachable_hosts_get_their_real_cause(crawl, new_site, names):
    closed = new_site()
    closed.close()
    out = crawl(["http://nowhere.test/", closed.url("/p")])
    assert out.outcomes == ["dns_error", "connection_error"]
    assert [(row["queue"], row["attempts"]) for row in out.rows] == [("delivery", 3)] * 2


def test_international_names_and_ipv6(crawl, new_site, names):
    site = new_site()
    names["xn--strae-oqa.test"] = site.address
    urls = [f"http://Straße.test:{site.port}/p"]
    try:
        urls.append(new_site(address="::1").url("/p"))
    except OSError:
        urls.append(site.url("/p"))  # the machine has no IPv6
    assert crawl(urls, allow_private="127.0.0.1/32").outcomes == ["success"] * 2
    assert f"xn--strae-oqa.test:{site.port}" in [hit.headers["Host"] for hit in site.log]


def test_a_name_is_reached_at_whichever_allowed_address_answers(crawl, new_site, names):
    refused = new_site()
    allowed = new_site(port=refused.port)
    names["shop.test"] = f"{refused.address} 127.0.0.3 {allowed.address}"
    out = crawl([f"http://shop.test:{allowed.port}/p"], allow_private="127.0.0.2/31")
    assert (out.outcomes, allowed.paths, refused.log) == (["success"], ["/p"], [])


def test_names_that_hang_hold_up_no_other_and_lookups_expire(crawl, site, names, monkeypatch):
    quick, over, lookups = socket.getaddrinfo, threading.Event(), []

    def getaddrinfo(host, *args, **options):
        lookups.append(host)
        if host.startswith("slow"):
            over.wait(60)
        return quick(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(resolver, "_SECONDS_KEPT", 0)
    names["well.test"] = site.address
    site.routes["/robots.txt"] = Reply("", 404, {"Connection": "close"})
    site.routes["/p"] = lambda hit: over.set() or article()
    urls = [f"http://slow{n}.test/" for n in range(40)] + [f"http://well.test:{site.port}/p"]
    out = crawl(urls, retries=0, allow_private=site.address)
    assert out.outcomes == ["dns_error"] * 40 + ["success"]
    assert lookups.count("well.test") >= 2


def test_only_the_private_addresses_that_the_list_names_are_reached(crawl, new_site, names, capsys):
    named, other = new_site(), new_site()
    names["intranet.test"] = other.address
    named.routes["/go"] = redirect(other.url("/p"))
    named.routes["/mapped"] = redirect(f"http://[::ffff:{other.address}]:{other.port}/p")
    named.routes["/decimal"] = redirect(f"http://2130706434:{other.port}/p")
    urls = [named.url(path) for path in ("/p", "/go", "/decimal")]
    urls.append(f"http://intranet.test:{other.port}/p")
    out = crawl([*urls, named.url("/mapped")])
    assert out.outcomes == ["success"] + ["private_address"] * 4
    assert other.log == []
    assert "--reason private_address --allow-private 127.0.0.2" in capsys.readouterr().err
    assert crawl(urls, allow_private="127.0.0.2/32").outcomes == ["success"] * 4


def test_a_remote_list_grants_nothing(crawl, site):
    site.routes["/list.txt"] = Reply(site.url("/p"), headers={"Content-Type": "text/plain"})
    assert crawl(None, urls_from=site.url("/list.txt")).outcomes == ["private_address"]
    assert site.paths == ["/list.txt"]


def test_headers_stay_with_their_host_and_origin_and_are_not_stored(crawl, new_site):
    home, away = new_site(), new_site()
    other_port = new_site(address=home.address)
    home.routes.update({
        "/out": redirect(away.url("/landed")),
        "/port": redirect(other_port.url("/landed")),
        "/in": redirect("/landed", **{"Set-Cookie": "visit=s3cret"}),
    })  # fmt: skip
    header = "127.0.0.1=Authorization: Bearer s3cret\nX-Key: s3cret\n127.0.0.1=Cookie: a=s3cret"
    urls = [home.url(path) for path in ("/out", "/port", "/in")] + [away.url("/listed")]
    out = crawl(urls, header=header, user_agent="pricebot/2")
    assert out.outcomes == ["success"] * 4

    def sent(site, path):
        return [site.hits(path)[0].headers[name] for name in ("Authorization", "X-Key", "Cookie")]

    assert sent(home, "/landed") == ["Bearer s3cret", "s3cret", "a=s3cret; visit=s3cret"]
    assert sent(away, "/listed") == [None, "s3cret", None]
    assert sent(away, "/landed") == sent(other_port, "/landed") == [None, None, None]
    assert {hit.headers["User-Agent"] for hit in home.log} == {"pricebot/2"}
    assert out.contains("s3cret") == []


def test_credentials_must_name_their_host_when_the_list_has_several(crawl, tmp_path):
    with pytest.raises(InputError, match="must name the one"):
        crawl(["http://127.0.0.1:1/", "http://127.0.0.2:1/"], header="Cookie: a=1")
    assert not (tmp_path / "out").exists()


def test_a_password_in_a_url_is_sent_to_its_origin_and_reaches_no_export(crawl, new_site, tmp_path):
    site, away = new_site(), new_site()
    site.routes["/out"] = redirect(away.url("/p"))
    urls = [site.url(path).replace("//", "//ann:s3cret@") for path in ("/p", "/out")]
    feed = tmp_path / "feed.jsonl"
    settings = {"FEEDS": {str(feed): {"format": "jsonlines"}}}
    out = crawl([*urls, "ftp://ann:s3cret@127.0.0.1/"], settings, allow_private=away.address)
    assert out.outcomes == ["success", "success", "invalid_url"]
    basic = "Basic " + base64.b64encode(b"ann:s3cret").decode()
    assert site.hits("/p")[0].headers["Authorization"] == basic
    assert away.hits("/p")[0].headers["Authorization"] is None
    assert out.rows[0]["url"] == site.url("/p").replace("//", "//ann:***@")
    assert out.contains("s3cret") == ["ledger.sqlite"]
    assert "s3cret" not in feed.read_text()


def test_a_proxy_carries_all_but_loopback_and_hides_no_private_target(crawl, new_site, names):
    direct, proxy = new_site(), new_site()
    proxy.routes["http://shop.test/robots.txt"] = Reply("", 404)
    proxy.routes["secure.test:443"] = Reply("", 502)
    names["intranet.test"] = "127.0.0.9"
    urls = ["http://shop.test/p", direct.url("/p"), "http://intranet.test/", "https://secure.test/"]
    out = crawl(urls, proxy=proxy.origin.replace("//", "//ann:s3cret@"), retries=0)
    assert out.outcomes == ["success", "success", "private_address", "connection_error"]
    expected = {"http://shop.test/robots.txt", "http://shop.test/p", "secure.test:443"}
    assert set(proxy.paths) == expected
    assert all(hit.headers["Proxy-Authorization"].startswith("Basic ") for hit in proxy.log)
    assert direct.hits("/p")[0].headers["Proxy-Authorization"] is None
    assert out.contains("s3cret") == []


def test_the_environment_names_the_proxy(crawl, site, names, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", site.origin)
    monkeypatch.setenv("NO_PROXY", ".inside.test")
    out = crawl(["http://shop.test/p", "http://wiki.inside.test/p"], retries=0)
    assert out.outcomes == ["success", "dns_error"]


def test_a_proxy_that_refuses_its_credentials_ends_the_run(crawl, site, names):
    site.default = Reply("", 407)
    out = crawl(["http://shop.test/p", "https://secure.test/p"], proxy=site.origin)
    assert (out.exit_code, out.outcomes) == (1, ["pending"] * 2)
