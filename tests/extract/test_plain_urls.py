from itertools import product
from urllib.parse import urljoin

from turbohtml import Element
from w3lib.url import safe_url_string

from batchscraper.extract.plain_urls import join_plain

BASES = ["https://a.example/x/y?z", "http://a.example", "http://127.0.0.2:8000/x"]
ODD_BASES = ["https://me:pw@A.example:443/", "https://bücher.example/", "http://a.example?b/c"]
PARTS = ["", "/", "/a-1", "/..", "/.", "/%2e", "/é", " ", "\\", ";", "?", "?b=%20,c", "#", "#d"]


def test_a_plain_link_resolves_as_in_both_url_parsers():
    starts = ["", "//b.example", "https://b.example", "https://B.example:443", "http://0x7f.1"]
    joined = 0
    for base, *parts in product(BASES + ODD_BASES, starts, PARTS, PARTS, PARTS):
        if url := join_plain(base, reference := "".join(parts)):
            link = Element("a", {"href": reference})
            link.resolve_links(base)
            assert url == link.attr("href") == safe_url_string(urljoin(base, reference))
            joined += 1
    assert joined > 100
