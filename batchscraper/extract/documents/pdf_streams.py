"""Measures what a PDF unpacks to. The libraries unpack a stream whole, and abort on a huge one."""

import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain

from batchscraper.extract.documents.converted import unreadable

MAX_UNPACKED_BYTES = 200_000_000

_STREAM = re.compile(rb">>\s{0,8}stream\r?\n?")
_IMAGE = re.compile(rb"/Subtype\s*/Image")  # reading the text does not unpack these
_DICTIONARY_BYTES = 1000
_STEP = 2**14  # unpacks to 17 MB at most


def measure_streams(body: bytes) -> int:
    """The size of the largest stream. Raises PageError if together they pass the limit."""
    view, position, total, largest = memoryview(body), 0, 0, 0
    while found := _STREAM.search(body, position):
        opening = body[max(position, found.start() - _DICTIONARY_BYTES) : found.start()]
        dictionary = opening.rpartition(b" obj")[2]
        end = body.find(b"endstream", found.end())
        position = end if end >= 0 else len(body)
        if _IMAGE.search(dictionary):
            continue
        pieces: Iterable[bytes | memoryview] = [view[found.end() : position]]
        for _ in range(min(dictionary.count(b"/Fl"), 4)):  # it may be packed more than once
            pieces = _inflated(pieces)
        before = total
        for piece in pieces:
            if (total := total + len(piece)) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 10**6
                raise unreadable(f"The PDF unpacks to more than {limit} MB", "too_large")
        largest = max(largest, total - before)
    return largest


def _inflated(pieces: Iterable[bytes | memoryview]) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    steps = ((piece[at : at + _STEP] for at in range(0, len(piece), _STEP)) for piece in pieces)
    for step in chain.from_iterable(steps):
        try:
            yield inflater.decompress(step)
        except zlib.error:  # encrypted or damaged, which is for PDFium to say
            return
        if inflater.eof:
            return
