"""A batch as a Parquet file. `data` is a struct, typed by the contract's JSON Schema."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import IO, Any, NamedTuple

import orjson
import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from batchscraper.contracts import Contract, restore_contract
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch
from batchscraper.model.row import ROW_KEYS

_ROWS_PER_GROUP = 10_000
_CHARACTERS_PER_GROUP = 16 * 10**6
_MAX_DEPTH = 8

_TIME = pa.timestamp("ms", "UTC")
_NOTES = pa.list_(pa.struct(dict.fromkeys(("path", "code", "message"), pa.string())))
_NOT_TEXT = {
    "line": pa.int64(),
    "duplicate_of": pa.int64(),
    "redirects": pa.list_(pa.struct({"url": pa.string(), "status": pa.int32()})),
    "http_status": pa.int32(),
    "fetched_at": _TIME,
    "attempts": pa.int32(),
    "cached": pa.bool_(),
    "errors": _NOTES,
    "warnings": _NOTES,
    "input": pa.map_(pa.string(), pa.string()),
}


class _Column(NamedTuple):
    type: Any
    convert: Callable[[Any], Any]  # raises ValueError for a value that does not fit the type

    def cell(self, value: Any) -> Any:
        return None if value is None else self.convert(value)


def write_parquet(file: IO[bytes], ledger: Ledger, batch: Batch) -> None:
    contract = restore_contract(batch.contract)
    rows = (stored.row for stored in ledger.rows.for_export(batch))
    write_rows(file, rows, ROW_KEYS, [contract], contract.fields)


def write_rows(
    file: IO[bytes],
    rows: Iterable[Mapping[str, Any]],
    keys: Sequence[str],
    contracts: Sequence[Contract],
    fields: Sequence[str],
) -> None:
    """A field has the type that the first of the contracts to have it gives it."""
    typed = {n: c for each in reversed(contracts) for n, c in _data_columns(each).items()}
    columns = {name: typed[name] for name in fields}
    # Parquet has no struct without fields.
    data = pa.struct({name: each.type for name, each in columns.items()}) if columns else pa.null()
    types = {key: _NOT_TEXT.get(key, pa.string()) for key in keys}
    schema = pa.schema(types | {"data": data, "data_rest": pa.string()})
    with ParquetWriter(file, schema, compression="zstd") as writer:
        group: list[dict[str, Any]] = []
        size = 0
        for row in map(dict, rows):
            row["fetched_at"] = row["fetched_at"] and datetime.fromisoformat(row["fetched_at"])
            size += len(row.get("markdown") or "") + len(orjson.dumps([row["data"], row["input"]]))
            if row["data"] is not None:
                row["data"], row["data_rest"] = _typed(row["data"], columns)
            group.append(row)
            if len(group) >= _ROWS_PER_GROUP or size >= _CHARACTERS_PER_GROUP:
                writer.write_table(pa.Table.from_pylist(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_pylist(group, schema))


def _typed(
    data: dict[str, Any], columns: dict[str, _Column]
) -> tuple[dict[str, Any] | None, str | None]:
    """The values that fit their columns, and the others as JSON: an invalid row has such."""
    cells, rest = {}, {}
    for name, value in data.items():
        try:
            cells[name] = columns[name].cell(value)
        except (KeyError, ValueError, OverflowError):
            rest[name] = value
    return cells if columns else None, _json(rest) if rest else None


def _data_columns(contract: Contract) -> dict[str, _Column]:
    columns = dict.fromkeys(contract.fields, _AS_JSON)
    for root in contract.definition["schemas"]:
        for name, schema in _plain(root, root).get("properties", {}).items():
            if columns.get(name) is _AS_JSON:
                columns[name] = _column(schema, root, 0)
    return columns


def _column(schema: Any, root: dict[str, Any], depth: int) -> _Column:
    """A value that may have several types is kept as JSON text."""
    schema = _plain(schema, root) if depth < _MAX_DEPTH else {}
    named = schema.get("type", [])
    kinds = {*([named] if isinstance(named, str) else named)} - {"null"}
    kind = kinds.pop() if len(kinds) == 1 else None
    if kind == "array":
        item = _column(schema.get("items"), root, depth + 1)
        return _Column(pa.list_(item.type), _only(list, lambda items: [*map(item.cell, items)]))
    if kind == "object" and (properties := schema.get("properties")):
        parts = {name: _column(each, root, depth + 1) for name, each in properties.items()}
        return _Column(
            pa.struct({name: part.type for name, part in parts.items()}),
            _only(dict, lambda record: {key: parts[key].cell(v) for key, v in record.items()}),
        )
    if kind == "string" and schema.get("format") in ("date", "date-time"):
        kind = schema["format"]
    return _SCALARS.get(kind, _AS_JSON)


def _plain(schema: Any, root: dict[str, Any]) -> dict[str, Any]:
    """The schema behind a local $ref, or behind "this or null"."""
    for _ in range(_MAX_DEPTH):
        if not isinstance(schema, dict):
            break
        choices = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
        if "type" in schema or "properties" in schema:
            return schema
        if len(choices) == 1:
            schema = choices[0]
        elif (reference := schema.get("$ref", "")).startswith("#/"):
            schema = root
            for key in reference.split("/")[1:]:
                schema = schema.get(key) if isinstance(schema, dict) else None
        else:
            break
    return {}


def _only(kinds: Any, convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def checked(value: Any) -> Any:
        if not isinstance(value, kinds) or isinstance(value, bool) != (kinds is bool):
            raise ValueError
        return convert(value)

    return checked


def _integer(value: float) -> int:
    if value != int(value) or abs(value) >= 2**63:
        raise ValueError
    return int(value)


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()


_AS_JSON = _Column(pa.string(), _json)
_SCALARS: dict[str | None, _Column] = {
    "string": _Column(pa.string(), _only(str, str)),
    "number": _Column(pa.float64(), _only(int | float, float)),
    "integer": _Column(pa.int64(), _only(int | float, _integer)),
    "boolean": _Column(pa.bool_(), _only(bool, bool)),
    "date": _Column(pa.date32(), _only(str, date.fromisoformat)),
    "date-time": _Column(_TIME, _only(str, datetime.fromisoformat)),
}
