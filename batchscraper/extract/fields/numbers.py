"""Finds numbers and amounts of money in text, in the formats of any country."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from batchscraper.extract.currency_signs import DOT_DECIMAL, SIGNS, THOUSANDTHS
from batchscraper.extract.dom.text import CENTS_MARK

NUMBER = re.compile(
    rf"""(?<![\d.,])(?:
        \d{{1,3}}(?:[ \xa0\u202f'’]\d{{3}}(?!\d)){{1,4}}(?:[.,]\d{{1,2}}(?!\d))?
      | \d{{1,20}}(?:[.,٫٬]\d{{1,20}}){{0,6}}
      | (?<!\w)[.,]\d{{1,2}}(?!\d)
    )(?:[.,]?\ ?{CENTS_MARK}\ ?\d\d)?(?!\d)
    | (?<=[^\W\d][.,])\d{{1,20}}(?:[.,]\d{{1,20}}){{0,6}}(?!\d)  # Rs.499
    """,
    re.VERBOSE,
)
_SEPARATORS = str.maketrans({"٫": ".", "٬": ",", **dict.fromkeys(" \xa0\u202f'’")})
_DIGIT = re.compile(r"\d")
_NO_CENTS = re.compile(r"[.,] ?[-–—=]{1,2}(?!\d)")
# A lone letter counts only if it touches the number: in "$20 M" it is a size.
_MULTIPLIERS = {
    10**3: r"[Kk]| ?(?:thousand|Tsd)",
    10**4: r" ?[万萬]",
    10**5: r" ?(?i:lakhs?|lacs?)",
    10**6: r"[Mm]| ?(?i:millions?|millionen|millones|milioni|miljoen|mio|mln)",
    10**7: r" ?(?i:crores?)| ?Cr",
    10**8: r" ?[億亿]",
    10**9: r"B| ?(?i:billions?|bn|mrd)",
}
_MULTIPLIER = re.compile(
    r"(?:[-–]\d[\d.,]{0,8})?"  # in $90-120K it is that of both ends
    f"(?:{'|'.join(f'({words})' for words in _MULTIPLIERS.values())})"
    r"(?:(?<=[万萬億亿])|(?![\w²³]))"
)


class Amount(NamedTuple):
    """A number in a text, with its currency sign if it has one."""

    start: int  # of the number with its sign
    end: int
    digits: str
    sign: str | None
    is_sign_last: bool = False


def to_number(digits: str, decimal: str | None) -> float | None:
    """The value of a NUMBER. `decimal` settles 1,234 and 1.234; None takes both for thousands."""
    text = digits.translate(_SEPARATORS)
    if CENTS_MARK in text:
        whole, _, cents = text.partition(CENTS_MARK)
        return float(f"{re.sub('[.,]', '', whole)}.{cents}")
    marks = re.findall("[.,]", text)
    *groups, last = re.split("[.,]", text)
    if not marks:
        return float(text)
    if len(marks) == 1:
        may_group = len(last) == 3 and 1 <= len(groups[0]) <= 3 and int(groups[0]) > 0
        is_decimal = not may_group or marks[0] == decimal
    else:
        is_decimal = marks[-1] != marks[-2]
    whole_groups = groups if is_decimal else [*groups, last]
    # India groups by two before the last three. Anything else is a date or a version.
    if len(whole_groups) > 1 and (
        len(whole_groups[-1]) != 3 or any(len(group) not in (2, 3) for group in whole_groups[1:])
    ):
        return None
    return float("".join(whole_groups) + (f".{last}" if is_decimal else ""))


def to_multiple(digits: str, decimal: str, times: int) -> float | None:
    """The value of a NUMBER times its multiplier, without the error that floats would add."""
    number = to_number(digits, decimal)
    return number and float(Decimal(str(number)) * times)


def to_price(digits: str, currency: str | None) -> float | None:
    """The value of a price. Few currencies have three decimals, so 1.299 is mostly 1299."""
    if currency in THOUSANDTHS:
        return to_number(digits, "," if currency == "TND" and "." not in digits else ".")
    return to_number(digits, "." if currency in DOT_DECIMAL else None)


def multiplier(text: str, amount: Amount) -> int:
    """What the word after an amount multiplies it by, as in $450K. 1 if there is none."""
    word = None if amount.is_sign_last else _MULTIPLIER.match(text, amount.end)
    return list(_MULTIPLIERS)[word.lastindex - 1] if word and word.lastindex else 1


def amounts(text: str) -> Iterator[Amount]:
    """Every number of the text, with the currency sign that belongs to it, if any."""
    before, after = _sign_patterns()
    taken = 0
    for number in _numbers(text):
        start, end, digits = number.start(), number.end(), number[0]
        if start < taken:
            continue
        if dash := _NO_CENTS.match(text, end):
            end = dash.end()
        prefix = before.search(text, max(taken, start - 9), start)
        suffix = after.match(text, end)
        sign = None
        if prefix:
            start, sign = prefix.start(), prefix[1].replace(" ", "")
            if suffix and len(suffix[1]) == 3 and suffix[1].isupper():  # $20 CAD
                end, sign = suffix.end(), suffix[1]
        elif suffix and (cents := _cents_after_sign(text, suffix)):
            end, sign, digits = cents.end(), suffix[1], digits + CENTS_MARK + cents[1]
        elif suffix and not _starts_next_amount(text, suffix.end()):
            end, sign = suffix.end(), suffix[1]
        taken = end
        yield Amount(start, end, digits, sign, bool(sign and not prefix))


def _numbers(text: str) -> Iterator[re.Match[str]]:
    """As NUMBER.finditer, which would try every letter of the text."""
    position = 0
    while (digit := _DIGIT.search(text, position)) and (
        number := NUMBER.search(text, max(position, digit.start() - 1))
    ):
        yield number
        position = number.end()


def _cents_after_sign(text: str, suffix: re.Match[str]) -> re.Match[str] | None:
    """France writes 19€99."""
    cents = re.compile(rf"(?: ?{CENTS_MARK} ?)?(\d\d)(?![.,]?\d| ?[%€])")
    is_whole = not re.search(r"[.,]\d\d?$", text[max(0, suffix.start() - 3) : suffix.start()])
    found = cents.match(text, suffix.end()) if suffix[1] == "€" and is_whole else None
    return found if found and (suffix[0] == "€" or CENTS_MARK in found[0]) else None


def _starts_next_amount(text: str, position: int) -> bool:
    """In `size 10 $20` the sign is the 20's. In `10 € 20 €` each number has its own."""
    following = NUMBER.match(text, position + text.startswith(" ", position))
    if not following or re.match(" ?%", text[following.end() : following.end() + 2]):
        return False
    is_tight = following.start() == position
    return (is_tight or "." in following[0] or "," in following[0]) and not (
        _sign_patterns()[1].match(text, following.end())
    )


@cache
def _sign_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For a sign before a number, and for one after it. Letters must be a word of their own."""
    edge = "[A-Za-zÀ-ӿ]"
    apart = f"(?!(?<={edge}){edge})"
    leading = "|".join(
        re.sub(r"(?<=[A-Z]{2})\\\$", r" ?\\$", re.escape(sign))  # US $20
        for sign in SIGNS
        if sign not in (":-", "元", "円", "원", "đ")
    )
    trailing = "|".join(re.escape(sign) for sign in SIGNS if sign != "R")
    return re.compile(rf"{apart}({leading}) ?\Z"), re.compile(rf" ?({trailing}){apart}")
