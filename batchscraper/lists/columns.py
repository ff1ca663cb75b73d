"""Which column holds the URLs, and what the other columns mean."""

import re
from collections.abc import Sequence
from enum import IntEnum

from batchscraper.lists.limits import ListError
from batchscraper.model.entry import Entry
from batchscraper.model.spreadsheet import as_text
from batchscraper.model.urls import mask_passwords, unwrap

OUR_PREFIX = "batchscraper."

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


class Look(IntEnum):
    OTHER = 0
    HOST_NAME = 1  # shop.example/p, but also jane.doe
    URL = 2


class NoUrlColumn(ListError):
    pass


def look_of(cell: str) -> Look:
    text = unwrap(cell[:2000])
    if _WITH_SCHEME.match(text):
        return Look.URL
    return Look.HOST_NAME if _BARE.match(text) and not is_file_name(text) else Look.OTHER


def is_file_name(text: str) -> bool:
    return bool(_FILE_NAME.fullmatch(text))


def key_of(heading: str) -> str:
    """`Custom ID`, `customId` and `custom_id` are one heading."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unwrap(heading[:200]))
    return re.sub(r"[\s_-]+", "_", words).casefold()


def is_plain_heading(cell: str) -> bool:
    return key_of(cell) in _PLAIN_HEADINGS


def suggests_urls(heading: str) -> bool:
    key = key_of(heading)
    is_excuse = key.startswith(("no_", "not_"))  # a cell such as `no link yet`
    return not look_of(heading) and not is_excuse and bool(_URL_WORD.search(key))


def choose_url_column(
    names: Sequence[str], rows: Sequence[Sequence[str]], wanted: str | None
) -> int:
    """Judged from a sample of the rows. Raises ListError if there is none, or more than one."""
    if wanted:
        return _named(names, wanted)
    looks = [
        [look_of(row[i]) for row in rows if i < len(row) and row[i]] for i in range(len(names))
    ]
    counts = [sum(map(bool, column)) for column in looks]
    keys = [key_of(name) for name in names]
    if "url" in keys and (counts[keys.index("url")] or not any(counts) or _is_ours(names)):
        return keys.index("url")
    found = [i for i, count in enumerate(counts) if count]
    found = [i for i in found if Look.URL in looks[i] or suggests_urls(names[i])] or found
    # A stray URL among notes, or a column that is mostly blank, is no rival.
    found = [i for i in found if 2 * counts[i] >= len(looks[i]) or suggests_urls(names[i])] or found
    most = max((counts[i] for i in found), default=0)
    found = [i for i in found if 2 * counts[i] >= most]
    found = found or [i for i, name in enumerate(names) if suggests_urls(name) or len(names) == 1]
    if len(plain := [i for i in found if keys[i] in _PLAIN_HEADINGS]) == 1:
        return plain[0]
    if len(found) == 1:
        return found[0]
    if not found:
        raise NoUrlColumn(
            f"no column holds URLs (it has {listed(names)}); name one with url_column"
        )
    raise ListError(
        f"the URLs could be in any of {listed([names[i] for i in found])}; "
        f"name one with url_column, as in --url-column {listed([names[found[0]]])}"
    )


class Columns:
    """Turns a row's cells into an entry."""

    def __init__(self, names: Sequence[str], url: int | None) -> None:
        self.url = url
        self._width = len(names)
        keys = [key_of(name) if i != url else "" for i, name in enumerate(names)]
        self._custom_id = keys.index("custom_id") if "custom_id" in keys else None
        self._eligible = keys.index("eligible") if "eligible" in keys else None
        self._ours = _is_ours(names)
        others = [
            (i, name)
            for i, name in enumerate(names)
            if i not in (url, self._custom_id, self._eligible) and not name.startswith(OUR_PREFIX)
        ]
        self._named = [(i, name) for i, name in others if name != unnamed(i)]
        self._unnamed = [(i, name) for i, name in others if name == unnamed(i)]

    def entry(self, line: int, cells: list[str]) -> Entry:
        if len(cells) < self._width:
            cells = cells + [""] * (self._width - len(cells))
        if self._ours:
            cells = [_unguarded(cell) for cell in cells]
        others = {name: cells[i] for i, name in self._named}
        if self._unnamed:
            others |= {name: cells[i] for i, name in self._unnamed if cells[i]}
        if len(cells) > self._width:
            others |= {unnamed(i): cells[i] for i in range(self._width, len(cells)) if cells[i]}
        return Entry(
            line,
            "" if self.url is None else cells[self.url],
            None if self._custom_id is None else cells[self._custom_id] or None,
            self._eligible is None or _is_eligible(line, cells[self._eligible]),
            others or None,
        )


def unnamed(index: int) -> str:
    return f"column {index + 1}"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(mask_passwords(name[:300])[:60]) for name in names[:12])
    return shown + (", ..." if len(names) > 12 else "")


def _named(names: Sequence[str], wanted: str) -> int:
    if wanted in names:
        return names.index(wanted)
    keys = [key_of(name) for name in names]
    if key_of(wanted) in keys:
        return keys.index(key_of(wanted))
    if re.fullmatch(r"[0-9]{1,5}", wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise NoUrlColumn(f"it has no column {wanted!r}, only {listed(names)}")


def _is_ours(names: Sequence[str]) -> bool:
    """A queue file or results.csv."""
    is_results = list(names[:3]) == ["url", "status", "reason"] and "url_hash" in names
    return is_results or any(name.startswith(OUR_PREFIX) for name in names)


def _unguarded(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from running the cell."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


def _is_eligible(line: int, cell: str) -> bool:
    try:
        return _ELIGIBLE[cell.strip().lower()]
    except KeyError:
        message = f"line {line} has {listed([cell])} under eligible; write true or false"
        raise ListError(message) from None
