"""Bodies stay compressed as the server sent them, until a reader needs the bytes.

A compression is the value of Content-Encoding: codings in the order applied, joined by commas.
"""

import sys
from collections.abc import Callable
from typing import Any

import brotli
from isal import isal_zlib as zlib  # over twice as fast as the standard library's

from batchscraper.model.limits import MAX_BODY_BYTES
from batchscraper.model.outcomes import Outcome, PageError, failed

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["ACCEPT_ENCODING", "pack", "peek", "too_large", "unpack", "zstd"]

ACCEPT_ENCODING = "gzip, deflate, br, zstd"

_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_DAMAGE: tuple[Any, ...] = (zlib.error, zstd.ZstdError, brotli.error)

# The bytes so far, and whether the stream reached its proper end.
_Unpacked = tuple[bytes, bool]


def too_large(limit: int = MAX_BODY_BYTES) -> Outcome:
    if 0 < limit < MAX_BODY_BYTES:
        return failed("too_large", f"The body is over {limit:,} bytes; raise DOWNLOAD_MAXSIZE.")
    return failed(
        "too_large", f"The body is over {MAX_BODY_BYTES // 10**6} MB; download it another way."
    )


def pack(body: bytes, compression: str) -> tuple[bytes, str]:
    """Compress a body that the server sent plain."""
    return (body, compression) if _codings(compression) else (zstd.compress(body), "zstd")


def unpack(body: bytes, compression: str) -> bytes:
    """The whole body. Raises PageError if it is cut short, too large or in an unknown coding."""
    for coding in _codings(compression):
        if not body:
            break
        body, whole = _decode(coding, body, MAX_BODY_BYTES + 1)
        if len(body) > MAX_BODY_BYTES:
            raise PageError(too_large())
        if not whole:
            raise PageError(_damaged(coding))
    return body


def peek(body: bytes, compression: str, size: int) -> bytes:
    """Up to `size` bytes from the start of the body; none if it cannot be unpacked."""
    try:
        for coding in _codings(compression):
            body, _ = _decode(coding, body, size)
    except PageError:
        return b""
    return body[:size]


def _codings(compression: str) -> list[str]:
    """Outermost first. Some servers name a character set here; that packs nothing."""
    names = (name.strip() for name in reversed(compression.lower().split(",")))
    return [name for name in names if name not in ("", "identity", "none", "utf-8", "utf8")]


def _damaged(coding: str) -> Outcome:
    return failed("connection_error", f"The body's {coding} stream is cut or damaged; retry later.")


def _decode(coding: str, data: bytes, limit: int) -> _Unpacked:
    try:
        match coding:
            case "gzip" | "x-gzip":
                return _members(lambda: zlib.decompressobj(31), _GZIP_MAGIC, data, limit)
            case "zstd":
                return _members(zstd.ZstdDecompressor, _ZSTD_MAGIC, data, limit)
            case "deflate":
                # Servers send it both with and without the zlib header.
                has_header = data[:1] and data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
                stream = zlib.decompressobj(15 if has_header else -15)
                return stream.decompress(data, limit), stream.eof
            case "br":
                decoder = brotli.Decompressor()
                return decoder.process(data, output_buffer_limit=limit), decoder.is_finished()
    except _DAMAGE as error:
        raise PageError(_damaged(coding)) from error
    detail = f"The body has the unknown content encoding {coding[:40]!r}; its bytes are kept."
    raise PageError(failed("unsupported_content", detail))


def _members(new_stream: Callable[[], Any], magic: bytes, data: bytes, limit: int) -> _Unpacked:
    """A gzip or zstd body may be several streams in a row."""
    parts = []
    while True:
        stream = new_stream()
        parts.append(stream.decompress(data, limit))
        limit -= len(parts[-1])
        data = stream.unused_data
        if limit <= 0 or not stream.eof or not data.startswith(magic):
            return b"".join(parts), stream.eof
