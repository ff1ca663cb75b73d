"""The fingerprint of a doubtful page: one that may be its site's answer to any path.

This runs on every page, so the cheap tests come first, and none looks for a page's items. A page
that is doubted in vain only waits.
"""

import re
from hashlib import blake2b

from batchscraper.extract.identity.names import CATEGORY_WORDS, SINGLE, Kind, UrlName
from batchscraper.extract.identity.subject import Subject
from batchscraper.extract.identity.vocabulary import SITE_PAGES
from batchscraper.extract.identity.words import HALF, Text
from batchscraper.model.identity import Fingerprint

_LISTS = (Kind.GROUP, Kind.SEARCH)
_TIME = re.compile(
    r"(?:(?<=:)(?P<minute>[0-5][0-9]):(?P<second>[0-5][0-9])|(?P<unix>[12][0-9]{9}))[0-9.]{0,10}"
)
_CLOCK_SKEW = 60  # seconds
_ZONE_STEP = 1800  # nearly all time zones differ by whole half hours


def fingerprint_of(page: Subject) -> Fingerprint | None:
    """The keys of a doubtful page, or of a home page to compare those with. None for the rest."""
    if _has_headline_address(page):
        return None
    name = page.name
    if not name.is_home and _headline_agrees(page):
        return None
    claims_home = bool(page.canonical and page.canonical.is_home)
    if not (name.is_home or claims_home) and _names_own_page(page):
        return None
    if page.may_show_id() and page.shows_id(name):
        return None
    head = name.address.host, page.title, page.data.get("sku"), page.data.get("gtin")
    prose = _without_clock(page.prose, page.page.capture.fetched_at)
    text = f"{head}{prose}".encode(errors="replace")
    return Fingerprint(blake2b(text, digest_size=12).digest(), name.key, claims_home)


def _without_clock(text: str, now: float) -> str:
    """The text less the time at which it was made, on a clock of any zone or in Unix seconds."""

    def unless_now(time: re.Match[str]) -> str:
        earliest = now - _CLOCK_SKEW
        if time["unix"]:
            later = int(time["unix"]) - earliest
        else:
            later = (60 * int(time["minute"]) + int(time["second"]) - earliest) % _ZONE_STEP
        return "" if 0 <= later <= 2 * _CLOCK_SKEW else time[0]

    return _TIME.sub(unless_now, text)


def _has_headline_address(page: Subject) -> bool:
    """Whether a URL without a slug gave a page whose canonical slug is too long for a category."""
    url = page.page.capture.final_url
    if "-" in url.rstrip("/").rpartition("/")[2]:
        return False
    path = page.canonical_url.partition("?")[0].rstrip("/").split("/")[3:]
    is_long = bool(path) and path[-1].count("-") >= CATEGORY_WORDS
    return is_long and path[-1] not in url


def _headline_agrees(page: Subject) -> bool:
    name = page.name
    if not name.words:
        ids = [code for code in name.ids if code in page.title.lower()]
        return any(Text(page.title).has_code(code) for code in ids)
    title = Text(page.title)  # it settles most pages, so the tree is seldom looked at
    if title.share_of(name.words) > HALF or any(map(title.has_code, name.ids)):
        return True
    # One page may serve as both "terms-of-service" and "privacy-policy".
    return page.headline.share_of(name.words) > (0 if SITE_PAGES.issuperset(name.words) else HALF)


def _names_own_page(page: Subject) -> bool:
    name, canonical = page.name, page.canonical
    if canonical and canonical.key != name.key:
        is_own = not _is_list_for_one_thing(page, canonical)
    elif name.words:
        # Many templates repeat any requested path as the canonical one.
        is_own = bool(canonical) and not page.may_be_list and page.text.share_of(name.words) >= HALF
    else:
        # The ids of one product's variants, or short links to one article.
        is_own = bool(page.products) or (bool(canonical or not name.ids) and page.is_article)
    return is_own and not page.is_titled_as_site


def _is_list_for_one_thing(page: Subject, canonical: UrlName) -> bool:
    """Whether a category or an index came in answer to an address that may name one thing."""
    if len(canonical.words) > CATEGORY_WORDS or canonical.kind is Kind.PRODUCT:
        return False
    name = page.name
    return (
        (canonical.kind in _LISTS or page.may_be_list)
        and name.kind not in _LISTS
        and (name.kind in SINGLE or bool(name.words))
    )
