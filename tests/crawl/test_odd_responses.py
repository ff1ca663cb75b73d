"""Odd responses: what Chromium does with each, and what the spider and the blocking client do."""

import gzip
import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import trustme
from playwright.sync_api import Error, sync_playwright

from batchscraper.crawl.browser.discovery import find_browser
from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError, outcome_of_status
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.client import Client
from tests.support.browsers import needs_browser, shell
from tests.support.site import Raw, article

LAST = "That is the last word on it."
PAGE = article(extra=f"<p>{LAST}</p>").encode()
HALF = PAGE[:400]
JSON = json.dumps([{"note": "kettle " * 20}] * 9 + [{"note": LAST}]).encode()
XML = b'<?xml version="1.0"?><notes>' + b"<note>A kettle</note>" * 40
GZIP = gzip.compress(PAGE)
OK, FOUND, MOVED = "HTTP/1.1 200 OK", "HTTP/1.1 302 Found", "Location: /whole"


def raw(body, *headers, status=OK, kind="text/html", end="\r\n", **how):
    lines = [status, f"Content-Type: {kind}", *headers, "", ""]
    return Raw(end.join(lines).encode("latin-1") + body, **how)


def sized(body, *headers, **more):
    return raw(body, f"Content-Length: {len(body)}", "Connection: close", *headers, **more)


def packed(coding, body):
    return sized(body, f"Content-Encoding: {coding}")


def chunked(size=b"%x", end=b"\r\n", last=b"0\r\n\r\n", coding="chunked"):
    chunks = (size % len(part) + end + part + end for part in (HALF, PAGE[len(HALF) :]))
    return raw(b"".join(chunks) + last, f"Transfer-Encoding: {coding}", "Connection: close")


def never_finished(body):
    packer = zlib.compressobj(wbits=31)
    return packer.compress(body) + packer.flush(zlib.Z_SYNC_FLUSH)


# Chromium shows the WHOLE text, shows it WRONG (cut or garbled), or reports an ERROR.
WHOLE, WRONG, ERROR = "whole", "wrong", "error"
GOOD, CUT = "success", "connection_error"
CASES = {
    "aws-chunked encoding": (packed("aws-chunked", PAGE), WHOLE, GOOD),
    "binary encoding": (packed("binary", PAGE), WHOLE, GOOD),
    "gzip without its trailer": (packed("gzip", GZIP[:-8]), WHOLE, GOOD),
    "gzip with half its trailer": (packed("gzip", GZIP[:-3]), WHOLE, GOOD),
    "gzip of open tags, no trailer": (packed("gzip", gzip.compress(PAGE[:-14])[:-8]), WHOLE, GOOD),
    "gzip never finished": (packed("gzip", never_finished(PAGE)), WHOLE, GOOD),
    "junk after gzip": (packed("gzip", GZIP + b"<!-- cached -->"), WHOLE, GOOD),
    "deflate without its checksum": (packed("deflate", zlib.compress(PAGE)[:-4]), WHOLE, GOOD),
    "chunk sizes with spaces": (chunked(b"%x   "), WHOLE, GOOD),
    "chunk sizes with zeros": (chunked(b"%08X"), WHOLE, GOOD),
    "chunk extensions": (chunked(b'%x;a="\\b"'), WHOLE, GOOD),
    "chunks with bare line feeds": (chunked(end=b"\n", last=b"0\n\n"), WHOLE, GOOD),
    "trailers": (chunked(last=b"0\r\nServer-Timing: a\r\n\r\n"), WHOLE, GOOD),
    "chunked twice": (chunked(coding="chunked, Chunked"), WHOLE, GOOD),
    "identity transfer": (sized(PAGE, "Transfer-Encoding: identity"), WHOLE, GOOD),
    "empty length": (raw(PAGE, "Content-Length:"), WHOLE, GOOD),
    "negative length": (raw(PAGE, "Content-Length: -1"), WHOLE, GOOD),
    "the same length twice": (sized(PAGE, f"Content-Length: {len(PAGE)}"), WHOLE, GOOD),
    "blank line first": (sized(PAGE, status=f"\r\n{OK}"), WHOLE, GOOD),
    "byte-order mark first": (sized(PAGE, status=f"\xef\xbb\xbf{OK}"), WHOLE, GOOD),
    "sloppy status line": (sized(PAGE, status="http/1.1  200"), WHOLE, GOOD),
    "early hints": (sized(PAGE, status=f"HTTP/1.1 103 Hints\r\nA: b\r\n\r\n{OK}"), WHOLE, GOOD),
    "bare line feeds": (sized(PAGE, end="\n"), WHOLE, GOOD),
    "broken header lines": (sized(PAGE, "no colon", "A b: 1", "C : 2", " folded"), WHOLE, GOOD),
    "200 kB of headers": (sized(PAGE, "X-Long: " + "a" * 200_000), WHOLE, GOOD),
    "no length": (raw(PAGE, status="HTTP/1.0 200 OK"), WHOLE, GOOD),
    "no length, no optional end tags": (raw(PAGE[:-14]), WHOLE, GOOD),
    "a range of items": (sized(PAGE, "Content-Range: items 0-9/50"), WHOLE, GOOD),
    "cut redirect": (raw(b"Mov", "Content-Length: 9", MOVED, status=FOUND), WHOLE, GOOD),
    # We read more than Chromium.
    "ASCII labelled UTF-16": (sized(PAGE, kind="text/html; charset=utf-16"), WRONG, GOOD),
    "gzip beside an unknown name": (packed("gzip, aws-chunked", GZIP), WRONG, GOOD),
    "no line after the last chunk": (chunked(last=b"0\r\n"), ERROR, GOOD),
    # Chromium shows what came. As a row, that would pass for the page.
    "closed halfway": (raw(HALF), WRONG, CUT),
    "half the JSON": (sized(JSON[:700], kind="application/json"), WRONG, CUT),
    "half the XML": (raw(XML, kind="application/xml"), WRONG, CUT),
    "200 with a part": (sized(HALF, f"Content-Range: bytes 0-399/{len(PAGE)}"), WRONG, CUT),
    "half the gzip": (packed("gzip", never_finished(HALF)), WRONG, CUT),
    "gzip with a wrong checksum": (packed("gzip", GZIP[:-8] + bytes(8)), WHOLE, CUT),
    # Neither takes these.
    "reset": (raw(HALF, reset=True), ERROR, CUT),
    "reset in plain text": (raw(b"a kettle\n" * 50, kind="text/plain", reset=True), ERROR, CUT),
    "shorter than its length": (raw(HALF, "Content-Length: 9999"), ERROR, CUT),
    "two lengths": (sized(PAGE, "Content-Length: 9"), ERROR, CUT),
    "no last chunk": (chunked(last=b""), ERROR, CUT),
    "chunk size in words": (chunked(b"size %x"), ERROR, CUT),
    "plain text called gzip": (packed("gzip", PAGE), ERROR, CUT),
    "endless headers": (Raw(OK.encode() + b"\r\nA: b" * 60_000, hang=True), ERROR, "too_large"),
}  # fmt: skip
PATHS = {name: f"/{number}" for number, name in enumerate(CASES)}
OURS = {name: ours for name, (_, _, ours) in CASES.items()}


