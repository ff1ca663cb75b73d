"""The workbook's columns: the list's own, and the contract's fields, each with its type."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from batchscraper.contracts import Contract
from batchscraper.export.workbook.sheets import Number, cell_of
from batchscraper.model.typed_numbers import readings_of

_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?")
# Digits that name something: 00417, a telephone number, a GTIN.
_CODE = re.compile(r"0\d.*|\+\d.*|\d{11,}|(\D*\d){16}.*")
_FORMAT_KINDS = {"date": "date", "date-time": "datetime"}


class OwnColumns:
    """The list's columns. All are text there, so each one's type is told from its cells."""

    def __init__(self, names: list[str], entries: Iterable[tuple[bool, Mapping[str, str]]]) -> None:
        """`entries` has, for each, whether it was given a custom_id, and its input."""
        self._inputs, self._has_ids = names, False
        kinds: dict[str, Counter[str]] = {name: Counter() for name in names}
        for has_id, cells in entries:
            self._has_ids |= has_id
            for name, text in cells.items():
                if text and name in kinds:
                    kinds[name][_kind(text)] += 1
        self._marks = {name: _decimal_marks(counts) for name, counts in kinds.items()}
        self.names = ["custom_id"] * self._has_ids + names

    def cells(self, row: Mapping[str, Any]) -> list[Any]:
        typed = [self._typed(name, row["input"].get(name, "")) for name in self._inputs]
        return [row["custom_id"]] * self._has_ids + typed

    def _typed(self, name: str, text: str) -> Any:
        if day := _DATE.fullmatch(text):
            return cell_of(text, "datetime" if day[1] else "date")
        if not (marks := self._marks[name]):
            return text
        readings = readings_of(text)
        if len(set(readings.values())) > 1:
            readings = {mark: readings[mark] for mark in marks}
        if len(set(readings.values())) != 1:
            return text
        mark, value = readings.popitem()
        return Number(value, len(text.partition(mark)[2]))


def _kind(text: str) -> str:
    """The word text or code, or else the decimal marks that the number can be read with."""
    if not (readings := readings_of(text)):
        return "text"
    return "code" if _CODE.fullmatch(text) else "".join(readings)


def _decimal_marks(kinds: Counter[str]) -> str:
    """The marks that a column's `1,299` may have; none for a column that is not of numbers."""
    if kinds["code"] or 2 * kinds["text"] >= kinds.total():
        return ""
    return "".join(mark for mark in ".," if kinds[mark]) or ".,"


def field_kinds(contract: Contract) -> dict[str, str | None]:
    """The type of each field, and of each field of a group, such as `items.price`."""
    kinds: dict[str, str | None] = {}
    declared = dict(contract.definition.get("fields", {}))
    if base := contract.base:
        kinds |= base.fields
        declared = {name: base.group_field(name) for name in base.groups} | declared
    for name, field in declared.items():
        kinds[name] = field.get("type") or _FORMAT_KINDS.get(
            field.get("shape", {}).get("format", "")
        )
        for key, member in field.get("fields", {}).items():
            kinds[f"{name}.{key}"] = member.get("type")
    return kinds
