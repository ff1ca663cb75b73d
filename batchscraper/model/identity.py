"""What a page is compared by: with its own past, and with the other pages of its host."""

from heapq import nlargest
from typing import NamedTuple
from zlib import crc32

_PARAGRAPHS = 5
_SHORTEST_PARAGRAPH = 80


class Known(NamedTuple):
    """What an earlier batch found at a URL."""

    url: str  # the listed one; or where it led, if that was compared with no earlier page
    title: str
    sku: str | None
    gtin: str | None
    paragraphs: list[int]  # checksums of its longest ones


class Fingerprint(NamedTuple):
    """The keys by which a page is compared with its host's others, to find a catch-all."""

    text_key: bytes  # equal for pages of one host with the same title and text
    path_key: str  # equal for aliases of one address; empty for the home page
    claims_home: bool  # its canonical link names the home page


def has_other_path(url: str, final_url: str) -> bool:
    """Whether redirects changed more than the scheme, the host or a closing slash."""
    if url == final_url:
        return False
    return url.rstrip("/").split("/", 3)[3:] != final_url.rstrip("/").split("/", 3)[3:]


def paragraph_checksums(markdown: str, longest: int | None = _PARAGRAPHS) -> list[int]:
    lines = [line for line in markdown.splitlines() if len(line) >= _SHORTEST_PARAGRAPH]
    return [crc32(line.encode()) for line in nlargest(longest or len(lines), lines, key=len)]
