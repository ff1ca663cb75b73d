import gzip
import json
import subprocess
import sys
from hashlib import sha256

import pytest

from batchscraper.extract import loader, reader
from tests.extract.readings import OPENING, article, reading

PRICE = "Größe 2 l, prix réduit 19 €"
RUSSIAN = "Этот чайник вмещает почти два литра и подходит для газовых плит."
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def outcome(result):
    return result.outcome.status, result.outcome.reason


def test_a_reading_carries_its_evidence():
    body = article("").encode()
    result = reading(gzip.compress(body), compression="gzip")
    assert outcome(result) == ("success", None)
    assert result.title == "Enamel kettle"
    assert result.raw_sha256 == sha256(body).hexdigest()
    assert result.markdown_sha256 == sha256(result.markdown.encode()).hexdigest()
    assert result.extractor.startswith("batchscraper/")
    assert result.files == {}


@pytest.mark.parametrize(
    ("text", "meta", "codec", "content_type", "lane"),
    [
        (PRICE, "", "utf-8-sig", "text/html; charset=iso-8859-1", "http"),
        (PRICE, "", "utf-16", "text/html", "http"),
        (PRICE, "", "cp1252", "text/html; charset=iso-8859-1", "http"),
        (PRICE, "", "utf-8", "text/html; charset=nonsense", "http"),
        (RUSSIAN, "<meta charset=koi8-r>", "koi8-r", "text/html", "http"),
        (RUSSIAN, "", "cp1251", "text/html", "http"),
        (RUSSIAN, "<meta charset=koi8-r>", "utf-8", "text/html; charset=koi8-r", "browser"),
    ],
)
def test_bytes_are_decoded_as_browsers_do(text, meta, codec, content_type, lane):
    body = article(f"<p>{text}</p>", meta).encode(codec)
    assert text in reading(body, content_type, lane=lane).markdown


def test_text_has_no_nul_or_lone_surrogate():
    html = article("<p>a\0b &#0; &#xD800; X</p>").encode().replace(b"X", b"\xed\xa0\x80")
    result = reading(html, formats=("text", "html"))
    for text in (result.markdown, *result.files.values()):
        assert b"\0" not in text.encode()


@pytest.mark.parametrize(
    ("content_type", "text"),
    [
        ("text/plain", "Notes on *kettles*\n\n  <b>indented</b>"),
        ("text/markdown", "# Kettles\n\n- one\n- two"),
        ("application/ld+json", json.dumps({"name": "Tern_2", "note": "<b>new</b>"})),
        ("text/html", json.dumps([{"name": "Tern_2", "note": "<b>new</b>"}])),
        ("text/csv", "name,litres\nTern,2"),
        ("application/rss+xml", '<?xml version="1.0"?><rss><title>Kettles</title></rss>'),
        ("application/octet-stream", "Notes on kettles, sent without a type."),
    ],
)
def test_text_is_kept_as_it_is(content_type, text):
    result = reading(text + "\n", content_type)
    assert (outcome(result), result.markdown) == (("success", None), text)


@pytest.mark.parametrize("content_type", ["", "application/pdf", "application/xhtml+xml"])
def test_html_is_known_under_another_type(content_type):
    assert reading(article(""), content_type).markdown.startswith("# Enamel kettle")


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("image/png", PNG),
        ("text/html", PNG),
        ("text/plain", bytes(range(256)) * 4),
        ("", b"PK\x03\x04 and so on"),
        ("image/svg+xml", b"<svg><text>Logo</text></svg>"),
    ],
)
def test_anything_else_is_unsupported(content_type, body):
    result = reading(body, content_type)
    assert outcome(result) == ("failed", "unsupported_content")
    assert (result.markdown, result.raw_sha256) == (None, sha256(body).hexdigest())


def test_a_bad_status_outranks_a_bad_body():
    cut = gzip.compress(article("").encode())[:-20]
    assert outcome(reading(cut, compression="gzip")) == ("failed", "connection_error")
    assert outcome(reading(cut, compression="gzip", status=403)) == ("blocked", "access_denied")
    assert outcome(reading(PNG, "image/png", status=404)) == ("failed", "http_error")


def test_a_failure_keeps_the_whole_text_as_evidence_only():
    result = reading(article(f"<p>{OPENING * 50}</p>"), status=500, formats=("text",))
    assert result.markdown.endswith("All rights reserved")
    assert (result.markdown_sha256, result.data, result.files) == (None, None, {})
    long = reading("word " * 50_000, "text/plain", status=500)
    assert len(long.markdown) == reader.MAX_EVIDENCE_CHARACTERS


def test_a_shell_asks_for_the_browser():
    result = reading('<title>Shop</title><div id="root"></div><script src="/app.js"></script>')
    assert (result.outcome.reason, result.wants_browser) == ("needs_browser", True)


def test_text_past_the_limit_is_partial():
    limit = loader.MAX_TEXT_CHARACTERS
    assert outcome(reading("a" * limit, "text/plain")) == ("success", None)
    result = reading("a" * (limit + 1), "text/plain", formats=("text",))
    assert outcome(result) == ("partial", "truncated")
    assert len(result.markdown) == limit


def test_elements_past_the_limit_are_partial(monkeypatch):
    monkeypatch.setattr(loader, "MAX_TAGS", 100)
    result = reading("".join(f"<p>{OPENING} Part {n}.</p>" for n in range(101)))
    assert outcome(result) == ("partial", "truncated")
    assert result.markdown.endswith("Part 99.")


@pytest.mark.parametrize(
    "inner",
    [
        "<div>" * 5000 + "Deep." + "</div>" * 5000,
        "<table>" + "<tr><th colspan=99999999999 rowspan=65000>Deep.<td>b" * 500 + "</table>",
        "<pre>Deep." * 600 + "</pre>" * 600,
        "<p>Deep.</p>" * 31_000,
    ],
    ids=["nesting", "spans", "code in code", "more blocks than the model takes"],
)
def test_pathological_markup_gives_text_of_a_sane_size(inner):
    result = reading(article(inner), formats=("text", "tables"))
    assert "Deep." in result.markdown
    assert max(map(len, [result.markdown, *result.files.values()])) < 2 * len(article(inner))


def test_workers_need_not_import_the_heavy_libraries():
    code = "import sys, batchscraper.extract.reader; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"scrapy", "pydantic", "pypdfium2", "pdf_inspector", "anydoc", "lightgbm"}
    assert not heavy & set(modules.stdout.split())
