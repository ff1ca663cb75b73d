"""A caller's items as entries. One that is malformed is rejected by itself, and keeps its place."""

import io
import json
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from batchscraper.lists.formats import read_entries
from batchscraper.lists.limits import ListError
from batchscraper.model.entry import Entry
from batchscraper.model.errors import InputError

MAX_ITEMS = 100_000
MAX_ID_CHARACTERS = 1000
# Each metadata key is a column of the batch's CSV.
MAX_METADATA_KEYS = 200
_KEYS = ("url", "custom_id", "metadata")


class Item(NamedTuple):
    """A submitted item as a list entry, with its fault if it is malformed."""

    entry: Entry
    fault: str | None = None  # ends the sentence "The item ..."


def read_items(given: Sequence[Any]) -> list[Item]:
    """Each is a URL, or an object with url, and optionally custom_id and metadata."""
    _check_count(len(given))
    columns: set[str] = set()
    return [_item(line, each, columns) for line, each in enumerate(given, 1)]


def read_list(text: str, url_column: str | None) -> list[Item]:
    """The text of a list file, in any of the formats that `run` reads."""
    try:
        entries = read_entries(io.BytesIO(text.encode(errors="replace")), "", url_column)
        items = [Item(entry) for entry in islice(entries, MAX_ITEMS + 1)]
    except ListError as error:
        raise InputError(f"Cannot read the list: {error}.") from None
    _check_count(len(items))
    return items


def _check_count(count: int) -> None:
    if not count:
        raise InputError("There are no items; give at least one URL.")
    if count > MAX_ITEMS:
        raise InputError(f"There are over {MAX_ITEMS:,} items; split them into several batches.")


def _item(line: int, given: Any, columns: set[str]) -> Item:
    fields = given if isinstance(given, dict) else {"url": given}
    url, custom_id, metadata = map(fields.get, _KEYS)
    fault = _fault(fields, columns)
    written = url if isinstance(url, str) else _as_text(given)
    name = None if custom_id is None else _storable(_as_text(custom_id)[:MAX_ID_CHARACTERS])
    other = None
    if metadata and not fault:
        columns.update(metadata)
        other = {_storable(key): _storable(_as_text(value)) for key, value in metadata.items()}
    if (storable := _storable(written)) != written:
        fault = fault or "has half of a surrogate pair in its url"
    return Item(Entry(line, storable, name, True, other), fault)


def _fault(fields: dict[str, Any], columns: set[str]) -> str | None:
    url, custom_id, metadata = map(fields.get, _KEYS)
    if not isinstance(url, str):
        return "is neither a URL nor an object whose url is a string"
    if unknown := [key for key in fields if key not in _KEYS]:
        return f"has the unknown key {unknown[0][:40]!a} (it may have {', '.join(_KEYS)})"
    if custom_id is not None and type(custom_id) not in (str, int):
        return "has a custom_id that is neither a string nor a whole number"
    if isinstance(custom_id, str) and len(custom_id) > MAX_ID_CHARACTERS:
        return f"has a custom_id of over {MAX_ID_CHARACTERS} characters"
    if metadata is not None and not isinstance(metadata, dict):
        return "has metadata that is not an object"
    if metadata and len(columns) + len(metadata.keys() - columns) > MAX_METADATA_KEYS:
        return f"takes the batch over {MAX_METADATA_KEYS} different metadata keys"
    return None


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _storable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
