"""The page contract's parser, and the fields that come from the request."""

from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.model.capture import iso_time


def parse_page(context: PageContext, parsed: Parsed) -> None:
    """Find the title, description and language. It is the default, so it reads only the head."""
    page = context.page
    head = page.document and page.document.find("head")
    tag = head.select_one('meta[name="description" i]') if head else None
    description = squeeze(tag.attr("content") or "") if tag else None
    parsed.put("title", (page.title or None, "page title"))
    parsed.put("description", (description or None, "meta description"))
    parsed.put("language", context.language)


def put_request_fields(context: PageContext, parsed: Parsed) -> None:
    """Set source_url, canonical_url and observed_at."""
    capture = context.page.capture
    parsed.put("source_url", (context.absolute(capture.url), "request"))
    parsed.put("canonical_url", context.canonical_url)
    parsed.put("observed_at", (iso_time(capture.fetched_at), "request"))
