"""The article contract's parser."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from batchscraper.contracts.paths import flat
from batchscraper.extract.dom.structured_data import Item, first_text
from batchscraper.extract.dom.text import squeeze, text_of
from batchscraper.extract.fields.context import PageContext, language_tag
from batchscraper.extract.fields.dates import AmbiguousDateError, find_datetime
from batchscraper.extract.fields.heading import heading_text, main_heading, overlap, page_titles
from batchscraper.extract.fields.metadata import put_request_fields
from batchscraper.extract.fields.parsed import Found, Parsed

_ARTICLE = re.compile(r"\w*(?:Article|Posting)|Report|Recipe|Review|HowTo")
_AUTHOR_META = ("author", "article:author", "citation_author", "dc.creator", "parsely-author")
_DATE_META = (
    "article:published_time",
    "og:article:published_time",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dcterms.created",
    "dc.date",
    "parsely-pub-date",
    "publish-date",
    "publish_date",
    "pubdate",
    "date",
)
_BYLINES = '[rel~="author"], [itemprop="author"], [class*="author" i], [class*="byline" i]'
_OUTSIDE_ARTICLE = 'aside, nav, [class*="related" i], #comments, .comments, .comment'
_BY = re.compile(r"(?i:(?:(?:written|posted|words) )?(?:by|von|par|por|door)\b:?|authors?:) ?")
_AFTER_NAME = re.compile(r" ?[|•·—–(\d]| - | (?i:on|in|updated|published|posted)\b")
_URL_DATE = re.compile(r"/((?:19|20)\d\d/\d\d/\d\d)/")


def parse_article(context: PageContext, parsed: Parsed) -> None:
    """Find the title, author, date and language of an article."""
    put_request_fields(context, parsed)
    own = [item for item in context.items if item.path in ((), ("mainEntity",))]
    items = [item for item in own if any(map(_ARTICLE.fullmatch, item.types))][:1]
    items += [item for item in own if any(kind.endswith("Page") for kind in item.types)][:1]
    heading = main_heading(context)
    parsed.put("title", next(_titles(context, items, heading), None))
    parsed.put(
        "author", next((f for f in _authors(context, items, heading) if _is_name(f[0])), None)
    )
    parsed.put("date", _first_date(context, items, heading))
    parsed.put("language", next(_languages(context, items), None))


def _titles(context: PageContext, items: list[Item], heading: Element | None) -> Iterator[Found]:
    headlines = [(first_text(item.properties.get("headline")), item.syntax) for item in items]
    claimed = " ".join([*page_titles(context), *(text or "" for text, _ in headlines)])
    shown = heading_text(heading) if heading else ""
    if heading and shown and overlap(shown, claimed) >= 0.3:
        yield shown, f"page {heading.tag}"
    yield from ((text, f"{syntax} headline") for text, syntax in headlines if text)
    if heading and shown:
        yield shown, f"page {heading.tag}"
    yield from filter(None, [context.first_meta("og:title")])
    if context.page.title or context.select("h1, title"):
        yield context.page.title or "", "page title"


def _authors(context: PageContext, items: list[Item], heading: Element | None) -> Iterator[Found]:
    for item in items:
        names = filter(None, map(first_text, flat(item.properties.get("author"))))
        people = dict.fromkeys(name for name in map(_without_by, names) if _is_name(name))
        yield ", ".join(islice(people, 10)), f"{item.syntax} author"
    for key in _AUTHOR_META:
        yield ", ".join(dict.fromkeys(map(_without_by, context.meta.get(key, ())))), f"meta {key}"
    for byline in context.select(_BYLINES)[:30]:
        if not byline.closest(_OUTSIDE_ARTICLE) and not byline.select_one(_BYLINES):
            name = _AFTER_NAME.split(_without_by(text_of(byline)))[0].strip(" ,:")
            if len(name.split()) <= 6 and name.lower() not in ("author", "about the author"):
                yield name, "page byline"
    lines = list(_lines_below(heading, context))
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if _BY.match(line):
            name = _AFTER_NAME.split(_without_by(line) or following)[0].strip(" ,:")
            if name.istitle() and len(name.split()) <= 4:
                yield name, "page byline"


def _without_by(text: str) -> str:
    by = _BY.match(text)
    return text[by.end() :] if by else text


def _is_name(text: str) -> bool:
    return 1 < len(text) <= 300 and "://" not in text and any(map(str.isalpha, text))


def _first_date(context: PageContext, items: list[Item], heading: Element | None) -> Found | None:
    for text, source in _dates(context, items, heading):
        try:
            moment = find_datetime(text or "", context.locale)
        except AmbiguousDateError:
            continue
        if moment and moment.year > 1970:
            return moment.date().isoformat(), source
    return None


def _dates(context: PageContext, items: list[Item], heading: Element | None) -> Iterator[Found]:
    for item in items:
        yield first_text(item.properties.get("datePublished")), f"{item.syntax} datePublished"
    yield from filter(None, map(context.first_meta, _DATE_META))
    for tag in context.select('[itemprop="datePublished"], article time, main time')[:5]:
        if not tag.closest(_OUTSIDE_ARTICLE):
            yield tag.attr("datetime") or tag.attr("content") or squeeze(tag.text), "page time"
    if in_url := _URL_DATE.search(context.page.capture.final_url):
        yield in_url[1], "url"
    yield from ((line, "page text") for line in _lines_below(heading, context))


def _lines_below(heading: Element | None, context: PageContext) -> Iterator[str]:
    """The short texts between the heading and the first paragraphs."""
    length = 0
    runs = context.runs.after(heading, lambda _: False) if heading and context.runs else ()
    for text, _ in islice(runs, 400):
        line = squeeze(text)
        length += len(line)
        if length > 500:
            return
        if 0 < len(line) < 100:
            yield line


def _languages(context: PageContext, items: list[Item]) -> Iterator[Found]:
    if context.language:
        yield context.language
    claims = [(first_text(i.properties.get("inLanguage")), f"{i.syntax} inLanguage") for i in items]
    for text, source in [*claims, *filter(None, [context.first_meta("og:locale", "language")])]:
        if tag := language_tag(text):
            yield tag, source
