"""Rows as CSV records with fixed columns."""

from collections.abc import Mapping
from typing import Any

import orjson

from batchscraper.contracts import restore_contract
from batchscraper.model.batch import Batch
from batchscraper.model.row import ROW_KEYS, Row
from batchscraper.model.spreadsheet import MAX_CELL_CHARACTERS, as_text

# The byte-order mark is what makes Excel read the file as UTF-8.
CSV_ENCODING = "utf-8-sig"

_NESTED = ("data", "input")
_PLAIN_KEYS = [key for key in ROW_KEYS if key not in ("markdown", *_NESTED)]
_QUEUE_KEYS = ("status", "reason", "detail", "line")


class ResultColumns:
    """The columns of results.csv: the row without its Markdown, and each key of data and input."""

    def __init__(self, batch: Batch) -> None:
        contract = restore_contract(batch.contract)
        # These go last, so that the other columns stay where programs expect them.
        self._added = contract.added_fields
        self._fields = [field for field in contract.fields if field not in self._added]
        self._inputs = batch.columns
        self.names = [
            *_PLAIN_KEYS,
            *(f"data.{field}" for field in self._fields),
            *(f"input.{column}" for column in self._inputs),
            *(f"data.{field}" for field in self._added),
        ]

    def cells(self, row: Mapping[str, Any]) -> list[str]:
        data, other = row.get("data") or {}, row.get("input") or {}
        values = [*map(row.get, _PLAIN_KEYS), *map(data.get, self._fields)]
        values += [*map(other.get, self._inputs), *map(data.get, self._added)]
        # Most cells are null, or text that starts harmlessly, and are not worth a call.
        return [
            ""
            if value is None
            else value[:MAX_CELL_CHARACTERS]
            if type(value) is str and value[:1].isalnum()
            else cell(value)
            for value in values
        ]


class QueueColumns:
    """The columns of a queue file: the entry's own, then ours, which the list reader skips."""

    def __init__(self, batch: Batch) -> None:
        self._inputs = batch.columns
        ours = [f"batchscraper.{key}" for key in _QUEUE_KEYS]
        self.names = ["url", "custom_id", "eligible", *map(as_text, self._inputs), *ours]

    def cells(self, row: Row) -> list[str]:
        eligible = row["reason"] != "not_eligible"
        theirs = [row["url"], row["custom_id"], eligible, *map(row["input"].get, self._inputs)]
        return [*map(cell, theirs), *(cell(row.get(key)) for key in _QUEUE_KEYS)]


def cell(value: Any) -> str:
    if isinstance(value, str):
        return as_text(value)
    if value is None or value == []:
        return ""
    text = orjson.dumps(value, default=str).decode()
    return text if isinstance(value, int | float) else as_text(text)
