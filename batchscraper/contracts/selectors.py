"""Selectors as users write them, checked when the contract is loaded."""

import re
from functools import lru_cache

# Scrapy users end a CSS selector this way out of habit.
_SCRAPY_ENDING = re.compile(r"::(?:text|attr\(\s*['\"]?([^\s'\")]+)['\"]?\s*\))\s*$")


@lru_cache(maxsize=1024)
def split_css(selector: str) -> tuple[str, str | None]:
    """The standard selector, empty for the element itself, and the attribute that it asks for."""
    ending = _SCRAPY_ENDING.search(selector)
    return (selector[: ending.start()].strip(), ending[1]) if ending else (selector, None)


def check_css(selector: str) -> None:
    import turbohtml

    try:
        turbohtml.parse("<p>").select(split_css(selector)[0] or "*")
    except ValueError as error:
        hint = "; write an XPath under xpath" if selector.startswith(("/", "./")) else ""
        raise ValueError(f"{error}{hint}") from None


def check_xpath(expression: str) -> None:
    import turbohtml

    try:
        turbohtml.parse("<p>").xpath(expression)
    except (ValueError, TypeError, NotImplementedError, re.error) as error:
        raise ValueError(f"{expression[:80]!r} is not a usable XPath: {error}") from None


def check_regex(pattern: str) -> None:
    import regex

    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"{pattern[:80]!r} is not a regular expression: {error}") from None
