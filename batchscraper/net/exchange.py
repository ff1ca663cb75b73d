"""One request and its response, on a blocking stream."""

import re
from collections.abc import Iterator, Mapping

from batchscraper.model.compression import is_packed, peek, unpack
from batchscraper.model.endings import UNFINISHED, is_cut_document
from batchscraper.model.outcomes import PageError
from batchscraper.net.failures import CUT_SHORT
from batchscraper.net.http1 import BodyReader, Head, HeadReader
from batchscraper.net.streams import Stream

_LINE_BREAK = re.compile(r"[\r\n\0]")
# Compression can make a body a little longer.
_PACKING_ALLOWANCE = 1 << 16


class Exchange:
    """Sends a request and reads the head of its response; `body` reads the rest."""

    def __init__(
        self, stream: Stream, start: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> None:
        lines = [f"{start} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        if body is not None:
            lines.append(f"Content-Length: {len(body)}")
        if any(map(_LINE_BREAK.search, lines)):
            raise ValueError("A header holds a line break.")
        stream.send("\r\n".join([*lines, "", ""]).encode() + (body or b""))
        self._stream = stream
        self.head, self._first_block = self._read_head()
        self._body = BodyReader(self.head)
        values: dict[str, list[str]] = {}
        for raw_name, value in self.head.fields:
            values.setdefault(raw_name.decode(), []).append(value.decode("latin-1"))
        # Names in lower case, and repeated ones joined.
        self.headers = {name: ", ".join(each) for name, each in values.items()}

    def values(self, name: bytes) -> list[bytes]:
        return [value for each, value in self.head.fields if each == name]

    def body(self, limit: int) -> bytes:
        """Decompressed; longer than `limit` if there is more. Raises PageError if it is cut."""
        coding = self.headers.get("content-encoding", "")
        wanted = limit + _PACKING_ALLOWANCE * is_packed(coding)
        received = bytearray()
        for block in self._blocks():
            received += block
            if len(received) > wanted:
                break
        sent = bytes(received)
        if len(start := peek(sent, coding, limit + 1)) > limit:
            return start
        if self._body.is_unframed and not is_packed(coding) and is_cut_document(sent):
            raise PageError(UNFINISHED)
        return unpack(sent, coding, wanted)

    def _read_head(self) -> tuple[Head, bytes]:
        heads = HeadReader()
        while data := self._stream.receive():
            if found := heads.feed(data):
                return found
        raise EOFError

    def _blocks(self) -> Iterator[bytes]:
        yield self._body.feed(self._first_block)
        while not self._body.has_all_data:
            try:
                data = self._stream.receive()
            except ConnectionError:
                raise PageError(CUT_SHORT) from None
            if not data and self._body.is_unframed:
                return
            if not data:
                raise PageError(CUT_SHORT)
            yield self._body.feed(data)
