"""Whose certificates are trusted, by the spider, the browser and the blocking client alike."""

from datetime import UTC, datetime

import certifi
import pytest
import trustme

from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError
from batchscraper.net import issuers
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.client import Client
from batchscraper.operations.cluster.node import Node, NodeError
from tests.support.browsers import fill, needs_browser, shell
from tests.support.certificates import der, legacy_server, without_chain
from tests.support.site import Reply, article, redirect

HOST = "127.0.0.1"


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = trustme.CA()
    root.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return root


def by_client(urls, **options):
    def detail(url):
        try:
            client.get(url)
        except PageError as error:
            assert error.outcome.reason == "tls_error"
            return error.outcome.detail
        return None

    client = Client(Options(**options), AddressGuard(granted=[HOST]))
    return list(map(detail, urls))


@pytest.fixture(params=["spider", "client"])
def details(request, crawl):
    """Fetches the URLs, and gives the detail of each TLS failure, or None."""

    def by_spider(urls, **options):
        out = crawl(urls, **options)
        assert set(out.outcomes) <= {"success", "tls_error"}
        return [row["detail"] for row in out.rows]

    return by_spider if request.param == "spider" else by_client


def test_a_missing_intermediate_is_fetched_once(crawl, details, site, new_site, root):
    first, second = root.create_child_ca(), root.create_child_ca()
    site.routes |= {
        "/first.der": Reply(der(first.cert_pem)),
        "/moved": redirect("/second.pem"),
        "/second.pem": Reply(second.cert_pem.bytes()),
    }
    named = [(first, "/first.der")] * 3 + [(second, "/moved")]
    leaves = [without_chain(issuer, HOST, site.url(path)) for issuer, path in named]
    urls = [new_site(address=HOST, certificate=leaf).url("/p") for leaf in leaves]
    assert details(urls, header=["X-Key: 1"]) == [None] * 4
    assert sorted(site.paths) == ["/first.der", "/moved", "/second.pem"]
    assert not any(hit.headers["X-Key"] for hit in site.log)


def test_a_fetched_issuer_is_guarded_bounded_and_never_a_root(crawl, details, site, new_site, root):
    private, issuer, stranger = new_site(), root.create_child_ca(), trustme.CA()
    private.default = Reply(der(issuer.cert_pem))
    site.routes |= {
        "/stranger": Reply(der(stranger.cert_pem)),
        "/moved": redirect(private.url("/")),
        "/long": Reply(b"\n" * 70_000 + issuer.cert_pem.bytes()),
    }
    leaves = [without_chain(stranger, HOST, site.url("/stranger"))]
    places = [private.url("/"), site.url("/moved"), site.url("/long"), site.url("/a-page")]
    leaves += [without_chain(issuer, HOST, place) for place in places]
    found = details([new_site(address=HOST, certificate=leaf).url("/p") for leaf in leaves])
    assert ["issuer is unknown" in detail for detail in found] == [True] * 5
    assert not private.log


def test_the_detail_names_the_check_that_failed(crawl, details, new_site, root):
    past, future = datetime(2020, 1, 1, tzinfo=UTC), datetime(2090, 1, 1, tzinfo=UTC)
    cases = {
        "has expired": root.issue_cert(HOST, not_after=past),
        "not valid yet": root.issue_cert(HOST, not_before=future),
        f"is not for {HOST}": root.issue_cert("other.test"),
        "issuer is unknown": trustme.CA().issue_cert(HOST),
        "handshake failed": None,
    }
    sites = [new_site(address=HOST, certificate=each) for each in cases.values()]
    found = details([f"https://{HOST}:{site.port}/p" for site in sites])
    assert [what for what, detail in zip(cases, found, strict=True) if what not in detail] == []


def test_a_server_without_secure_renegotiation_is_reached(crawl, details, root):
    with legacy_server(root, f"HTTP/1.0 200 OK\r\n\r\n{article()}".encode()) as origin:
        assert details([f"{origin}/p"]) == [None]


def test_ssl_cert_file_adds_to_the_public_roots(
    crawl, details, new_site, root, tmp_path, monkeypatch
):
    public = trustme.CA()
    public.cert_pem.write_to_path(tmp_path / "public.pem")
    monkeypatch.setattr(certifi, "where", lambda: str(tmp_path / "public.pem"))
    sites = [new_site(address=HOST, certificate=each.issue_cert(HOST)) for each in (root, public)]
    assert details([site.url("/p") for site in sites]) == [None, None]


def test_a_scrapyd_node_is_trusted_alike(new_site, root):
    routes = {"/listprojects.json": Reply('{"status": "ok", "projects": ["shop"]}')}
    known, unknown = (
        new_site(routes, HOST, certificate=ca.issue_cert(HOST)) for ca in (root, trustme.CA())
    )
    assert Node(known.origin).has("shop")
    with pytest.raises(NodeError):
        Node(unknown.origin).has("shop")
    assert not unknown.log


def test_an_unreadable_ssl_cert_file_is_named(new_site, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "typo.pem"))
    (detail,) = by_client([new_site(certificate=trustme.CA().issue_cert(HOST)).url("/p")])
    assert "typo.pem is not a readable PEM file" in detail


def test_the_systems_own_verifier_is_asked(crawl, details, new_site, root, monkeypatch):
    """As on macOS and Windows, with a store that only the system's verifier can see."""
    company, usual = trustme.CA(), issuers.truststore.SSLContext

    def system_context(protocol):
        context = usual(protocol)
        context.load_verify_locations(cadata=company.cert_pem.bytes().decode())
        return context

    monkeypatch.setattr(issuers, "HAS_SYSTEM_VERIFIER", True)
    monkeypatch.setattr(issuers.truststore, "SSLContext", system_context)
    leaves = [company.issue_cert(HOST), company.issue_cert("a.test"), trustme.CA().issue_cert(HOST)]
    found = details([new_site(address=HOST, certificate=leaf).url("/p") for leaf in leaves])
    assert [detail is None for detail in found] == [True, False, False]


@needs_browser
def test_the_browser_fetches_a_missing_intermediate_through_the_guard(crawl, site, new_site, root):
    def secure(place):
        issuer = root.create_child_ca()
        place.routes[path := f"/{len(place.routes)}.der"] = Reply(der(issuer.cert_pem))
        found = new_site(address=HOST, certificate=without_chain(issuer, HOST, place.url(path)))
        found.default = Reply("ok", headers={"Access-Control-Allow-Origin": "*"})
        return found

    private = new_site()
    page, api, guarded = secure(site), secure(site), secure(private)
    calls = ", ".join(f"fetch('{each.url('/api')}')" for each in (page, api, guarded))
    ending = fill(extra="all.map(each => each.status).join(' ')")
    page.routes["/p"] = shell(f"Promise.allSettled([{calls}]).then(all => {{ {ending} }})")
    assert "End: fulfilled fulfilled rejected" in crawl([page.url("/p")]).row["markdown"]
    assert not private.log
