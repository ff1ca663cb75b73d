"""The list's own columns as the bounds of rules: `price = { min = "input.Our price" }`."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from difflib import get_close_matches

from batchscraper.model.errors import InputError
from batchscraper.model.reading import Note
from batchscraper.model.typed_numbers import readings_of

PREFIX = "input."
_SIGN = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿]|[A-Z]{3}|(?:kr|Fr|Rs)\.?|zł|Kč|Ft|lei|円|元"
_AMOUNT = re.compile(rf"({_SIGN})?\s?(.*?)(?:[.,][-–]{{1,2}})?\s?({_SIGN})?", re.DOTALL)
_CODES = {"€": "EUR", "£": "GBP", "US$": "USD"}
_LONGEST_CELL = 80


class CellError(ValueError):
    """A cell that cannot be a bound. The message says why."""


def cell_in(entry: Mapping[str, str], column: str) -> str:
    """The column's cell, empty if the entry has none."""
    return entry.get(_find(column, entry) or "", "").strip()


def check_columns(wanted: Iterable[str], columns: Collection[str]) -> None:
    """Raises InputError if the list lacks a column that a rule names."""
    for name in wanted:
        if not _find(name, columns):
            close = get_close_matches(name, columns, n=1)
            others = ", ".join(columns)[:200] or "none"
            hint = f"did you mean {close[0]}?" if close else f"its other columns are: {others}."
            raise InputError(f"A rule names {PREFIX}{name}, which the list lacks; {hint}")


def unchecked(wanted: Iterable[str], entry: Mapping[str, str]) -> list[Note]:
    """A warning for each column that gives its rule nothing to compare with."""
    return [
        Note(
            path=PREFIX + name,
            code="input_missing",
            message=f"The entry has no value in {name}, so its rule was not checked.",
        )
        for name in wanted
        if not cell_in(entry, name)
    ]


def read_number(cell: str, currency: object) -> float:
    """A number or an amount as people type it. `currency` is the page's. Raises CellError."""
    amount = _AMOUNT.fullmatch(cell) if len(cell) <= _LONGEST_CELL else None
    values = sorted(set(readings_of(amount[2]).values())) if amount else []
    if not amount or not values:
        raise CellError("is not a number")
    if len(values) > 1:
        low, high = values
        raise CellError(f"could be {low:g} or {high:.0f}; write {high:.0f}, or {low:.4f}")
    sign = amount[3] or amount[1] or ""
    code = _CODES.get(sign, sign)
    # A sign such as $ or kr fits many currencies, but is none of those that have their own.
    is_clear = re.fullmatch("[A-Z]{3}", code) or currency in _CODES.values()
    if code and currency and is_clear and code != currency and (code, currency) != ("$", "USD"):
        raise CellError(f"is in {code}, and the page's price in {currency}")
    return values[0]


def read_date(cell: str) -> str:
    try:
        return datetime.fromisoformat(cell).isoformat()
    except ValueError:
        raise CellError("is not a date such as 2026-03-01") from None


def _find(name: str, columns: Collection[str]) -> str | None:
    """Case and spaces do not matter, unless they tell two columns apart."""
    if name in columns:
        return name
    words = name.casefold().split()
    return next((column for column in columns if column.casefold().split() == words), None)
