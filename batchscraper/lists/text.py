"""Reads text lists: one URL a line, or CSV in any of its dialects."""

import re
from collections.abc import Iterator
from io import StringIO
from itertools import chain, islice
from typing import TextIO

from batchscraper.lists.columns import is_plain_heading, suggests_urls
from batchscraper.lists.delimited import DELIMITERS, FENCE, Line, find_delimiter, split_rows
from batchscraper.lists.layout import Layout
from batchscraper.lists.limits import (
    MAX_RECORD_CHARACTERS,
    too_large,
    too_many_entries,
)
from batchscraper.lists.table import SAMPLE_ROWS, Row, read_table
from batchscraper.model.entry import Entry
from batchscraper.model.limits import MAX_ENTRIES

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_DECLARED_DELIMITER = re.compile(r'"?sep=([^"\n])"?[,;\t]*\s*', re.IGNORECASE)
_BLOCK = 1 << 20
_LINES_BLOCK = 1 << 16
_SNIFFED_LINES = 200
_FILLED_LINE = re.compile(r'\n[ \t,;|"]*+[^\s#]')
_QUOTED = re.compile(r'"[^"]*"')


def read_text(text: TextIO, suffix: str, url_column: str | None, layout: Layout) -> Iterator[Entry]:
    lines = numbered_lines(text)
    head = _head(lines)
    delimiter: str | None
    if head and (declared := _DECLARED_DELIMITER.fullmatch(head[0][1])):
        delimiter, head = declared[1], head[1:]
    else:
        delimiter = find_delimiter(head, suffix in _TABLE_SUFFIXES, url_column)
    lines = chain(head, lines)
    if delimiter:
        return read_table(split_rows(lines, delimiter), url_column, layout)
    if suffix in _TABLE_SUFFIXES or url_column:
        return read_table(_single_cells(lines), url_column, layout)
    return _plain_entries(lines, _terminator(head), layout)


def numbered_lines(text: TextIO) -> Iterator[Line]:
    return enumerate(chain.from_iterable(_blocks_of_lines(text)), 1)


def _blocks_of_lines(text: TextIO) -> Iterator[list[str]]:
    count = 0
    while block := text.read(_LINES_BLOCK):
        lines = StringIO(block, newline="\n").readlines()
        if not block.endswith("\n"):
            lines[-1] += text.readline(MAX_RECORD_CHARACTERS)
        count += len(lines)
        if len(lines[-1]) >= MAX_RECORD_CHARACTERS:
            raise too_large(f"line {count}", MAX_RECORD_CHARACTERS)
        yield lines


def refuse_too_many_lines(text: TextIO) -> None:
    """Raise ListError for too many entries, without parsing them. The count errs low."""
    filled = 0
    in_quotes = False
    while block := text.read(_BLOCK):
        outside, quote, _ = _QUOTED.sub("q", '"' * in_quotes + block).partition('"')
        in_quotes = bool(quote)
        filled += len(_FILLED_LINE.findall(outside))
        if filled > MAX_ENTRIES + SAMPLE_ROWS:
            raise too_many_entries()


def _head(lines: Iterator[Line]) -> list[Line]:
    """The first lines with text, and the blank ones between them."""
    head: list[Line] = []
    size = 0
    for number, line in lines:
        if head or line.strip():
            head.append((number, line))
            size += len(line)
            if len(head) == _SNIFFED_LINES or size > _BLOCK:
                break
    return head


def _terminator(head: list[Line]) -> str:
    """The comma or semicolon that ends every line of a list copied out of code."""
    ends = [text[-1] for _, line in head if (text := line.strip()) and text[0] not in "#`"]
    return ends[0] if len(set(ends[:-1])) == 1 and len(ends) > 2 and ends[0] in ",;" else ""


def _plain_entries(lines: Iterator[Line], terminator: str, layout: Layout) -> Iterator[Entry]:
    entries = (
        Entry(number, url.partition(" # ")[0].rstrip().removesuffix(terminator))
        for number, line in lines
        if (url := line.strip()) and not url.startswith(("#", FENCE))
    )
    # A column pasted from a spreadsheet comes with its heading.
    first = list(islice(entries, SAMPLE_ROWS))
    if first and _is_heading(first[0].url):
        layout.header_line, heading = first.pop(0)[:2]
        layout.names, layout.url_column = [heading], heading
    unsplit = [entry.line for entry in first if "," in entry.url or ";" in entry.url]
    if not layout.header_line and 2 * len(unsplit) > len(first):
        layout.unsplit_line = unsplit[0]
    return chain(first, entries)


def _is_heading(text: str) -> bool:
    return bool(re.fullmatch(r'"?[\w -]{1,30}"?', text)) and (
        is_plain_heading(text) or (" " not in text and suggests_urls(text))
    )


def _single_cells(lines: Iterator[Line]) -> Iterator[Row]:
    """A table of one column, where a comma is part of the URL, in quotes or not."""
    for number, line in lines:
        cell = line.strip()
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            cell = cell[1:-1].replace('""', '"').strip()
        if cell.strip(DELIMITERS) and not cell.startswith(FENCE):
            yield number, [cell]
