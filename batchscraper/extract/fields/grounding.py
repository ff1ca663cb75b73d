"""Checks that a language model's answer is on the page."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from batchscraper.contracts.definition import Field, Schema
from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.numbers import Amount, amounts, multiplier
from batchscraper.extract.fields.values import UnreadableError, read_value

_NUMERIC = ("number", "integer", "price")
_DATED = ("date", "datetime")
# In scripts written with spaces, a quotation must not begin or end inside a word.
_LETTER = "[0-9A-Za-zÀ-ӿ]"
_NEXT_WORD = re.compile(r" ?[^\W\d]+")
_TARGET = re.compile(r"https?://[^\s()<>]+")


class PromptText:
    """The text that the model was shown, without and with its links."""

    def __init__(self, text: str, with_links: str, context: PageContext) -> None:
        self._text, self._with_links, self._context = text, with_links, context
        self._folded = _folded(text)

    def value_of(self, answer: Any, shape: Schema) -> Any:
        """The answer as a value of the shape's type. Raises UnreadableError unless on the page."""
        kind = "text" if shape["type"] in ("any", "object") else shape["type"]
        field = cast(Field, shape)
        value = read_value(answer, kind, field, self._context)
        # Models rewrite numbers and dates, and 39 is no quotation of 139.00: values are compared.
        is_quoted = kind not in (*_NUMERIC, "url") and self._quotes(str(answer))
        if is_quoted or value in self._values(kind, field):
            return squeeze(value) if kind == "text" else value
        raise UnreadableError("it is not on the page.")

    def _quotes(self, answer: str) -> bool:
        quotation = _folded(answer)
        before = f"(?<!{_LETTER})" if re.match(_LETTER, quotation) else ""
        after = f"(?!{_LETTER})" if re.match(_LETTER, quotation[-1:]) else ""
        return bool(quotation and re.search(before + re.escape(quotation) + after, self._folded))

    def _values(self, kind: str, field: Field) -> Iterator[Any]:
        for candidate in self._candidates(kind):
            with suppress(UnreadableError):
                yield read_value(candidate, kind, field, self._context)

    def _candidates(self, kind: str) -> list[str]:
        text = self._text
        if kind == "url":
            return _TARGET.findall(self._with_links)
        if kind in _DATED:
            return text.splitlines()
        if kind == "currency":
            return [amount.sign for amount in amounts(text) if amount.sign]
        if kind in _NUMERIC:
            return [_as_written(text, amount) for amount in amounts(text)]
        return []


def _as_written(text: str, amount: Amount) -> str:
    """The amount with its minus, and with the word that multiplies it."""
    before = text[max(0, amount.start - 2) : amount.start]
    is_negative = before.endswith(("-", "−")) and not before[:-1].isalnum()
    word = _NEXT_WORD.match(text, amount.end) if multiplier(text, amount) > 1 else None
    return text[amount.start - is_negative : word.end() if word else amount.end]


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
