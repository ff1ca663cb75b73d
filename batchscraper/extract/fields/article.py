"""The article contract's parser."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from batchscraper.extract.dom.structured_data import Item, first_text
from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.authors import find_author
from batchscraper.extract.fields.context import PageContext, language_tag
from batchscraper.extract.fields.credits import Credits
from batchscraper.extract.fields.headline import find_headline
from batchscraper.extract.fields.metadata import put_request_fields
from batchscraper.extract.fields.names import name_key
from batchscraper.extract.fields.parsed import Found, Parsed
from batchscraper.extract.fields.published import find_dates

_ARTICLE = re.compile(r"\w*(?:Article|Posting)|Report|Recipe|Review|HowTo|Question")
_DESCRIPTION_META = ("description", "og:description", "twitter:description")


def parse_article(context: PageContext, parsed: Parsed) -> None:
    """Find the title, authors, dates, language, description and site of an article."""
    put_request_fields(context, parsed)
    own = [item for item in context.items if item.path in ((), ("mainEntity",))]
    items = [item for item in own if any(map(_ARTICLE.fullmatch, item.types))][:1]
    items += [item for item in own if any(kind.endswith("Page") for kind in item.types)][:1]
    site_names = list(_site_names(context, items))
    host = (urlsplit(context.page.capture.final_url).hostname or "").removeprefix("www.")
    names = [*(name for name, _ in site_names), host, max(host.split("."), key=len)]
    site = set(filter(None, map(name_key, names)))
    heading, title = find_headline(context, items, site)
    credits = Credits(context, heading)
    parsed.put("title", title)
    parsed.put("author", find_author(context, items, credits, site))
    published, modified = find_dates(context, items, credits)
    parsed.put("date", published)
    parsed.put("modified", modified)
    parsed.put("description", _one_line(_descriptions(context, items)))
    parsed.put("site_name", _one_line(iter(site_names)))
    parsed.put("language", next(_languages(context, items), None))


def _site_names(context: PageContext, items: list[Item]) -> Iterator[Found]:
    yield from filter(None, [context.first_meta("og:site_name")])
    sites = [item for item in context.items if "WebSite" in item.types][:1]
    for owners, name in ((sites, "name"), (items, "publisher")):
        for item in owners:
            if text := first_text(item.properties.get(name)):
                yield text, f"{item.syntax} {name}"
    yield from filter(None, [context.first_meta("application-name", "citation_journal_title")])


def _descriptions(context: PageContext, items: list[Item]) -> Iterator[Found]:
    yield from filter(None, map(context.first_meta, _DESCRIPTION_META))
    for item in items:
        if text := first_text(item.properties.get("description")):
            yield text, f"{item.syntax} description"


def _one_line(claims: Iterator[Found]) -> Found | None:
    return next(((squeeze(text), source) for text, source in claims), None)


def _languages(context: PageContext, items: list[Item]) -> Iterator[Found]:
    if context.language:
        yield context.language
    claims = [(first_text(i.properties.get("inLanguage")), f"{i.syntax} inLanguage") for i in items]
    for text, source in [*claims, *filter(None, [context.first_meta("og:locale", "language")])]:
        if tag := language_tag(text):
            yield tag, source
