"""Finds a page's main heading."""

from turbohtml import Element

from batchscraper.extract.dom.hidden import SCREEN_READER_ONLY, is_hidden
from batchscraper.extract.dom.text import text_of, words
from batchscraper.extract.fields.context import PageContext

_LESSER_HEADINGS = (
    'h2, h3, [itemprop="name"], [id*="title" i], [class*="title" i], [class*="name" i]'
)
# Labels for screen readers, such as "Details about", in the spellings that headings have.
_LABELS = f'{SCREEN_READER_ONLY}, [class*="visually" i], [class*="sr-only"], [class*=hdn]'
# A heading within a list's link is another page's.
_NAVIGATION = 'nav, footer, head, li a[href], :is(ol, ul, p)[class*="breadcrumb" i]'


def page_titles(context: PageContext) -> list[str]:
    """What the head calls the page, often with the site's name attached."""
    titles = context.page.dom.metadata["title"] if context.page.dom else []
    in_head = [title.text for title in titles if title.matches("head > title")]
    return [*context.meta.get("og:title", ())[:1], *in_head[:1]]


def overlap(name: str, other: str) -> float:
    """The share of the name's words that the other text has."""
    ours = words(name)
    return len(ours & words(other)) / len(ours) if ours else 0.0


def main_heading(context: PageContext) -> Element | None:
    """The heading that best matches the page's title, since logos and dialogs use <h1> too."""
    title = set().union(*map(words, page_titles(context)))
    site = words(" ".join(context.meta.get("og:site_name", ())))

    def fit(element: Element) -> float:
        text = element.text
        ours = words(text) if len(text) < 2000 else set()
        if not ours or ours == site or element.closest(_NAVIGATION):
            return -1
        shared = len(ours & title)
        return shared * shared / len(ours)

    first = [h1 for h1 in context.select("h1")[:50] if fit(h1) >= 0 and not _is_logo(h1)]
    best = max(first, key=fit, default=None)
    if best and (fit(best) >= 1 or not title):
        return best
    lesser = max(context.select(_LESSER_HEADINGS)[:400], key=fit, default=None)
    if lesser and fit(lesser) >= max(1.5 if best else 1, len(title) / 3):
        return lesser
    return best


def heading_text(heading: Element) -> str:
    """The heading's text, without its hidden parts and labels for screen readers."""
    text = text_of(heading)
    for hidden in [*filter(is_hidden, heading.iter_elements()), *heading.select(_LABELS)]:
        text = text.replace(text_of(hidden), "", 1).strip() or text
    return text


def _is_logo(heading: Element) -> bool:
    return bool(heading.closest("#logo, .logo, .site-title") or heading.select_one('a[href="/"]'))
