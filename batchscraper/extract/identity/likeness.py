"""Finds the pages that may be a site's answer to any path, as nothing ties them to their URL."""

from hashlib import blake2b

from batchscraper.extract.identity.names import SINGLE, Kind
from batchscraper.extract.identity.subject import Subject
from batchscraper.extract.identity.words import Text
from batchscraper.model.identity import Likeness

_MOST = 0.5


def likeness_of(page: Subject) -> Likeness | None:
    """The keys of a doubtful page, or of a home page to compare those with. None for the rest."""
    name = page.name
    if not name.is_home and _headline_agrees(page):
        return None
    claims_home = bool(page.canonical and page.canonical.is_home)
    if claims_home if name.is_home else not claims_home and _names_own_page(page):
        return None
    if name.ids and page.shows_id(name):  # last, as it reads the whole text and the markup
        return None
    codes = page.data.get("sku"), page.data.get("gtin")
    same = repr((name.address.host, page.title, page.prose, codes, claims_home))
    return Likeness(blake2b(same.encode(), digest_size=12).digest(), name.key, claims_home)


def _headline_agrees(page: Subject) -> bool:
    name = page.name
    title = Text(page.title)  # it settles most pages, so the tree is seldom looked at
    if title.share_of(name.words) > _MOST or any(map(title.has_code, name.ids)):
        return True
    return page.headline.share_of(name.words) > _MOST


def _names_own_page(page: Subject) -> bool:
    name, canonical = page.name, page.canonical
    if page.is_titled_as_site:
        return False
    if not canonical:
        # The ids of one product's variants, or short links to one article.
        return not name.words and (bool(page.products) or (not name.ids and page.is_article))
    if canonical.key == name.key:
        # Many templates repeat any requested path as the canonical one.
        return not name.words or page.text.share_of(name.words) >= _MOST
    if name.kind not in SINGLE or canonical.kind is Kind.PRODUCT:
        return True
    return not (canonical.kind in (Kind.GROUP, Kind.SEARCH) or page.is_category)