@pytest.fixture(params=["http", "https"])
def sites(request, new_site, tmp_path, monkeypatch):
    """One for each case, so that no failure counts against another."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    certificate = authority.issue_cert("127.0.0.1") if request.param == "https" else None
    return {
        name: new_site({"/p": reply, "/whole": PAGE.decode()}, "127.0.0.1", certificate=certificate)
        for name, (reply, _, _) in CASES.items()
    }


def test_the_spider(crawl, sites):
    rows = crawl([site.url("/p") for site in sites.values()], retries=0, per_host=8).rows
    assert dict(zip(CASES, (row["reason"] or row["status"] for row in rows), strict=True)) == OURS
    assert all(LAST in row["markdown"] for row in rows if row["status"] == GOOD)


def test_the_blocking_client(sites):
    def outcome(site):
        try:
            response = client.get(site.url("/p"))
        except PageError as error:
            return error.outcome.reason
        refusal = outcome_of_status(response.status, response.headers)
        return refusal.reason if refusal else LAST.encode() in response.body and GOOD

    client = Client(Options(), AddressGuard(granted=["127.0.0.1"]))
    del sites["half the JSON"]  # its length is right, so it is for whoever parses it to refuse
    assert {name: outcome(site) for name, site in sites.items()} == {n: OURS[n] for n in sites}


@needs_browser
def test_the_browser_lane(crawl, site):
    site.routes |= {
        "/utf-16": CASES["ASCII labelled UTF-16"][0],
        "/leaves": shell("location = '/reset'"),
        "/reset": raw(PAGE[:-60], reset=True),
        "/q?a[]=|": article(),
    }
    out = crawl(
        [site.url(p) for p in ("/utf-16", "/leaves", "/q?a[]=|")], lane="browser", retries=0
    )
    assert out.outcomes == [GOOD, CUT, GOOD]
    assert LAST in out.rows[0]["markdown"]
    assert out.rows[2]["final_url"] == site.url("/q?a[]=|")


@needs_browser
def test_chromium(new_site):
    def shown(context, url):
        page = context.pages[0] if context.pages else context.new_page()
        with page.expect_request(url) as sent, suppress(Error):
            page.goto(url, wait_until="commit")
        while not sent.value.failure and sent.value.timing["responseEnd"] < 0:
            page.wait_for_timeout(10)
        if sent.value.failure:
            page.close()  # its error page would interrupt the next navigation
            return ERROR
        page.wait_for_load_state()
        return WHOLE if LAST in page.content() else WRONG

    def browse():
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=find_browser(), args=[only_loopback]
            )
            context = browser.new_context()
            return {name: shown(context, site.url(path)) for name, path in PATHS.items()}

    site = new_site({PATHS[name]: reply for name, (reply, _, _) in CASES.items()})
    site.routes["/whole"] = PAGE.decode()
    with ThreadPoolExecutor() as thread:  # this one has the reactor's event loop
        found = thread.submit(browse).result(120)
    assert found == {name: chromium for name, (_, chromium, _) in CASES.items()}
