"""Chunks: a page's Markdown in pieces for a retrieval index, each with a stable id."""

from collections.abc import Iterator
from hashlib import sha256

import orjson

from batchscraper.export.chunks.sections import Piece, split_markdown
from batchscraper.model.reasons import Status
from batchscraper.model.row import Chunk, Row

__all__ = ["chunk_lines", "chunks_of", "is_indexed", "pieces_by_id"]


def is_indexed(row: Row) -> bool:
    """Whether a batch's chunks include this row's: each page counts once, and only if valid."""
    return row["status"] == Status.SUCCESS and row["duplicate_of"] is None


def chunk_lines(row: Row, size: int) -> Iterator[bytes]:
    """The row's lines in chunks.jsonl."""
    for chunk in chunks_of(row, size) if is_indexed(row) else ():
        yield orjson.dumps(chunk, option=orjson.OPT_APPEND_NEWLINE)


def chunks_of(row: Row, size: int) -> Iterator[Chunk]:
    """The chunks of a row's Markdown, in order."""
    for chunk_id, piece in pieces_by_id(row["url_hash"] or "", row["markdown"] or "", size).items():
        yield Chunk(
            id=chunk_id,
            url=row["url"],
            line=row["line"],
            title=row["title"],
            headings=list(piece.headings),
            page=piece.page,
            text=piece.text,
            input=row["input"],
        )


def pieces_by_id(url_hash: str, markdown: str, size: int) -> dict[str, Piece]:
    """A text that a page repeats under the same headings has one id, and so is one chunk."""
    pieces: dict[str, Piece] = {}
    for piece in split_markdown(markdown, size):
        digest = sha256(orjson.dumps([url_hash, piece.headings, piece.text])).hexdigest()
        pieces.setdefault(digest[:32], piece)
    return pieces
