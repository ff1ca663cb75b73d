"""What the model is shown of a thin page: its lines of text, and facts about its build."""

import re
from dataclasses import dataclass
from enum import IntEnum
from math import log2

from turbohtml import Element

from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.addresses import Route, names_login
from batchscraper.extract.verdict.clues import Mark, has_way_home, mark_of, status_kind, traces
from batchscraper.extract.verdict.phrasebook import Match, plain_words
from batchscraper.extract.verdict.scripts import is_forwarded
from batchscraper.extract.verdict.statements import Statement, ThinPage, statements_of

_NEXT_TO_NOTHING = 100  # characters; beside so few, a notice may be outside the body
_FEW_LINES = 400
_MAX_LINES = 60
_MAX_ASIDE = 12
_OPENING_LINES = 12
_NO_WALLS = ("article", "needs_browser")

CAPTCHA = re.compile(
    r"data-sitekey=|frc-captcha|geetest|smart-captcha|funcaptcha|arkoselabs|altcha-widget"
    r"|(?:src|name|action|id)=[^ ]{0,100}captcha(?!/(?:api|enterprise)\.js)"
)
_NOT_TYPED_IN = ("hidden", "submit", "button", "image", "checkbox", "radio", "reset", "search")
_SEARCH = re.compile(r'(?:name|id|class)="(?:[qs]"|query|keyword|[^"]{0,40}search)')


class Role(IntEnum):
    """Where on its page a line stands."""

    TITLE = 0
    LEAD = 1  # the main heading, or else the first line
    BODY = 2
    CONTROL = 3  # a link, button or label near the lead
    ASIDE = 4  # in the frame or a dialog
    HIDDEN = 5


@dataclass(slots=True)
class Evidence:
    """The input of the model."""

    lines: list[Statement]
    roles: list[Role]
    facts: dict[str, float]
    mark: Mark | None
    suggested: list[str]  # the kinds that the phrasebook and the clues point to


def evidence_of(thin: ThinPage, dom: Dom, route: Route, markup: str) -> Evidence:
    lines = _lines(thin)
    mark, status = mark_of(thin, dom, route), status_kind(thin)
    facts = _sizes(thin, dom) | _subject(thin, dom, route) | _forms(thin, markup)
    facts |= _signs(thin, dom, route) | _phrases(thin)
    facts |= {"marked": bool(mark), "status code": bool(status)}
    said = _matches(thin.title + thin.body[:_OPENING_LINES], "says", "titles")
    suggested = [*{match.phrase.kind for match in said}, status, mark and mark.kind]
    suggested += ["access_denied"] * (facts["trace"] == 2 and not said)
    suggested += ["captcha"] * (bool(facts["captcha"]) and "bot_challenge" in suggested)
    roles = [role for role, _ in lines]
    return Evidence([line for _, line in lines], roles, facts, mark, [*filter(None, suggested)])


def scaled(size: float) -> float:
    """A size or a count on a scale that fits a byte."""
    return 10 * log2(1 + size)


def _lines(thin: ThinPage) -> list[tuple[Role, Statement]]:
    lead = thin.lead or thin.body[:1]
    body = [line for line in thin.body if line not in lead]
    start = thin.blocks.index(lead[0].block) if lead else 0
    controls = [Statement(b.text, b) for b in thin.blocks[start : start + _MAX_ASIDE] if b.control]
    # "404: a short story" is no notice and a site's name, if the heading says the same.
    headed = {word for line in lead for word in line.plain.split()}
    whole = thin.has_subject and len(thin.lead) == 1
    title = [part for part in thin.title if not (whole and set(part.plain.split()) < headed)]
    groups = {Role.TITLE: title, Role.LEAD: lead, Role.BODY: body, Role.CONTROL: controls}
    if thin.size <= _NEXT_TO_NOTHING and not thin.heading:
        within = thin.page_text.within
        groups[Role.ASIDE] = statements_of(within(Zone.FRAME, Zone.OVERLAY)[:_MAX_ASIDE])
        groups[Role.HIDDEN] = statements_of(within(Zone.HIDDEN, Zone.NOSCRIPT)[:_MAX_ASIDE])
    return [(role, line) for role, lines in groups.items() for line in lines[:_MAX_LINES]]


