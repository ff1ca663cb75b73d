"""Secrets that are written in URLs, or that a server sends back, reach no export."""

import gzip
import html
import json
from base64 import b64encode
from urllib.parse import quote

import pytest

from batchscraper.model.echoes import Scrubber, secrets_in_header
from batchscraper.operations.folders import export_file
from tests.support.runs import Folder, write_list
from tests.support.site import DROP, Reply, article, redirect

TOKEN = "tok9fa3c1d7e2"
KEY = "k3y/with+odd&signs="


def warc_of(folder):
    return gzip.decompress(export_file(folder.path, "warc")[0].read_bytes()).decode()


def test_a_token_in_a_url_is_sent_and_shown_nowhere(batchscraper, site, tmp_path):
    site.routes |= {
        "/gone": Reply(article("Gone"), 404),
        "/drop": DROP,
        "/moved": redirect("/page"),
        "/echo": lambda hit: article("Echo", f"<p>{hit.headers['Authorization']} {TOKEN}</p>"),
    }
    paths = ["/page", "/gone", "/drop", "/moved", "/echo"]
    urls = [site.url(path).replace("//", f"//{TOKEN}@") for path in paths]
    write_list(tmp_path / "list.txt", [*urls, site.url("/named").replace("//", "//ann:pw@")])
    flags = ["--delay", "0", "--retries", "0", "-O", "feed.csv", "-s", "LOG_LEVEL=DEBUG"]
    said = batchscraper("run", "list.txt", *flags).stdout + batchscraper("check", "list.txt").stdout
    out, login = Folder(tmp_path / "output/list"), b64encode(f"{TOKEN}:".encode()).decode()
    assert site.hits("/page")[0].headers["Authorization"] == f"Basic {login}"
    assert out.rows[0]["url"] == out.rows[0]["normalized_url"] == urls[0].replace(TOKEN, "***")
    assert out.rows[-1]["normalized_url"] == site.url("/named").replace("//", "//ann@")
    assert all((out.path / row["markdown_file"]).exists() for row in out.rows if row["markdown"])
    assert (out.contains(TOKEN), out.contains(login)) == (["ledger.sqlite"], [])
    names = " ".join(path.name for path in out.path.rglob("*"))
    for text in (said, names, warc_of(out), (tmp_path / "feed.csv").read_text()):
        assert TOKEN not in text


def test_a_header_that_a_server_echoes_is_masked_before_it_is_stored(crawl, site):
    packed = gzip.compress(article("Denied", f"<p>Bad key {html.escape(KEY)}</p>").encode())
    site.routes |= {
        "/denied": Reply(packed, 403, {"Content-Encoding": "gzip", "X-Seen": KEY}),
        "/json": lambda hit: Reply(
            json.dumps(dict(hit.headers)), headers={"Content-Type": "application/json"}
        ),
        "/away": redirect(f"/end?key={quote(KEY, safe='')}"),
        "/page": article(extra="<p>Sent from eu-west-1 to Deutschland.</p>"),
    }
    headers = [f"Authorization: Bearer {KEY}", "X-Region: eu-west-1"]
    headers.append("Cookie: country=Deutschland; sid=c00kie-of-mine")
    out = crawl([site.url(path) for path in ("/denied", "/json", "/away", "/page")], header=headers)
    warc = warc_of(out)
    for part in ("k3y", "c00kie"):
        assert (out.contains(part), part in warc) == ([], False)
    assert "Bad key ***" in warc
    assert out.rows[2]["final_url"] == site.url("/end?key=***")
    assert "eu-west-1 to Deutschland" in out.rows[3]["markdown"]


def test_a_cut_stream_with_an_echo_is_not_kept(crawl, site):
    cut = gzip.compress(article(KEY).encode(), compresslevel=0)[:-100]
    site.routes["/p0"] = Reply(cut, headers={"Content-Encoding": "gzip"})
    out = crawl(site.urls(1), header=[f"X-Api-Key: {KEY}"], retries=0)
    assert (out.outcomes, out.contains(KEY)) == (["connection_error"], [])


@pytest.mark.parametrize(
    ("name", "value", "page", "masked"),
    [
        ("X-Client", "9f8e7d6c5b4a39281706", "id 9f8e7d6c5b4a39281706.", "id ***."),
        ("Authorization", "Basic YW5uOnMzY3JldCE=", "ann, s3cret!", "ann, ***"),
        ("X-Api-Key", "a/b/c-123", r'{"k": "a\/b\/c-123"}', '{"k": "***"}'),
        ("X-Api-Key", "a/b/c-123", "%PDF (a/b/c-123)", "%PDF (*********)"),
        ("X-Api-Key", "password", '<input type="password">', None),
        ("Referer", "https://shop.example/2024/", "https://shop.example/2024/sale", None),
    ],
)
def test_keys_are_masked_and_ordinary_values_stay(name, value, page, masked):
    assert Scrubber(secrets_in_header(name, value)).body(page.encode()).decode() == (masked or page)
