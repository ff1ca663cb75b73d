"""Text lists and delimited files: one URL a line, or CSV in any of its dialects."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TextIO

from batchscraper.lists.columns import Look, is_plain_heading, key_of, look_of, suggests_urls
from batchscraper.lists.limits import (
    MAX_RECORD_CHARACTERS,
    ListError,
    too_large,
    too_many_entries,
)
from batchscraper.lists.table import (
    SAMPLE_ROWS,
    Row,
    find_header,
    is_one_word,
    read_table,
    take_sample,
)
from batchscraper.model.entry import Entry
from batchscraper.model.limits import MAX_ENTRIES

FENCE = "```"  # around a list pasted from a chat or a wiki

_DELIMITERS = "\t,;|"
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_DECLARED_DELIMITER = re.compile(r'"?sep=([^"\n])"?[,;\t]*\s*', re.IGNORECASE)
_BLOCK = 1 << 20
_SNIFFED_LINES = 200
_FILLED_LINE = re.compile(r'\n[ \t,;|"]*+[^\s#]')
_QUOTED = re.compile(r'"[^"]*"')


def read_text(text: TextIO, suffix: str, url_column: str | None) -> Iterator[Entry]:
    lines = numbered_lines(text)
    head = _head(lines)
    delimiter: str | None
    if head and (declared := _DECLARED_DELIMITER.fullmatch(head[0][1])):
        delimiter, head = declared[1], head[1:]
    else:
        delimiter = _delimiter(head, suffix in _TABLE_SUFFIXES, url_column)
    lines = chain(head, lines)
    if delimiter:
        return read_table(_rows(lines, delimiter), url_column)
    if suffix in _TABLE_SUFFIXES or url_column:
        return read_table(_single_cells(lines), url_column)
    return _plain_entries(lines, _terminator(head))


def numbered_lines(text: TextIO) -> Iterator[tuple[int, str]]:
    number = 0
    while line := text.readline(MAX_RECORD_CHARACTERS):
        number += 1
        if len(line) == MAX_RECORD_CHARACTERS:
            raise too_large(f"line {number}", MAX_RECORD_CHARACTERS)
        yield number, line


def refuse_too_many_lines(text: TextIO) -> None:
    """Far quicker than reading five million entries first. It errs on the low side."""
    filled = 0
    in_quotes = False
    while block := text.read(_BLOCK):
        outside, quote, _ = _QUOTED.sub("q", '"' * in_quotes + block).partition('"')
        in_quotes = bool(quote)
        filled += len(_FILLED_LINE.findall(outside))
        if filled > MAX_ENTRIES + SAMPLE_ROWS:
            raise too_many_entries()


def _head(lines: Iterator[tuple[int, str]]) -> list[tuple[int, str]]:
    """The first lines with text, and the blank ones between them."""
    head: list[tuple[int, str]] = []
    size = 0
    for number, line in lines:
        if head or line.strip():
            head.append((number, line))
            size += len(line)
            if len(head) == _SNIFFED_LINES or size > _BLOCK:
                break
    return head


def _terminator(head: list[tuple[int, str]]) -> str:
    """The comma or semicolon that ends every line of a list copied out of code."""
    ends = [text[-1] for _, line in head if (text := line.strip()) and text[0] not in "#`"]
    return ends[0] if len(set(ends[:-1])) == 1 and len(ends) > 2 and ends[0] in ",;" else ""


def _plain_entries(lines: Iterator[tuple[int, str]], terminator: str) -> Iterator[Entry]:
    entries = (
        Entry(number, url.partition(" # ")[0].rstrip().removesuffix(terminator))
        for number, line in lines
        if (url := line.strip()) and not url.startswith(("#", FENCE))
    )
    # A column pasted from a spreadsheet comes with its heading.
    return chain((first for first in islice(entries, 1) if not _is_heading(first.url)), entries)


def _is_heading(text: str) -> bool:
    return bool(re.fullmatch(r'"?[\w -]{1,30}"?', text)) and (
        is_plain_heading(text) or (" " not in text and suggests_urls(text))
    )


def _single_cells(lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
    """A table of one column, where a comma is part of the URL, in quotes or not."""
    for number, line in lines:
        cell = line.strip()
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            cell = cell[1:-1].replace('""', '"').strip()
        if cell.strip(_DELIMITERS) and not cell.startswith(FENCE):
            yield number, [cell]


def _rows(lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    for number, line in lines:
        cells = _quoted(number, line, lines, delimiter) if '"' in line else line.split(delimiter)
        cells = [cell.strip() for cell in cells]
        if any(cells) and not line.startswith(FENCE):
            yield number, cells


def _quoted(number: int, line: str, later: Iterator[tuple[int, str]], delimiter: str) -> list[str]:
    """A stray quote is harmless within its line. Across lines, it would swallow entries."""
    reader = csv.reader((line, ""), delimiter=delimiter, skipinitialspace=True)
    cells = next(reader)
    if reader.line_num == 1:
        return cells
    lines = chain([line], (text for _, text in later))
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise ListError(f"a quote opened on line {number} is not closed; close it") from None


def _delimiter(head: list[tuple[int, str]], is_table: bool, url_column: str | None) -> str | None:
    """None for one column. Commas and semicolons occur in URLs, so columns need evidence."""
    scores = {}
    for delimiter in _DELIMITERS:
        rows: list[Row] = []
        with suppress(ListError):  # the head may end inside quotes
            for row in _rows(iter(head), delimiter):
                rows.append(row)
        rows = take_sample(iter(rows))
        if score := _evidence(rows, delimiter, is_table, url_column):
            scores[delimiter] = score
    return max(scores, key=scores.__getitem__, default=None)


def _evidence(
    rows: list[Row], delimiter: str, is_table: bool, url_column: str | None
) -> tuple[int, float, int] | None:
    """For this delimiter: the strength of the header, the share of rows that agree, the width."""
    header_line, header = find_header(rows, url_column) or (0, [])
    body = [cells for line, cells in rows if line > header_line]
    body = [cells for cells in body if any(map(look_of, cells[:100]))] or body
    split = [cells for cells in body if len(cells) > 1 and not cells[0].startswith("# ")]
    names_urls = any(
        is_plain_heading(cell) or (url_column and key_of(cell) == key_of(url_column))
        for cell in header
    )
    if len(header) > 1 and (names_urls or (is_table and (split or not body))):
        agreeing = sum(len(cells) == len(header) for cells in body)
        return 1 + names_urls, agreeing / max(len(body), 1), len(header)
    first = header or (rows[0][1] if rows else [])
    has_one_heading = len(first) == 1 and (bool(header) or is_one_word(first[0]))
    if 2 * len(split) <= len(body) or (has_one_heading and delimiter != "\t"):
        return None
    agreeing = sum(len(cells) == len(header or split[0]) for cells in split)
    if not is_table and not url_column:
        has_header = len(header) > 1 and 2 * agreeing > len(body)
        tabbed = delimiter == "\t" and all(sum(map(bool, cells)) > 1 for cells in split)
        beside = sum(any(look_of(cell) is Look.URL for cell in cells[1:]) for cells in split)
        if not (has_header or tabbed or (delimiter != "\t" and 2 * beside > len(body))):
            return None
    return 0, agreeing / len(body), delimiter == "\t"