def _sizes(thin: ThinPage, dom: Dom) -> dict[str, float]:
    tags = [part.tag for _, part in thin.page_text.parts]
    sizes = {
        "text": thin.size,
        "lead": sum(line.size for line in thin.lead),
        "title": len(dom.title),
        "link text": sum(len(block.text) for block in thin.blocks if block.control),
        "links": tags.count("a"),
        "images": tags.count("img"),
        "blocks outside": len(thin.page_text.blocks) - len(thin.blocks),
        "elements": len(dom.outline.tags),
    }
    return {name: scaled(size) for name, size in sizes.items()}


def _subject(thin: ThinPage, dom: Dom, route: Route) -> dict[str, float]:
    """Signs that the page is about something."""
    headed = {word for line in thin.lead for word in line.plain.split()}
    asked_for = set(plain_words("".join(route.asked.segments[-1:])).split()) - {"page"}
    has = dom.document.select_one
    return {
        "title agrees": thin.has_subject,
        "url agrees": 10 * len(headed & asked_for) // max(len(headed), 1),
        "explains": thin.is_explanatory,
        "price": thin.names_a_price,
        "dated": bool(has('meta[property="article:published_time"], article time')),
    }


def _forms(thin: ThinPage, markup: str) -> dict[str, float]:
    fields = [field for field in thin.page_text.fields if _is_typed_in(field)]
    passwords = [field for field in fields if (field.attr("type") or "").lower() == "password"]
    parts = thin.page_text.parts
    first = next((at for at, part in parts if fields and part is (passwords or fields)[0]), 0)
    before = [b for b in thin.page_text.blocks[:first] if b.zone is Zone.BODY and not b.control]
    targets = [part.attr("action") or part.attr("href") or "" for _, part in parts[:12]]
    return {
        "fields": len(fields),
        "passwords": len(passwords),
        "text before form": scaled(sum(block.size for block in before if not block.heading)),
        "takes a message": any(f.tag == "textarea" and "captcha" not in f.html for f in fields),
        "leads to login": any(map(names_login, filter(None, targets)))
        or any("username" in (field.attr("autocomplete") or "") for field in fields),
        "captcha": bool(CAPTCHA.search(markup)),
    }


def _is_typed_in(field: Element) -> bool:
    kind = (field.attr("type") or "text").lower()
    return kind not in _NOT_TYPED_IN and not _SEARCH.search(field.html[:1000])


def _signs(thin: ThinPage, dom: Dom, route: Route) -> dict[str, float]:
    """Signs of a notice that need no language."""
    return {
        "trace": traces(thin),
        "noindex": bool(dom.document.select_one('meta[name="robots" i][content*="noindex" i]')),
        "forwards": thin.size <= _FEW_LINES and is_forwarded(dom),
        "way home": has_way_home(thin, route),
    }


def _phrases(thin: ThinPage) -> dict[str, float]:
    """What the phrasebook finds."""
    opening = thin.body[:_OPENING_LINES]
    return {
        "phrase as title": _as_headline(thin.title),
        "phrase as lead": _as_headline(thin.lead),
        "phrases of consent": len({m.phrase for s in opening for m in s.uses("consent_wall")}),
        "phrases said": len(_matches(opening, "says")),
    }


def _matches(lines: list[Statement], *tiers: str) -> list[Match]:
    found = (match for line in lines for match in line.matches)
    return [m for m in found if m.phrase.tier in tiers and m.phrase.kind not in _NO_WALLS]


def _as_headline(lines: list[Statement]) -> int:
    """2 if a line is all notice, 1 if it is a label that real pages have too, or else 0."""
    for points, tiers in ((2, ("says", "titles")), (1, ("labels",))):
        if any(s.amounts_to(m.phrase.kind, *tiers) for s in lines for m in _matches([s], *tiers)):
            return points
    return 0
