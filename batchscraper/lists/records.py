"""Reads JSON and JSON Lines: URLs as strings, as objects, or as rows."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TextIO

from batchscraper.lists.columns import (
    Columns,
    cell_kind,
    heading_key,
    is_plain_heading,
    quote_names,
)
from batchscraper.lists.delimited import FENCE
from batchscraper.lists.layout import Layout
from batchscraper.lists.limits import (
    MAX_DOCUMENT_CHARACTERS,
    MAX_RECORD_CHARACTERS,
    ListError,
    too_large,
)
from batchscraper.lists.table import SAMPLE_ROWS, read_table
from batchscraper.lists.text import numbered_lines
from batchscraper.lists.url_column import choose_url_column
from batchscraper.model.entry import Entry

_BLOCK = 1 << 20
_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"\s*([,\]])\s*")


class _Number(str):
    """A number as it was written: 1.50 stays 1.50."""


_DECODER = json.JSONDecoder(
    parse_int=_Number, parse_float=_Number, parse_constant=_Number, strict=False
)


def read_json(text: TextIO, suffix: str, url_column: str | None, layout: Layout) -> Iterator[Entry]:
    is_lines = _is_json_lines(text, suffix)
    text.seek(0)
    values = _lines(text) if is_lines else enumerate(_document(text, url_column), 1)
    sample = list(islice(values, SAMPLE_ROWS))
    values = chain(sample, values)
    if sample and all(isinstance(value, list) for _, value in sample):
        rows = ((line, _cells(value)) for line, value in values)
        return read_table((row for row in rows if any(row[1])), url_column, layout)
    objects = [value for _, value in sample if isinstance(value, dict) and value]
    if objects:
        layout.names = list(dict.fromkeys(chain.from_iterable(objects)))
        layout.url_column = _url_key(objects, url_column)
    return _entries(values, layout.url_column or url_column or "url")


def _entries(values: Iterator[tuple[int, Any]], url_key: str) -> Iterator[Entry]:
    @lru_cache(maxsize=256)
    def columns(names: tuple[str, ...]) -> Columns:
        keys = [heading_key(name) for name in names]
        if url_key in names:
            return Columns(names, names.index(url_key))
        return Columns(
            names, keys.index(heading_key(url_key)) if heading_key(url_key) in keys else None
        )

    for line, value in values:
        if isinstance(value, dict):
            yield columns(tuple(value)).entry(line, [_cell(item) for item in value.values()])
        else:
            yield Entry(line, _cell(value))


def _url_key(objects: list[dict[str, Any]], url_column: str | None) -> str:
    spellings = dict.fromkeys(chain.from_iterable(objects))
    keys = {name: heading_key(name) for name in spellings}
    columns: dict[str, str] = {}  # URL and url are one column
    for name, key in islice(keys.items(), SAMPLE_ROWS):
        columns.setdefault(key, name)
    by_key = ({keys[name]: value for name, value in record.items()} for record in objects)
    rows = [[_cell(record.get(key)) for key in columns] for record in by_key]
    names = list(columns.values())
    return names[choose_url_column(names, rows, url_column)]


def _cells(value: Any) -> list[str]:
    return [_cell(item) for item in (value if isinstance(value, list) else [value])]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else _as_json(value)


def _as_json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(k)}: {_as_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_json, value)) + "]"
    return str(value) if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


def _is_json_lines(text: TextIO, suffix: str) -> bool:
    """Either form turns up under the other's name, so the content decides where it can."""
    lines = [line for line in text.read(_BLOCK).split("\n") if line.strip()][:2]
    if len(lines) < 2 or lines[0].strip() in ("[", "{"):
        return len(lines) == 1 and not lines[0].lstrip().startswith(("[", "{"))
    try:
        _DECODER.decode(lines[0])
    except ValueError:
        return suffix in (".jsonl", ".ndjson")
    return True


def _lines(text: TextIO) -> Iterator[tuple[int, Any]]:
    for number, line in numbered_lines(text):
        if (line := line.strip()) and not line.startswith(("#", "//", FENCE)):
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError):
                yield number, line  # one bad entry, not a bad list


def _document(text: TextIO, url_column: str | None) -> Iterator[Any]:
    start = text.read(_BLOCK)
    if start.lstrip().startswith("["):
        return _array(start, text)
    whole = start + text.read(MAX_DOCUMENT_CHARACTERS)
    if len(whole) > MAX_DOCUMENT_CHARACTERS:
        raise too_large("its JSON object", MAX_DOCUMENT_CHARACTERS)
    try:
        return iter(_inner_list(_DECODER.decode(whole), url_column))
    except json.JSONDecodeError as error:
        raise _not_json(error.msg, error.lineno) from None


def _array(buffer: str, text: TextIO) -> Iterator[Any]:
    """The items one by one, so that memory does not grow with the list."""
    position = buffer.index("[") + 1
    lines_before = 0
    while True:
        try:
            start = _SPACE.match(buffer, position).end()  # type: ignore[union-attr]
            if buffer.startswith("]", start):
                position = start + 1
                break
            value, end = _DECODER.raw_decode(buffer, start)
            if not (separator := _SEPARATOR.match(buffer, end)):
                raise json.JSONDecodeError("Expecting , or ]", buffer, end)
        except json.JSONDecodeError as error:
            # The item may only be cut by the buffer's end.
            more = len(buffer) - position < MAX_RECORD_CHARACTERS and text.read(_BLOCK)
            if not more:
                raise _not_json(error.msg, lines_before + error.lineno) from None
            lines_before += buffer.count("\n", 0, position)
            buffer, position = buffer[position:] + more, 0
            continue
        yield value
        position = separator.end()
        if separator[1] == "]":
            break
    if (buffer[position:] + text.read(_BLOCK)).strip():
        raise _not_json("Text after the last ]", lines_before + buffer.count("\n", 0, position) + 1)


def _inner_list(document: Any, url_column: str | None) -> list[Any]:
    """The list in {"urls": [...]} and the like, or the one entry that the object is."""
    if not isinstance(document, dict):
        return [document]
    lists = dict(_lists_of_urls(document))
    texts = [key for key, value in document.items() if isinstance(value, str)]
    is_entry = any(heading_key(key) == heading_key(url_column or "url") for key in texts)
    named = [key for key in lists if is_plain_heading(key) or key == url_column]
    if len(named) == 1 and (not is_entry or heading_key(named[0]) == "urls"):
        return lists[named[0]]
    if not lists or (is_entry and all(isinstance(items[0], str) for items in lists.values())):
        return [document] if texts else []
    if len(lists) > 1:
        raise ListError(f"it holds several lists of URLs, {quote_names(list(lists))}; keep one")
    return lists.popitem()[1]


def _lists_of_urls(document: dict[str, Any], above: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _lists_of_urls(value, f"{above}{key}.")
        elif isinstance(value, list):
            items = (list(v.values()) if isinstance(v, dict) else v for v in value[:SAMPLE_ROWS])
            if key == "urls" or any(cell_kind(cell) for item in items for cell in _cells(item)):
                yield above + key, value


def _not_json(why: str, line: int) -> ListError:
    return ListError(f"line {line} is not valid JSON ({why})")
