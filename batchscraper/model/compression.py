"""Bodies stay compressed as the server sent them, until a reader needs the bytes.

A compression is the value of Content-Encoding: codings in the order applied, joined by commas.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import brotli
from zlib_ng import zlib_ng as zlib  # nearly twice as fast as the standard library's

from batchscraper.model.endings import has_proper_end
from batchscraper.model.limits import MAX_BODY_BYTES
from batchscraper.model.outcomes import Outcome, PageError, failed

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["ACCEPT_ENCODING", "is_packed", "pack", "peek", "too_large", "unpack", "zstd"]

ACCEPT_ENCODING = "gzip, deflate, br, zstd"

MAX_CODINGS = 4
MAX_MEMBERS = 10_000

_CODINGS = frozenset({"gzip", "x-gzip", "deflate", "br", "zstd"})
_FIRST_SLICE = 1 << 14
_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# Setting one up costs more than packing a small page. Threads may share it.
_PACKER = zstd.ZstdCompressor()

_DAMAGE: tuple[Any, ...] = (zlib.error, zstd.ZstdError, brotli.error)

# The bytes so far, and whether the stream reached its proper end.
_Unpacked = tuple[bytes, bool]


def too_large(limit: int = MAX_BODY_BYTES) -> Outcome:
    if 0 < limit < MAX_BODY_BYTES:
        return failed("too_large", f"The body is over {limit:,} bytes; raise DOWNLOAD_MAXSIZE.")
    return failed(
        "too_large", f"The body is over {MAX_BODY_BYTES // 10**6} MB; download it another way."
    )


def is_packed(compression: str) -> bool:
    return bool(_codings(compression))


def pack(body: bytes, compression: str) -> tuple[bytes, str]:
    """Compress a body that the server sent plain."""
    if is_packed(compression):
        return body, compression
    return _PACKER.compress(body, _PACKER.FLUSH_FRAME), "zstd"


def unpack(body: bytes, compression: str, limit: int = MAX_BODY_BYTES) -> bytes:
    """The whole body. Raises PageError if it is cut short, damaged or too large."""
    for coding in _bounded(_codings(compression)):
        if not body:
            break
        packed = body
        body, has_ended = _decode(coding, packed, limit + 1)
        if len(body) > limit:
            raise PageError(too_large())
        # Some servers never finish the stream, and browsers show what it holds.
        if not (has_ended or has_proper_end(body) or _lacks_only_checksum(coding, packed, body)):
            raise PageError(_damaged(coding))
    return body


def peek(body: bytes, compression: str, size: int) -> bytes:
    """Up to `size` bytes from the start of the body. Raises PageError if it is damaged."""
    for coding in _bounded(_codings(compression)):
        # A decoder works far ahead of its limit, if it has the input.
        start, _ = _decode(coding, body[: size // 2], size)
        is_enough = len(start) >= size or len(body) <= size // 2
        body = start if is_enough else _decode(coding, body, size)[0]
    return body[:size]


def _codings(compression: str) -> list[str]:
    """Outermost first. As in browsers, other names (`binary`, `aws-chunked`) pack nothing."""
    names = (name.strip() for name in reversed(compression.lower().split(",")))
    return [name for name in names if name in _CODINGS]


def _bounded(codings: list[str]) -> list[str]:
    if len(codings) > MAX_CODINGS:
        raise _refused(f"is compressed more than {MAX_CODINGS} times over")
    return codings


def _refused(what: str) -> PageError:
    return PageError(failed("unsupported_content", f"The body {what}; its bytes are kept."))


def _damaged(coding: str) -> Outcome:
    return failed("connection_error", f"The body's {coding} stream is cut or damaged; retry later.")


def _decode(coding: str, data: bytes, limit: int) -> _Unpacked:
    try:
        match coding:
            case "zstd":
                return _members(zstd.ZstdDecompressor, _ZSTD_MAGIC, data, limit)
            case "deflate":
                # Servers send it both with and without the zlib header.
                stream = zlib.decompressobj(15 if _has_zlib_header(data) else -15)
                return stream.decompress(data, limit), stream.eof
            case "br":
                decoder = brotli.Decompressor()
                return decoder.process(data, output_buffer_limit=limit), decoder.is_finished()
        return _members(lambda: zlib.decompressobj(31), _GZIP_MAGIC, data, limit)
    except _DAMAGE as error:
        raise PageError(_damaged(coding)) from error


def _has_zlib_header(data: bytes) -> bool:
    return bool(data) and data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0


def _members(new_stream: Callable[[], Any], magic: bytes, data: bytes, limit: int) -> _Unpacked:
    """A gzip or zstd body may be several streams in a row.

    A stream copies all the input that it leaves over, so each but the first gets growing slices.
    """
    parts, position, size = [], 0, len(data)
    for _ in range(MAX_MEMBERS):
        stream = new_stream()
        while not stream.eof and limit > 0 and (piece := data[position : position + size]):
            parts.append(stream.decompress(piece, limit))
            limit -= len(parts[-1])
            position += len(piece) - len(stream.unused_data)
            size *= 2
        if limit <= 0 or not stream.eof or not data.startswith(magic, position):
            return b"".join(parts), stream.eof
        size = _FIRST_SLICE
    raise _refused(f"is more than {MAX_MEMBERS:,} compressed streams in a row")


def _lacks_only_checksum(coding: str, packed: bytes, body: bytes) -> bool:
    """Whether the stream ends properly once it is given the rest of its trailer."""
    if coding == "deflate" and _has_zlib_header(packed):
        trailer = zlib.adler32(body).to_bytes(4)
    elif coding.endswith("gzip"):
        trailer = zlib.crc32(body).to_bytes(4, "little") + len(body).to_bytes(4, "little")
    else:
        return False
    for present in range(len(trailer)):
        if packed.endswith(trailer[:present]):
            with suppress(PageError):
                if _decode(coding, packed + trailer[present:], len(body) + 1) == (body, True):
                    return True
    return False
