import gzip

import pytest

from batchscraper.lists.source import open_list
from batchscraper.model.entry import SITEMAP_ERROR, Entry
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from tests.net.loopback import paths, redirect, serving
from tests.support.site import Raw, Reply

A, B = "https://shop.example/a", "https://shop.example/b"


def sitemap(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>"


def index(*urls):
    parts = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
    return f"<sitemapindex>{parts}</sitemapindex>"


def opened(address, **options):
    return open_list(Options(urls_from=address, **{"delay": 0, "retries": 0} | options))


def test_a_remote_list_grants_nothing_and_keeps_no_password():
    with (
        serving({"/kettles.csv": "url,n\nhttp://127.0.0.1/a,1\n"}) as site,
        opened(f"http://ann:secret@{site.address}/kettles.csv") as urls,
    ):
        assert list(urls) == [Entry(2, "http://127.0.0.1/a", input={"n": "1"})]
    assert urls.granted == frozenset()
    assert urls.name == "127.0.0.1-kettles"
    assert urls.source == f"http://ann:***@{site.address}/kettles.csv"


def test_a_token_in_the_address_is_neither_kept_nor_shown():
    with serving({f"/list?token=secret{n}": A for n in "12"}) as site:
        address = f"{site.origin}/list?token=secret"
        with opened(f"{address}1") as first, opened(f"{address}2") as second:
            assert first.source != second.source
        with pytest.raises(InputError, match="404") as refusal:
            opened(f"{address}3")
    assert "secret" not in f"{first.source} {refusal.value}"


@pytest.mark.parametrize("start", ["/index.xml", "/robots.txt"])
def test_an_index_is_read_in_order_and_each_sitemap_once(start):
    pages = {
        "/robots.txt": "User-agent: *\nSitemap: /index.xml\n",
        "/index.xml": index("/1.xml.gz", "/empty.xml", "/inner.xml"),
        "/1.xml.gz": gzip.compress(sitemap(A, B).encode()),
        "/empty.xml": sitemap(),
        "/inner.xml": index("/index.xml", "/1.xml.gz", "/2.txt"),
        "/2.txt": A,
    }
    with serving(pages) as site, opened(site.origin + start) as urls:
        assert list(urls) == [Entry(1, A), Entry(2, B), Entry(3, A)]
    assert len(paths(site)) == len(set(paths(site)))


def test_headers_do_not_reach_a_sitemap_on_another_origin():
    with serving({"/": sitemap(B)}) as other, serving({"/a": sitemap(A)}) as site:
        site.pages["/"] = index("/a", other.origin)
        opened(site.origin, header=["Cookie: a=1"]).close()
    assert [request.headers["Cookie"] for request in site.log + other.log] == ["a=1", "a=1", None]


def test_it_cannot_lead_to_another_private_address():
    with serving({"/": A}, "127.0.0.2") as private:
        pages = {"/moved": redirect(private.origin), "/index": index(private.origin)}
        with serving(pages) as site, opened(f"{site.origin}/index") as urls:
            assert ["is private" in entry.input[SITEMAP_ERROR] for entry in urls] == [True]
            with pytest.raises(InputError, match="is private"):
                opened(f"{site.origin}/moved")
    assert not private.log


def test_indexes_nest_only_so_deep():
    pages = {"/" + "a" * n: index("/" + "a" * (n + 1)) for n in range(9)}
    with serving(pages) as site, opened(site.origin) as urls:
        (entry,) = urls
    assert "nested more than 3" in entry.input[SITEMAP_ERROR]


def test_a_sitemap_that_cannot_be_read_is_a_row_and_the_rest_runs(crawl, site):
    first, second, last = site.urls(3)
    site.routes |= {
        "/index": index("/gone", "/cut", "ftp://shop.example/", "/good"),
        "/gone": Reply("", 404),
        "/cut": sitemap(first, second)[:-20],
        "/good": sitemap(last),
    }
    out = crawl(None, urls_from=site.url("/index"), allow_private=site.address, retries=0)
    assert [(row["url"], row["reason"]) for row in out.rows] == [
        (site.url("/gone"), "sitemap_unreadable"),
        (first, None),
        (site.url("/cut"), "sitemap_unreadable"),
        ("ftp://shop.example/", "sitemap_unreadable"),
        (last, None),
    ]
    assert "404 Not Found" in out.rows[0]["detail"]
    assert len(site.hits("/cut")) == 1


def test_a_list_that_ends_in_a_reset_is_refused(site):
    site.routes["/list"] = Raw(b"HTTP/1.1 200 OK\r\n\r\n" + f"{A}\n".encode() * 45, reset=True)
    with pytest.raises(InputError, match="cut short"):
        opened(site.url("/list"))


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({}, "404 Not Found"),
        ({"/": (200, {"Content-Range": "bytes 0-21/90"}, A)}, "only a part"),
        ({"/": "<html><body>Sign in"}, "a web page"),
        ({"/": redirect("/")}, "redirects"),
        ({"/": (200, {"Content-Length": 999}, A)}, "cut short"),
        ({"/": index(*(f"/{n}" for n in range(2001)))}, "more than 2,000 sitemaps"),
    ],
)
def test_refusals_name_their_cause(pages, cause):
    with serving(pages) as site, pytest.raises(InputError, match=cause):
        opened(site.origin)


def test_a_delivery_failure_is_retried():
    answers = [A, (503, {"Retry-After": 0}, "")]
    with serving({"/": lambda _: answers.pop()}) as site, opened(site.origin, retries=1) as urls:
        assert list(urls) == [Entry(1, A)]


def test_only_an_address_without_a_scheme_falls_back_to_http():
    with serving({"/": A}) as site:
        with opened(site.address, timeout=5) as urls:
            assert list(urls) == [Entry(1, A)]
        with pytest.raises(InputError):
            opened(f"https://{site.address}", timeout=5)
    assert paths(site) == ["/"]
