"""From a page's text to a value of a field's type."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from batchscraper.contracts.definition import Field
from batchscraper.contracts.field_types import CAN_BE_ORDERED
from batchscraper.contracts.rules import preview
from batchscraper.extract.dom.text import set_of
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code
from batchscraper.extract.fields.dates import AmbiguousDateError, find_datetime
from batchscraper.extract.fields.numbers import (
    NUMBER,
    Amount,
    amounts,
    multiplier,
    to_multiple,
    to_number,
)
from batchscraper.extract.fields.separators import (
    either,
    language_mark,
    number_mark,
    price_readings,
)

_TRUE = set_of("true yes y 1 on ja oui sí si sim да はい 是 ✓ ✔")
_FALSE = set_of("false no n 0 off nein non não nee nej нет いいえ 否 ✗ ✘")
_LONGEST_VALUE = 2000
_SCIENTIFIC = re.compile(r"[-+]?\d{1,20}(?:\.\d{1,20})?[eE][-+]?\d\d?")
_MINUS = re.compile(r"(?<![^\W_])[-−][$€£¥₹]?\Z")


class UnreadableError(ValueError):
    """A text that is no value of its field's type. The message is for the row's warnings."""


def read_value(raw: Any, kind: str, field: Field, context: PageContext) -> Any:
    """The value of the type `kind` in `raw`, which is text or a value from JSON."""
    if isinstance(raw, dict | list):
        raise UnreadableError(f"{preview(raw)} is not a single value; make the path longer.")
    if isinstance(raw, bool):
        raw = str(raw).lower()
    elif isinstance(raw, int | float) and kind in ("number", "price", "integer"):
        return _as_integer(raw, str(raw)) if kind == "integer" else raw
    text = str(raw)
    if kind == "text":
        return text
    if kind != "url":
        text = text[:_LONGEST_VALUE]
    value = _READERS[kind](text, field, context) if text.strip() else None
    if value is None:
        raise UnreadableError(f"{preview(text)} is not a valid {kind}.")
    return value


def _number(text: str, field: Field, context: PageContext) -> float | None:
    if _SCIENTIFIC.fullmatch(text.strip()):
        return float(text)
    found = NUMBER.search(text)
    if not found:
        return None
    mark = field["decimal"] if "decimal" in field else number_mark(text, context)
    number = to_number(found[0], mark)
    return -number if number and _MINUS.search(text, 0, found.start()) else number


def _integer(text: str, field: Field, context: PageContext) -> int | None:
    if text.strip().isdecimal():  # a long id would lose digits as a float
        return int(text)
    # A count has no decimals, so 1.234 is over a thousand in any language.
    number = _number(text, {"decimal": field.get("decimal", "")}, context)
    return None if number is None else _as_integer(number, text)


def _as_integer(number: float, text: str) -> int:
    if number % 1:
        raise UnreadableError(f"{preview(text)} is not a whole number.")
    return int(number)


def _price(text: str, field: Field, context: PageContext) -> float | None:
    found = [amount for amount in amounts(text) if not text[amount.end :].lstrip().startswith("%")]
    # In 3万5000円 the sign is that of both parts.
    signed = [each for each in found if each.sign or text.startswith(("万", "億"), each.end)]
    prices = {_value_of(amount, text, field, context): amount for amount in signed or found}
    if len(prices) > 1:
        raise UnreadableError(f"{preview(text)} holds several prices; narrow the selector.")
    for price, amount in prices.items():
        is_negative = text[: amount.start] in ("-", "−")
        return -price if price and is_negative else price
    return None


def _value_of(amount: Amount, text: str, field: Field, context: PageContext) -> float | None:
    times = multiplier(text, amount)
    if "decimal" in field or times > 1:
        return to_multiple(amount.digits, field.get("decimal") or language_mark(context), times)
    readings = price_readings(amount, context)
    if len(readings) > 1:
        raise UnreadableError(f"{preview(text)} could be {either(readings)}; set decimal.")
    return readings[0] if readings else None


def _currency(text: str, field: Field, context: PageContext) -> str | None:
    sign = next((amount.sign for amount in amounts(text) if amount.sign), text)
    return currency_code(sign, context)


def _availability(text: str, field: Field, context: PageContext) -> str | None:
    from batchscraper.extract.fields.availability import availability_in_markup

    return availability_in_markup(text)


def _boolean(text: str, field: Field, context: PageContext) -> bool | None:
    word = text.strip(" .!").lower()
    if word in _TRUE or word in _FALSE:
        return word in _TRUE
    stock = _availability(text, field, context)
    return stock in CAN_BE_ORDERED if stock else None


def _parse_datetime(text: str, field: Field, context: PageContext) -> datetime | None:
    try:
        if "date_format" in field:
            return datetime.strptime(text.strip(), field["date_format"])
        return find_datetime(text, context.locale)
    except AmbiguousDateError:
        raise UnreadableError(
            f"{preview(text)} could be day or month first; set date_format."
        ) from None
    except ValueError:
        return None


def _date(text: str, field: Field, context: PageContext) -> str | None:
    moment = _parse_datetime(text, field, context)
    return moment.date().isoformat() if moment else None


def _datetime(text: str, field: Field, context: PageContext) -> str | None:
    moment = _parse_datetime(text, field, context)
    if not moment:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).isoformat().replace("+00:00", "Z")


_READERS: dict[str, Callable[[str, Field, PageContext], Any]] = {
    "number": _number,
    "integer": _integer,
    "price": _price,
    "currency": _currency,
    "availability": _availability,
    "boolean": _boolean,
    "date": _date,
    "datetime": _datetime,
    "url": lambda text, field, context: context.absolute(text),
}
