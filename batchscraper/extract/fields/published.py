"""Finds the days on which an article was published and last changed."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import filterfalse

from turbohtml import Element

from batchscraper.extract.dom.structured_data import Item, first_text
from batchscraper.extract.dom.text import text_of
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.credits import Credits, Line
from batchscraper.extract.fields.dates import AmbiguousDateError, date_start, find_datetime
from batchscraper.extract.fields.names import after_label
from batchscraper.extract.fields.parsed import Found

_PUBLISHED_META = (
    "article:published_time",
    "og:article:published_time",
    "og:published_time",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dcterms.issued",
    "dcterms.created",
    "dc.date.created",
    "parsely-pub-date",
    "sailthru.date",
    "publish-date",
    "publish_date",
    "publishdate",
    "publication_date",
    "published-date",
    "pubdate",
)
_DATE_META = ("dc.date", "dcterms.date", "date")  # often the day on which the page was built
_MODIFIED_META = ("article:modified_time", "og:updated_time", "dcterms.modified", "last-modified")
_PUBLISHED_TAGS = '[itemprop~="datePublished"], [property$="datePublished"], .published, [pubdate]'
_DATE_TAGS = 'time, [class*="date" i], [class*="datum" i], [class*="publish" i], .submitted'
_CHANGED = re.compile(
    r"(?i)updat|modifi|edited|revis|reviewed|aktualis|änder|bearbeitet|\bstand\b|mise? à jour"
    r"|actualiz|atualiz|aggiorn|bijgewerkt"
)
_PUBLISHED = re.compile(
    r"(?i)publi[sczeé]|posted|created|veröffentlicht|erstellt|erschienen|geschrieben|pubblicat"
)
_OTHER_EVENT = re.compile(
    r"(?i)version|join|regist|since|seit\b|until|deadline|expire|born\b|\bbis\b"
)
_URL_DATE = re.compile(r"/((?:19|20)\d\d)([/-]?)([01]\d)\2([0-3]\d)[/-]")
_SHORT_YEAR = re.compile(r"(?<![\w.])(\d\d?\.\d\d?\.)([0-3]\d)(?![\d.])")


def find_dates(
    context: PageContext, items: list[Item], credits: Credits
) -> tuple[Found | None, Found | None]:
    """The day of publication and that of the last change, each with its source."""
    modified = _first(context, _modified(context, items, credits))
    return _first(context, _published(context, items, credits)), modified


def _first(context: PageContext, claims: Iterable[Found]) -> Found | None:
    for text, source in claims:
        try:
            moment = find_datetime(_SHORT_YEAR.sub(r"\g<1>20\2", text or ""), context.locale)
        except AmbiguousDateError:
            continue
        if moment and moment.year > 1970:
            return moment.date().isoformat(), source
    return None


def _published(context: PageContext, items: list[Item], credits: Credits) -> Iterator[Found]:
    stated = _first(context, _stated(context, items))
    shown = _first(context, _in_lines(credits.opening, changed=False))
    if stated and shown and _is_other_zone(stated[0], shown[0]):
        yield shown
    yield from filter(None, [stated])
    for tag in credits.nearest(_PUBLISHED_TAGS)[:2]:
        yield _value(tag), "page time"
    yield from filter(None, [shown])
    if in_url := _URL_DATE.search(context.page.capture.final_url):
        yield "-".join(in_url.group(1, 3, 4)), "url"
    yield from filter(None, map(context.first_meta, _DATE_META))
    change = _first(context, _in_lines(credits.opening, changed=True))
    for tag in filterfalse(_is_change, credits.nearest(_DATE_TAGS, within=80)):
        if (found := _first(context, [(_value(tag), "page time")])) and not (
            change and change[0] == found[0]
        ):
            yield found
    yield from _in_lines(credits.lead_in[::-1], changed=False)
    for line in credits.closing:
        if _PUBLISHED.search(line.text) or after_label(line.text):
            yield from _in_lines([line], changed=False)


def _stated(context: PageContext, items: list[Item]) -> Iterator[Found]:
    for item in items:
        yield first_text(item.properties.get("datePublished")), f"{item.syntax} datePublished"
    yield from filter(None, map(context.first_meta, _PUBLISHED_META))
    for item in items:
        yield first_text(item.properties.get("dateCreated")), f"{item.syntax} dateCreated"


def _is_other_zone(stated: str, shown: str) -> bool:
    """Markup gives the time in UTC, so near midnight the page shows the day before or after."""
    return abs((date.fromisoformat(stated) - date.fromisoformat(shown)).days) == 1


def _modified(context: PageContext, items: list[Item], credits: Credits) -> Iterator[Found]:
    for item in items:
        yield first_text(item.properties.get("dateModified")), f"{item.syntax} dateModified"
    yield from filter(None, map(context.first_meta, _MODIFIED_META))
    for tag in credits.nearest('[itemprop~="dateModified"], time.updated:not(.published)')[:1]:
        yield _value(tag), "page time"
    yield from _in_lines(credits.opening, changed=True)


def _in_lines(lines: list[Line], *, changed: bool) -> Iterator[Found]:
    """The dates of the lines that are labelled as a change, or those that are not."""
    label = ""
    for line in lines:
        text = line.plain
        if len(text.split()) > 16:  # a sentence, which tells of some event
            continue
        while (start := date_start(text)) is not None:
            label += text[:start]
            label = _PUBLISHED.split(label)[-1]
            if bool(_CHANGED.search(label)) == changed and not _OTHER_EVENT.search(label):
                yield text[start:], "page text"
            label, text = "", re.sub(r"^.*?(?:\d{4}|$)", "", text[start:], count=1)
        label = text if len(text) < 25 and text == line.plain else ""


def _is_change(tag: Element) -> bool:
    names = f"{tag.attr('class')} {tag.attr('itemprop')}"
    around = text_of(tag.parent) if tag.parent and tag.tag == "time" else ""
    text = around if 0 < len(around) < 50 else text_of(tag)
    return bool(_CHANGED.search(f"{names} {text}") and not _PUBLISHED.search(names))


def _value(tag: Element) -> str:
    stated = tag.attr("datetime") or tag.attr("content")
    text = stated or (tag.tag == "abbr" and tag.attr("title")) or text_of(tag)
    return text if len(text) < 100 else ""
