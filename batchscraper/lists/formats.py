"""Detects a list's format and calls its reader. The content decides; the name only helps."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from tempfile import TemporaryFile
from typing import IO, TextIO

from turbohtml.detect import Detection, EncodingDetector
from w3lib.encoding import resolve_encoding

from batchscraper.lists.bookmarks import read_bookmarks
from batchscraper.lists.layout import Layout
from batchscraper.lists.limits import MAX_UNPACKED_BYTES, ListError, too_large
from batchscraper.lists.records import read_json
from batchscraper.lists.sitemaps import FEED_RECORDS, read_feed, read_index, read_sitemap
from batchscraper.lists.text import read_text, refuse_too_many_lines
from batchscraper.lists.workbook import read_workbook
from batchscraper.model.entry import Entry
from batchscraper.model.limits import MAX_ENTRIES

_BLOCK = 1 << 20
_HEAD = 1 << 16
# Lists have few words to guess from, and a lone £ must not become Ł.
_WESTERN_IF_UNSURE = Detection(tld="uk")
_GZIP = b"\x1f\x8b"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as plain XLSX or CSV",
    b"%PDF-": "a PDF; save its URLs as text, one a line",
    b"{\\rtf": "rich text; save it as plain text",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")
_PROLOGUE = re.compile(r"(?:\s++|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_ROOT = re.compile(r"<(?:!doctype\s+)?(?:\w+:)?([a-z][\w-]*)(?:\s|/?>)", re.IGNORECASE)
_BOOKMARKS = re.compile(r"<!doctype\s+netscape-bookmark|<dt>\s*<a\s[^>]*add_date", re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\[\s*["{\[\]]|\{\s*["}])')


def read_entries(
    file: IO[bytes],
    name: str,
    url_column: str | None,
    layout: Layout | None = None,
    encoding: str | None = None,
) -> Iterator[Entry]:
    """The entries of a seekable file. Fills in `layout` as it reads. Raises ListError."""
    layout = layout or Layout()
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    with _unpacked(file) as plain:
        start = _start(plain)
        if start.startswith(b"PK\x03\x04"):
            yield from read_workbook(plain, url_column, layout)
            return
        for magic, what in _OTHER_FORMATS.items():
            if start.startswith(magic):
                raise ListError(f"it is {what}")
        codec, line_ends = _codec_and_line_ends(plain, encoding, layout)
        errors = "strict" if encoding else "replace"
        with io.TextIOWrapper(plain, codec, errors=errors, newline=None) as text:
            try:
                yield from _read_decoded(text, suffix, url_column, layout, line_ends > MAX_ENTRIES)
            except RecursionError:
                raise ListError("its JSON is nested too deeply") from None
            except UnicodeError:
                raise ListError(f"it is not in the encoding {codec}") from None


def copy_bounded(source: IO[bytes] | gzip.GzipFile, copy: IO[bytes], what: str, limit: int) -> None:
    while block := source.read(_BLOCK):
        if copy.tell() + len(block) > limit:
            raise too_large(what, limit)
        copy.write(block)


def _read_decoded(
    text: TextIO, suffix: str, url_column: str | None, layout: Layout, is_long: bool
) -> Iterator[Entry]:
    head = text.read(_HEAD)
    text.seek(0)
    if len(_CONTROL.findall(head)) > 2 + len(head) // 50:
        raise ListError("it is not text; save it as UTF-8 text, CSV, XLSX or JSON")
    if (entries := _read_markup(text, head, suffix)) is not None:
        return entries
    if (suffix in (".json", ".jsonl", ".ndjson") and head.strip()) or _JSON.match(head):
        return read_json(text, suffix, url_column, layout)
    if is_long:
        refuse_too_many_lines(text)
        text.seek(0)
    return read_text(text, suffix, url_column, layout)


def _read_markup(text: TextIO, head: str, suffix: str) -> Iterator[Entry] | None:
    """The entries of a sitemap, feed or bookmark file. None if the text is neither XML nor HTML."""
    prologue = _PROLOGUE.match(head)
    if not (root := _ROOT.match(head, prologue.end() if prologue else 0)):
        return None
    if root[1] == "urlset":
        return read_sitemap(text)
    if root[1] == "sitemapindex":
        raise read_index(text)
    if root[1] in FEED_RECORDS:
        return read_feed(text, root[1])
    if _BOOKMARKS.search(head):
        return read_bookmarks(text)
    if root[1].lower() in ("html", "head", "body") or suffix in (".html", ".htm"):
        raise ListError("it is a web page, not a list, a sitemap or a bookmark export")
    if suffix == ".xml" or head.lstrip().startswith("<?xml"):
        raise ListError(f"it is XML that starts with <{root[1][:40]}>, not a sitemap or a feed")
    return None


@contextmanager
def _unpacked(file: IO[bytes]) -> Iterator[IO[bytes]]:
    if not _start(file).startswith(_GZIP):
        yield file
        return
    with TemporaryFile() as plain:
        try:
            with gzip.GzipFile(fileobj=file, mode="rb") as packed:
                copy_bounded(packed, plain, "the unpacked file", MAX_UNPACKED_BYTES)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise ListError("its gzip data is damaged or cut short") from None
        yield plain


def _start(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    return start


def _codec_and_line_ends(file: IO[bytes], given: str | None, layout: Layout) -> tuple[str, int]:
    """The codec, and the number of line ends. A byte-order mark wins over the given codec."""
    detector = EncodingDetector(_WESTERN_IF_UNSURE)
    line_ends, is_ascii = 0, True
    while block := file.read(_BLOCK):
        detector.feed(block)
        line_ends += block.count(b"\n")
        is_ascii = is_ascii and block.isascii()
    file.seek(0)
    # The detector's own codecs cannot stream, so Python's are named. Its utf-16 drops the mark.
    match = detector.close()
    if given and not match.bom:
        return given, line_ends
    name = match.encoding or "utf-8"
    if not (is_ascii or match.bom or name.lower() == "utf-8"):
        layout.guessed_encoding = name
    codec = name.removesuffix("LE").removesuffix("BE") if match.bom else resolve_encoding(name)
    return codec or "utf-8", line_ends
