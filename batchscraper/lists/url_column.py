"""Chooses the column of a table that holds the URLs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from batchscraper.lists.columns import (
    CellKind,
    cell_kind,
    heading_key,
    is_items_export,
    is_own_export,
    is_plain_heading,
    quote_names,
    suggests_urls,
)
from batchscraper.lists.limits import ListError

_PICTURE = re.compile(r"image|img|photo|picture|thumb|cover|logo|icon")


class UnclearColumn(ListError):
    """The user has to say which column holds the URLs. `choices` are values for url_column."""

    def __init__(self, cause: str, choices: Sequence[str], advice: str | None = None) -> None:
        super().__init__(f"{cause}; {advice}" if advice else cause)
        self.cause, self.choices = cause, choices


class NoUrlColumn(UnclearColumn):
    """A table has no column of URLs, or not the one that was named."""


def choose_url_column(
    names: Sequence[str], rows: Sequence[Sequence[str]], wanted: str | None
) -> int:
    """The index of the URL column: the `wanted` one, or else the one that a sample of rows shows.

    Raises ListError if there is none, or more than one.
    """
    if wanted:
        return _named(names, wanted)
    columns = [_Column.of(index, name, rows) for index, name in enumerate(names)]
    if is_items_export(names):
        return _members_urls(columns, names)
    called_url = next((column for column in columns if heading_key(column.name) == "url"), None)
    has_no_urls = not any(column.urls for column in columns)
    if called_url and (called_url.urls or has_no_urls or is_own_export(names)):
        return called_url.position
    return _only_one(_by_content(columns) or _by_heading(columns), names).position


class _Column(NamedTuple):
    """What a sample shows of one column."""

    position: int
    name: str
    filled: int  # cells that are not empty
    urls: int  # cells that look like a URL or a host name
    has_full_url: bool

    @classmethod
    def of(cls, position: int, name: str, rows: Sequence[Sequence[str]]) -> Self:
        kinds = [cell_kind(row[position]) for row in rows if position < len(row) and row[position]]
        return cls(position, name, len(kinds), sum(map(bool, kinds)), CellKind.URL in kinds)


def _members_urls(columns: list[_Column], names: Sequence[str]) -> int:
    """In items.csv, `url` is the page that lists the members, and theirs are under `data.`."""
    own = [c._replace(name=c.name[5:]) for c in columns if c.name.startswith("data.")]
    named = [column for column in own if is_plain_heading(column.name) and column.urls]
    found = named or [column for column in own if column.name == "url"] or _by_content(own)
    pages = [c for c in found if not _PICTURE.search(heading_key(c.name))]
    return _only_one([columns[column.position] for column in named[:1] or pages], names).position


def _by_content(columns: list[_Column]) -> list[_Column]:
    found = [column for column in columns if column.urls]
    found = _prefer(found, lambda column: column.has_full_url)
    # A stray URL among notes, or a column that is mostly blank, is no rival.
    found = _prefer(found, lambda column: 2 * column.urls >= column.filled)
    most = max((column.urls for column in found), default=0)
    return [column for column in found if 2 * column.urls >= most]


def _prefer(columns: list[_Column], test: Callable[[_Column], bool]) -> list[_Column]:
    """Those that pass the test or have a heading that suggests URLs; all, if there are none."""
    return [column for column in columns if test(column) or suggests_urls(column.name)] or columns


def _by_heading(columns: list[_Column]) -> list[_Column]:
    return [column for column in columns if suggests_urls(column.name) or len(columns) == 1]


def _only_one(found: list[_Column], names: Sequence[str]) -> _Column:
    plain = [column for column in found if is_plain_heading(column.name)]
    if len(plain) == 1:
        return plain[0]
    if len(found) == 1:
        return found[0]
    if not found:
        raise NoUrlColumn(
            f"no column holds URLs (it has {quote_names(names)})", names, "name one with url_column"
        )
    raise UnclearColumn(
        f"the URLs could be in any of {quote_names([column.name for column in found])}",
        names,
        f"name one with url_column, as in --url-column {quote_names([found[0].name])}",
    )


def _named(names: Sequence[str], wanted: str) -> int:
    if wanted in names:
        return names.index(wanted)
    keys = [heading_key(name) for name in names]
    if heading_key(wanted) in keys:
        return keys.index(heading_key(wanted))
    if re.fullmatch(r"[0-9]{1,5}", wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise NoUrlColumn(f"it has no column {wanted!r}, only {quote_names(names)}", names)
