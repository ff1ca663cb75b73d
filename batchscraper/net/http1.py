"""Parses HTTP/1 responses as leniently as Chromium, for the downloader and the blocking client.

It does no I/O. Faults are raised as PageError.
"""

import re
from typing import NamedTuple

from batchscraper.model.limits import MAX_HEAD_BYTES
from batchscraper.model.outcomes import PageError, failed
from batchscraper.net.failures import CUT_SHORT, invalid_response

_END_OF_HEAD = re.compile(rb"\n\r?\n")
# Stray bytes before the status line are most often the end of the response before.
_START = re.compile(rb"\s*+.{0,4}?HTTP", re.IGNORECASE | re.DOTALL)
_STATUS = re.compile(rb"(?:/(\d)(?:\.(\d))?)?\S*[ \t]+(\d{3})(?!\d)[ \t]*(.*)")
_FOLD = re.compile(rb"\n[ \t]+")
_FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]++)[ \t]*+:(.*)", re.MULTILINE)
_CHUNK_SIZE = re.compile(rb"[ \t]*+([0-9a-fA-F]++)[ \t]*+(?:;.*)?")
_MAX_CHUNK_LINE = 16 * 1024
_SNIFFED = 64

_HEAD_TOO_LARGE = failed(
    "too_large", f"The headers are over {MAX_HEAD_BYTES // 1024} KiB, which browsers refuse too."
)


class Head(NamedTuple):
    """A status line with its headers, and how the end of the body is marked."""

    version: bytes  # 1.0 or 1.1
    status: int
    phrase: bytes
    fields: list[tuple[bytes, bytes]]  # names in lower case
    is_chunked: bool
    length: int | None  # None if it is chunked, or ends when the connection does
    keeps_alive: bool


class HeadReader:
    """Collects the head of a final response. Interim (1xx) ones count towards its size limit."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._start = self._searched = 0

    def feed(self, data: bytes) -> tuple[Head, bytes] | None:
        """Once the head is whole: the head, and the bytes that followed it."""
        buffer = self._buffer
        buffer += data
        while True:
            start = _START.match(buffer, self._start, self._start + _SNIFFED)
            if not start and _is_too_late_to_start(buffer[self._start : self._start + _SNIFFED]):
                raise PageError(invalid_response())
            end = start and _END_OF_HEAD.search(buffer, max(start.end(), self._searched))
            if (end.end() if end else len(buffer)) > MAX_HEAD_BYTES:
                raise PageError(_HEAD_TOO_LARGE)
            if not start or not end:
                self._searched = len(buffer) - 2
                return None
            head = _parse_head(bytes(buffer[start.end() : end.start()]))
            if not 100 <= head.status < 200:
                return head, bytes(buffer[end.end() :])
            self._start = self._searched = end.end()


class BodyReader:
    """Finds the end of a body, and decodes a chunked one."""

    def __init__(self, head: Head) -> None:
        # Such a body ends when the connection does.
        self.is_unframed = head.length is None and not head.is_chunked
        self.has_all_data = self.is_finished = head.length == 0  # trailers may come in between
        self.has_excess = False  # bytes followed the end
        self._is_chunked = head.is_chunked
        self._line = b""
        self._left = head.length or 0  # of the body, or of the current chunk
        self._ends_chunk = False  # the next line is the empty one after a chunk
        self._trailer_bytes = 0

    def feed(self, data: bytes) -> bytes:
        """The part of the body that these bytes hold."""
        if self.is_unframed:
            return data
        if self._is_chunked:
            return self._feed_chunks(data)
        part, self.has_excess = data[: self._left], len(data) > self._left
        self._left -= len(part)
        self.has_all_data = self.is_finished = not self._left
        return part

    def _feed_chunks(self, data: bytes) -> bytes:
        parts, position = [], 0
        while position < len(data) and not self.is_finished:
            if self._left:
                parts.append(data[position : position + self._left])
                position += len(parts[-1])
                self._left -= len(parts[-1])
                continue
            end = data.find(b"\n", position) + 1 or len(data)
            self._line += data[position:end]
            position = end
            if len(self._line) > _MAX_CHUNK_LINE:
                raise PageError(CUT_SHORT)
            if self._line.endswith(b"\n"):
                line, self._line = self._line.rstrip(b"\r\n"), b""
                self._read_line(line)
        self.has_excess = position < len(data)
        return b"".join(parts)

    def _read_line(self, line: bytes) -> None:
        if self.has_all_data:
            self._trailer_bytes += len(line)
            self.is_finished = not line
            if self._trailer_bytes > MAX_HEAD_BYTES:
                raise PageError(_HEAD_TOO_LARGE)
        elif self._ends_chunk and not line:
            self._ends_chunk = False
        elif not self._ends_chunk and (size := _CHUNK_SIZE.fullmatch(line)):
            self._left = int(size[1], 16)
            self._ends_chunk, self.has_all_data = self._left > 0, self._left == 0
        else:
            raise PageError(CUT_SHORT)


def _is_too_late_to_start(opening: bytearray) -> bool:
    return len(opening) == _SNIFFED or len(opening.lstrip()) >= len(b"....HTTP")


def _parse_head(text: bytes) -> Head:
    """From after the word HTTP. A line that is no header is skipped."""
    line, _, rest = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").partition(b"\n")
    if not (status := _STATUS.match(line)):
        raise PageError(invalid_response())
    fields = [
        (name.lower(), value.strip()) for name, value in _FIELD.findall(_FOLD.sub(b" ", rest))
    ]
    is_old = (status[1] or b"1", status[2] or b"0") < (b"1", b"1")
    is_chunked = b"chunked" in _tokens(fields, b"transfer-encoding")
    lengths = set() if is_chunked else _tokens(fields, b"content-length")
    numbers = {int(each) for each in lengths if each.isdigit() and len(each) < 20}
    if len(numbers) > 1:  # one of them would cut the body, or join two responses
        raise PageError(invalid_response())
    connection = _tokens(fields, b"connection")
    return Head(
        version=b"1.0" if is_old else b"1.1",
        status=int(status[3]),
        phrase=status[4],
        fields=fields,
        is_chunked=is_chunked,
        length=0 if status[3] in (b"204", b"304") else next(iter(numbers), None),
        keeps_alive=b"close" not in connection and (not is_old or b"keep-alive" in connection),
    )


def _tokens(fields: list[tuple[bytes, bytes]], wanted: bytes) -> set[bytes]:
    values = (value for name, value in fields if name == wanted)
    return {token.strip() for value in values for token in value.lower().split(b",")}
