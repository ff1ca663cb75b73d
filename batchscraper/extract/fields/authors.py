"""Finds an article's authors, in its markup or its byline."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from turbohtml import Element, Text

from batchscraper.contracts.paths import flat
from batchscraper.extract.dom.structured_data import Item, first_text
from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.credits import EDGE, Credits, Line
from batchscraper.extract.fields.dates import date_start
from batchscraper.extract.fields.names import (
    MAX_NAMES,
    after_label,
    is_person,
    name_key,
    names_in,
    stated_names,
)
from batchscraper.extract.fields.parsed import Found

_META = (
    "citation_author",
    "author",
    "article:author",
    "dc.creator",
    "dcterms.creator",
    "parsely-author",
    "sailthru.author",
)
_PROFILE_LINKS = ", ".join(
    f'a[href*="/{folder}/"]'
    for folder in ("author", "authors", "autor", "autoren", "auteur", "contributor", "contributors")
)
_NAMES = (
    '[rel~="author"], [itemprop~="author"], .username, .bigusername, .user-name, .vcard .fn,'
    f" {_PROFILE_LINKS}"
)
_BYLINES = (
    f'{_NAMES}, [class*="author" i], [class*="byline" i], [class*="autor" i], [class*="auteur" i],'
    ' [id*="author" i], [data-testid*="author" i]'
)
_BARE = re.compile(r"(?:[Bb]y|\w+:) \S+(?: [A-Z]\S+)?")
_NOT_THE_NAME = re.compile(r"(?i)avatar|title|role|job|position|descr|date|label|social|count")


def find_author(
    context: PageContext, items: list[Item], credits: Credits, site: set[str]
) -> Found | None:
    """The authors, separated by commas. `site` has the keys of the names that the site goes by.

    Markup often names the site or the account that posted; a person in the byline is then better.
    """
    claims = [found for found in _stated(context, items, credits, site) if found[0]]
    byline = next(filter(None, _labelled(credits.opening)), [])
    byline = [name for name in byline if not _is_site(name, site)] or byline
    for claim in claims:
        if " " in claim[0] and not _is_site(claim[0], site):
            # Markup often has room for one author, and the meta tag is often the same site-wide.
            has_more = byline[1:] and claim[0] in byline
            is_default = (
                claim[1] == "meta author"
                and byline
                and name_key(byline[0]) not in name_key(claim[0])
            )
            return (", ".join(byline), "page byline") if has_more or is_default else claim
    account = next((claim for claim in claims if not _is_site(claim[0], site)), None)
    for names in filter(None, chain([byline], _shown(credits))):
        shown = ", ".join(names)
        if not claims or ((names is byline or is_person(names[0])) and not _is_site(shown, site)):
            if not account or names is byline or name_key(account[0])[:4] in name_key(shown):
                return shown, "page byline"
            break
    return account or next(iter(claims), None)


def _is_site(name: str, site: set[str]) -> bool:
    name = name_key(name)
    return any(name in each or (each in name and len(each) > 3) for each in site)


def _stated(
    context: PageContext, items: list[Item], credits: Credits, site: set[str]
) -> Iterator[Found]:
    for item in items:
        authors = [
            author
            for author in flat(item.properties.get("author"))
            if not (element := getattr(author, "element", None)) or credits.is_own(element)
        ]
        yield (
            _joined([first_text(author) or "" for author in authors], site),
            f"{item.syntax} author",
        )
    for name in _META:
        values = context.meta.get(name, [])
        if name == "citation_author":  # "Family, Given", which a list would make ambiguous
            values = [" ".join(reversed(value.split(", ", 1))) for value in values]
        yield _joined(values, site), f"meta {name}"
    if context.meta.get("twitter:label1") == ["Written by"]:
        yield _joined(context.meta.get("twitter:data1", []), site), "meta twitter:data1"


def _joined(values: list[str], site: set[str]) -> str:
    names = dict.fromkeys(filter(None, (stated_names(value, site) for value in values[:100])))
    people = [name for name in names if not _is_site(name, site)]
    return ", ".join(islice(people or names, MAX_NAMES))


def _shown(credits: Credits) -> Iterator[list[str]]:
    """The names that the page shows, from the surest place to the least sure."""
    yield from map(_names_of, credits.nearest(_BYLINES))
    yield from _labelled(credits.lead_in[::-1])
    yield from _labelled(credits.closing)
    yield from _unlabelled(credits)


def _labelled(lines: list[Line]) -> Iterator[list[str]]:
    for number, line in enumerate(lines):
        rest = after_label(line.text)
        if rest is None:
            continue
        following = "" if rest else "".join(each.text for each in lines[number + 1 : number + 2])
        # "Von" and "By" also open sentences, so a lone word needs its own element or a date.
        is_apart = EDGE in line.text.removesuffix(rest)[-2:]
        is_dated = date_start(line.plain) is not None and len(line.text) < 100
        is_bare = bool(_BARE.fullmatch(line.text))
        yield names_in(
            rest or following, is_marked=bool(rest) and (is_apart or is_dated or is_bare)
        )


def _names_of(byline: Element) -> list[str]:
    inner = [each for each in byline.select(f'{_NAMES}, [class*="name" i]') if each.text.strip()]
    text = _text(byline)
    if (rest := after_label(text[:200])) and (names := names_in(rest, is_marked=True)):
        return names
    if inner:
        return names_in(_text(inner[0]), is_marked=True)
    if _NOT_THE_NAME.search(byline.attr("class") or "") and not byline.matches(_NAMES):
        return _after_date(text) if "date" in (byline.attr("class") or "") else []
    is_marked = len(text) < 40 and EDGE not in text
    return names_in(text, is_marked=is_marked) or _after_date(text)


def _text(element: Element) -> str:
    nodes = islice(element.descendants, 200)
    texts = (
        squeeze(node.data)
        for node in nodes
        if isinstance(node, Text) and node.parent and not node.parent.closest("script, style, svg")
    )
    return EDGE.join(filter(None, texts))[:400]


def _after_date(text: str) -> list[str]:
    if date_start(text) is None:
        return []
    parts = re.split(rf"[|•·—–{EDGE}]| [-/] ", text)
    names = (names_in(part, is_marked=False) for part in parts[:4] if date_start(part) is None)
    return next(filter(None, names), [])


def _unlabelled(credits: Credits) -> Iterator[list[str]]:
    """A full name with no label counts beside its portrait, or in one text with the date."""
    portraits = {
        name_key(image.attr("alt") or "") for image in credits.nearest("img[alt]", within=60)
    }
    for line in credits.opening[:8]:
        if name_key(line.text) in portraits and is_person(line.text):
            if not line.element.closest("h1, h2, h3"):
                yield [line.text]
        elif line.element.tag != "a":
            yield _after_date(line.text.partition(EDGE)[0])
