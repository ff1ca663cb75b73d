"""A history's lines as CSV or JSON Lines."""

import codecs
import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

import orjson

from batchscraper.export.tabular import cell

HISTORY_KEYS = ("batch", "url", "fetched_at", "status", "reason", "data", "input", "custom_id")
_FIRST_KEYS = HISTORY_KEYS[:5]


def write_history_csv(
    file: IO[bytes],
    lines: Iterable[Mapping[str, Any]],
    fields: Sequence[str],
    inputs: Sequence[str],
) -> None:
    """`data` and `input` have a column for each key, as in results.csv."""
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    nested = [f"data.{name}" for name in fields] + [f"input.{name}" for name in inputs]
    writer.writerow([*_FIRST_KEYS, *nested, "custom_id"])
    for line in lines:
        values = [*map(line.get, _FIRST_KEYS), *map((line["data"] or {}).get, fields)]
        values += [*map(line["input"].get, inputs), line["custom_id"]]
        writer.writerow(["" if value is None else cell(value) for value in values])


def write_json_lines(file: IO[bytes], lines: Iterable[Mapping[str, Any]]) -> None:
    file.writelines(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines)
