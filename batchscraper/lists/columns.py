"""A table's columns: what their headings and cells look like, and how a row becomes an entry."""

import re
from collections.abc import Sequence
from enum import IntEnum

from batchscraper.lists.limits import ListError
from batchscraper.model.entry import Entry, make_entry
from batchscraper.model.spreadsheet import ITEM_COLUMNS, as_text
from batchscraper.model.urls import mask_passwords, unwrap

OWN_PREFIX = "batchscraper."

_WITH_SCHEME = re.compile(r"https?://|www\.\w", re.IGNORECASE)
_BARE = re.compile(
    r"(?://)?(?:(?:[\w-]{1,63}\.){1,10}(?:[^\W\d_]{2,24}|xn--[\w-]+)\.?"
    r"|localhost|\d{1,3}(?:\.(?:[1-9]\d{0,2}|0)){3}|\[[0-9a-f:]+\])(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(
    r"[^/]*\.(?:txt|text|csv|tsv|tab|xls[xmb]?|ods|json|jsonl|ndjson|xml|gz|html?|lst|list|urls"
    r"|dat|log|ya?ml|pdf|docx?|jpe?g|png|gif|webp|svg)",
    re.IGNORECASE,
)
_PLAIN_HEADINGS = frozenset({"url", "urls", "uri", "link", "links", "href", "address", "loc"})
_URL_WORD = re.compile(
    r"(?:^|_)(?:ur[li]|link|href|address|loc|domain|host|(?:web)?site|(?:home|web)?page)s?(?:_|$)"
)
# Spreadsheets write booleans in their user's language.
_FALSE = "false f no n 0 0.0 off falsch faux falso onwaar fałsz ложь nein non não nee"
_TRUE = "true t yes y 1 1.0 on x wahr vrai verdadero verdadeiro vero waar prawda истина ja oui sí"
_ELIGIBLE = {"": True} | dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)


class CellKind(IntEnum):
    """How much a cell looks like a URL. Only OTHER is false."""

    OTHER = 0
    HOST_NAME = 1  # shop.example/p, but also jane.doe
    URL = 2


def cell_kind(cell: str) -> CellKind:
    text = unwrap(cell[:2000])
    if _WITH_SCHEME.match(text):
        return CellKind.URL
    return CellKind.HOST_NAME if _BARE.match(text) and not is_file_name(text) else CellKind.OTHER


def is_file_name(text: str) -> bool:
    return bool(_FILE_NAME.fullmatch(text))


def heading_key(heading: str) -> str:
    """A heading in normal form: `Custom ID`, `customId` and `custom_id` are one."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unwrap(heading[:200]))
    return re.sub(r"[\s_-]+", "_", words).casefold()


def is_plain_heading(cell: str) -> bool:
    """Whether it is just a word for URL, such as `Link` or `href`."""
    return heading_key(cell) in _PLAIN_HEADINGS


def suggests_urls(heading: str) -> bool:
    """Whether a heading has such a word in it, as `Product page` does."""
    key = heading_key(heading)
    is_negated = key.startswith(("no_", "not_"))  # a cell such as `no link yet`
    return not cell_kind(heading) and not is_negated and bool(_URL_WORD.search(key))


class Columns:
    """Turns a row's cells into an entry."""

    def __init__(self, names: Sequence[str], url: int | None) -> None:
        self.url = url
        self._width = len(names)
        keys = [heading_key(name) if i != url else "" for i, name in enumerate(names)]
        self._custom_id = keys.index("custom_id") if "custom_id" in keys else None
        self._eligible = keys.index("eligible") if "eligible" in keys else None
        self._is_own_export = is_own_export(names)
        others = [
            (i, name)
            for i, name in enumerate(names)
            if i not in (url, self._custom_id, self._eligible) and not name.startswith(OWN_PREFIX)
        ]
        self._named = [(i, name) for i, name in others if name != default_name(i)]
        self._unnamed = [(i, name) for i, name in others if name == default_name(i)]

    def entry(self, line: int, cells: list[str]) -> Entry:
        if len(cells) < self._width:
            cells = cells + [""] * (self._width - len(cells))
        if self._is_own_export:
            cells = [_unescaped(cell) for cell in cells]
        others = {}
        for i, name in self._named:  # a comprehension would cost a call
            others[name] = cells[i]
        if self._unnamed:
            others |= {name: cells[i] for i, name in self._unnamed if cells[i]}
        if len(cells) > self._width:
            others |= {
                default_name(i): cells[i] for i in range(self._width, len(cells)) if cells[i]
            }
        url = "" if self.url is None else cells[self.url]
        custom_id = None if self._custom_id is None else cells[self._custom_id] or None
        eligible = self._eligible is None or _is_eligible(line, cells[self._eligible])
        return make_entry((line, url, custom_id, eligible, others or None))


def default_name(index: int) -> str:
    return f"column {index + 1}"


def quote_names(names: Sequence[str]) -> str:
    """Names for a message: quoted, shortened, and without passwords."""
    shown = ", ".join(repr(mask_passwords(name[:300])[:60]) for name in names[:12])
    return shown + (", ..." if len(names) > 12 else "")


def is_own_export(names: Sequence[str]) -> bool:
    """Whether these are the headings of a queue file, of results.csv or of items.csv."""
    is_results = list(names[:3]) == ["url", "status", "reason"] and "url_hash" in names
    return (
        is_results or is_items_export(names) or any(name.startswith(OWN_PREFIX) for name in names)
    )


def is_items_export(names: Sequence[str]) -> bool:
    return tuple(names[: len(ITEM_COLUMNS)]) == ITEM_COLUMNS


def _unescaped(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from running the cell."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


def _is_eligible(line: int, cell: str) -> bool:
    try:
        return _ELIGIBLE[cell.strip().lower()]
    except KeyError:
        message = f"line {line} has {quote_names([cell])} under eligible; write true or false"
        raise ListError(message) from None
