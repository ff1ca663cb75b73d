"""A document that is cut anywhere is noticed, and a whole one never is."""

import json

import pytest

from batchscraper.model.endings import has_proper_end, is_cut_data, is_cut_document
from tests.support.site import article

RECORD = {"name": 'Größe "2 l" \\ 😀', "price": -1.5e-3, "sale": True, "old": None, "tags": [{}]}
XML = '<?xml version="1.0"?><!-- <a> --><!DOCTYPE shop><shop a="1"><item>One</item></shop>'


@pytest.mark.parametrize(
    ("document", "start"),
    [
        (json.dumps([RECORD, RECORD], indent=1), 5),
        (json.dumps(RECORD, ensure_ascii=False), 2),
        (XML, XML.index("<item")),
    ],
)
def test_data_is_cut_wherever_it_stops(document, start):
    body = document.encode()
    assert [body[:end] for end in range(start, len(body)) if not is_cut_data(body[:end])] == []
    assert not any(has_proper_end(body[:end]) for end in range(len(body)))
    assert has_proper_end(body) and not is_cut_data(body)


def test_json_lines_are_cut_in_their_last_line():
    lines = (json.dumps(RECORD) + "\n").encode() * 3
    assert is_cut_data(lines[:-9]) and not is_cut_data(lines)


def test_html_is_cut_wherever_its_content_stops():
    body = article().encode()
    ends = range(body.index(b"<article"), body.index(b"</main>"))
    assert all(is_cut_document(body[:end]) for end in ends)


@pytest.mark.parametrize(
    "body",
    [
        b"<!doctype html><title>Notes</title><p>End tags are optional<ul><li>a<li>b</ul>",
        b"<html><body><div>Never closed</body></html><!-- served in 1 ms",
        b"[1] A footnote, and 1 < 2",
        b"[2024-01-31 12:00] started",
        b'{"a": NaN}',
        b'{"a": 1} // a comment',
        b'{"a": 1,}',
        b'<?xml version="1.0"?><empty/>',
        b"",
    ],
)
def test_a_sloppy_document_is_not_cut(body):
    assert not is_cut_document(body)
