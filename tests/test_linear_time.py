"""Reading, unpacking and robots.txt matching take time in proportion to size.

Each input is a seeded mix of awkward fragments, repeated. Sixteen times as much may cost 64 times
the work, where a quadratic step would cost 256. The work is this thread's CPU time, to which other
processes add little, and only an input that is too slow in every one of several rounds fails.
"""

import gzip
import io
import random
import time
from contextlib import suppress
from functools import partial

import pytest

from batchscraper.lists.formats import read_entries
from batchscraper.lists.limits import ListError
from batchscraper.model.compression import MAX_MEMBERS, unpack, zstd
from batchscraper.model.endings import is_cut_document
from batchscraper.model.outcomes import PageError
from batchscraper.net.http1 import BodyReader, HeadReader
from batchscraper.net.robots import Rules
from tests.extract.readings import reading

GROWTH, ALLOWED, ROUNDS = 16, 64, 6
# Less than this is the noise of the clock and the caches.
LEAST_SECONDS = 0.0005


def cpu_seconds(work):
    began = time.thread_time()
    with suppress(PageError, ListError):
        work()
    return time.thread_time() - began


def is_linear(consume, make, size):
    small, large = partial(consume, make(size)), partial(consume, make(size * GROWTH))
    cpu_seconds(small)  # loads what is loaded once
    return any(
        cpu_seconds(large) <= ALLOWED * max(cpu_seconds(small), LEAST_SECONDS)
        for _ in range(ROUNDS)
    )


def too_slow(consume, fragments, size, start=b"", end=b"", mixes=10):
    """The units whose repetition is not linear: each fragment alone, and seeded mixes of them."""
    chance = random.Random(9309)
    mixed = [b"".join(chance.choices(fragments, k=chance.randint(2, 5))) for _ in range(mixes)]
    return [
        unit
        for unit in [*fragments, *mixed]
        if not is_linear(consume, lambda n, unit=unit: start + unit * (n // len(unit)) + end, size)
    ]


def in_packets(reader, data):
    for start in range(0, len(data), 100):
        reader.feed(data[start : start + 100])


def test_the_check_catches_a_quadratic_step():
    def count_rest(data):
        return [data.count(b"a", start) for start in range(0, len(data), 100)]

    assert too_slow(count_rest, [b"a"], 12_000, mixes=0) == [b"a"]


def test_reading():
    fragments = [b"<div>", b"</div>", b"<p>A kettle boils. ", b"<a href=/a>a", b"<b><i>", b"<li>x"]
    fragments += [b"<table><tr><td>1", b"<td>2", b"<pre>`", b"<!--", b"<", b"&amp", b" ", b"*_["]
    fragments += [b"<h2>Title</h2>", b"<br>", b"$19.99 ", b"<img src=a alt=b>"]
    assert too_slow(reading, fragments, 4000, b"<html><title>Kettles</title><body>") == []


@pytest.mark.parametrize("start", [b"<html>", b"<?xml ", b'{"a":'])
def test_telling_whether_a_document_is_whole(start):
    fragments = [b"<", b"<a", b"<!--", b"<?", b" ", b"[", b"</html ", b"<div>", b'"', b"\n"]
    assert too_slow(is_cut_document, fragments, 10_000, start) == []


def test_reading_a_sitemap():
    fragments = [b"<url><loc>a&b</loc></url>", b"&", b"&a", b"<![CDATA[]]>", b"</urlset>", b"<url "]
    fragments += [b"<urlset ", b"<!---->"]

    def read_all(data):
        return list(read_entries(io.BytesIO(data), "sitemap.xml", None))

    assert too_slow(read_all, fragments, 8000, b"<urlset>", b"</urlset>") == []


def test_reading_a_response():
    fragments = [b"a: b\r\n", b" folded\r\n", b"a", b" ", b"\r", b"\r\nHTTP/1.1 100\r\n", b"a,"]
    start, end = b"HTTP/1.1 100\r\nConnection: ", b"\r\n\r\n"
    assert (
        too_slow(lambda data: in_packets(HeadReader(), data), fragments, 12_000, start, end) == []
    )
    chunks = [b"1\r\na\r\n", b"2;a=b\nab\n", b"000001 \r\n\n\r\n"]
    head, _ = HeadReader().feed(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
    assert too_slow(lambda data: BodyReader(head).feed(data), chunks, 8000) == []


@pytest.mark.parametrize(("coding", "compress"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_unpacking(coding, compress):
    members = [
        compress(body) for body in (b"", b"a", b"kettle " * 40, random.Random(1).randbytes(400))
    ]
    size = MAX_MEMBERS // GROWTH * min(map(len, members))
    padding = bytes(4_000_000)  # what a careless reader copies for each member

    def unpack_padded(data):
        unpack(data + padding[: 20 * len(data)], coding)

    assert too_slow(unpack_padded, members, size) == []


def test_a_body_of_endless_members_or_layers_is_refused():
    for body, coding in [(gzip.compress(b"") * 400_000, "gzip"), (b"a", "gzip," * 5)]:
        with pytest.raises(PageError, match="more than"):
            unpack(body, coding)


def test_robots_txt_by_the_size_of_the_file():
    fragments = [b"Disallow: /a*b*c$\n", b"User-agent: *\n", b"Allow: /", b"*a", b"%2f", b" ", b"#"]
    fragments += [b"\n", b"Crawl-delay: 1\n", b"?", b"a\0"]

    def match(data):
        Rules.parse(data, "bot").allows("https://shop.example/" + "a" * 50)

    assert too_slow(match, fragments, 10_000, b"User-agent: *\nDisallow: /") == []


def test_robots_txt_by_the_size_of_the_url():
    patterns = ["/" + "*a" * 30 + "*b$", "/*aaaaaaab", "/*?*a=*b", "/*%2F*/b"]
    rules = Rules.parse("\nDisallow: ".join(["User-agent: *", *patterns]).encode(), "bot")
    fragments = [b"a", b"/", b"%2f", b"%", b"?a="]
    assert too_slow(lambda url: rules.allows(url.decode()), fragments, 8000, b"http://a/") == []
