"""Clues to a kind of wall that need no language: names in the markup, and status codes."""

import re
from typing import NamedTuple

from batchscraper.extract.dom import Dom
from batchscraper.extract.verdict.addresses import Route, leads_home
from batchscraper.extract.verdict.finding import STATUS_KINDS
from batchscraper.extract.verdict.phrasebook import plain_words
from batchscraper.extract.verdict.statements import ThinPage

# Developers name things in English everywhere.
_NAMES = {
    "soft_404": r"(?:err(?:or)?|page)?-?404|(?:page)?not-?found|no-?route|error-?page",
    "maintenance": r"maintenance|site-?offline",
    "parked": r"under-?construction|coming-?soon|suspended|parked",
    "consent_wall": r"age-?(?:gate|check|verif\w{0,9})|(?:cookie|consent)-?wall",
    "region_block": r"(?:geo|region|country)-?(?:block|restrict)\w{0,4}",
    "rate_limit": r"rate-?limit\w{0,3}|too-?many-?requests",
    "access_denied": r"access-?denied|forbidden|error-?403|(?:waf|ip)-?block\w{0,2}",
}
_KIND = "|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items())
_NAME = re.compile(rf"(?<![a-z0-9])(?:{_KIND})(?![a-z0-9])")
# Set off from the words around it, unlike the number in "Peugeot 404".
_STATUS = re.compile(r"^([45]\d\d)(?:$| ?[-–—:|.!] )|[(（]([45]\d\d)[)）]")
_IP_ADDRESS = re.compile(r"\b(?:\d{1,3}\.){3}\d{1,3}\b")
_REQUEST_ID = re.compile(r"\b[0-9a-f]{16}|\b[0-9a-f]{8}-[0-9a-f]{4}-")
_FEW_LINKS = 3
_SHORT = 400  # characters


class Mark(NamedTuple):
    """A name that walls have, such as "error404"."""

    name: str
    kind: str


def mark_of(thin: ThinPage, dom: Dom, route: Route) -> Mark | None:
    """Such a name on the body, on the lead's wrappers or picture, or in the canonical address."""
    canonical = dom.document.select_one('link[rel="canonical"]')
    address = (canonical.attr("href") or "") if canonical else ""
    wrappers_count = thin.lead and thin.size <= _SHORT and not _is_named_by_url(thin, route)
    names = [
        f"{dom.body.attr('class') or ''} {dom.body.attr('id') or ''}"[:2000],
        thin.page_text.names_around(thin.lead[0].block) if wrappers_count else "",
        _picture_name(thin) if wrappers_count and has_way_home(thin, route) else "",
        address[-60:].rstrip("/").rpartition("/")[2],
    ]
    name = _NAME.search(" ".join(names).lower().replace("_", "-"))
    # A garage's page on maintenance, or room 404, is named after its subject.
    subject = f"{route.asked.path} {thin.heading.text if thin.heading else ''}"
    if not name or plain_words(name[0]) in plain_words(subject):
        return None
    return Mark(name[0], str(name.lastgroup))


def traces(thin: ThinPage) -> int:
    """One for an IP address and one for a request's id, which firewalls show together."""
    text = " ".join(line.text for line in thin.body)
    return bool(_IP_ADDRESS.search(text)) + bool(_REQUEST_ID.search(text))


def has_way_home(thin: ThinPage, route: Route) -> bool:
    """Whether one of its few links leads to the home page."""
    links = [part.attr("href") or "" for _, part in thin.page_text.parts if part.tag == "a"]
    return len(links) <= _FEW_LINKS and any(leads_home(link, route.final.host) for link in links)


def status_kind(thin: ThinPage) -> str | None:
    """What a status code in the lead or the title stands for."""
    if thin.has_subject and thin.size > _SHORT:
        return None  # an article about the status
    headlines = (line.block.text for line in thin.lead[:1] + thin.title[:1])
    code = next(filter(None, map(_STATUS.search, headlines)), None)
    return STATUS_KINDS.get(int(code[1] or code[2])) if code else None


def _picture_name(thin: ThinPage) -> str:
    """The file name of the only picture. A product's missing photo is often "not-found" too."""
    sources = [part.attr("src") or "" for _, part in thin.page_text.parts if part.tag == "img"]
    if len(sources) != 1 or (thin.has_subject and thin.title):
        return ""
    return sources[0][-200:].partition("?")[0].rpartition("/")[2].partition(".")[0]


def _is_named_by_url(thin: ThinPage, route: Route) -> bool:
    return thin.lead[0].plain == plain_words("".join(route.asked.segments[-1:]))
