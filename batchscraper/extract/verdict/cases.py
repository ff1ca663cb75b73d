"""The case for one kind of wall: points from the title, the headings and the sentences.

The more points, the more other text the page may hold and still be that wall.
"""

import re
from dataclasses import dataclass

from batchscraper.extract.verdict.finding import CHALLENGES, STATUS_KINDS, quoted
from batchscraper.extract.verdict.phrasebook import Phrase, fold
from batchscraper.extract.verdict.statements import Speech, Statement
from batchscraper.extract.verdict.templates import Template

_HEADLINE, _FIRST_LINE, _SENTENCE, _LABEL, _HINT = 3.0, 2.5, 2.0, 1.0, 0.5
_MAX_SENTENCES = _MAX_HINTS = 3
# Points, and the characters of other text that they outweigh.
_ROOM = ((5.0, 2500), (4.0, 1400), (3.0, 900), (2.5, 500), (2.0, 300), (1.5, 100), (1.0, 0))
_ROOM_WHEN_ASKED_FOR = 300
_SHORT_LINE = 40  # shorter lines are mostly menus, captions and prices, and count half
_SITE_NAME = 12  # a shorter heading is as likely the site's name as a subject

_STATUS = re.compile(r"^([45]\d\d) ?[-–—:|.!] |[(（]([45]\d\d)[)）]")
# An IP address or a request's id.
TRACE = re.compile(r"\b(?:\d{1,3}\.){3}\d{1,3}\b|\b[0-9a-f]{16}|\b[0-9a-f]{8}-[0-9a-f]{4}-")


@dataclass(frozen=True, slots=True)
class Case:
    kind: str
    evidence: str  # the strongest piece
    points: float
    outspoken: bool  # it rests on more than a label and hints
    proven: bool


def case_for(kind: str, speech: Speech, template: Template) -> Case | None:
    headlines = _headlines(speech)
    named = [s for part in headlines if (s := next((s for s in part if _names(s, kind)), None))]
    labels = [s for part in headlines for s in part if s.amounts_to(kind, "labels")]
    evidence = [(_HEADLINE, template.clues[kind])] if kind in template.clues else []
    for notice in named:
        points = _SENTENCE if evidence else _HEADLINE if notice.block.heading else _FIRST_LINE
        evidence.append(
            (points, _said(notice, kind, "it is headed" if notice.block.heading else "it says"))
        )
    coded = [s for part in headlines for s in part if s.block.heading and status_kind(s) == kind]
    if coded and not named:
        evidence.append((_SENTENCE, _said(coded[0], kind, "it is headed")))
    elif labels and not named:
        evidence.append((_LABEL, _said(labels[0], kind, "it is headed")))
    headlined = kind in template.clues or any(s.block.heading for s in named + coded + labels)

    told = {s.folded: s for s in (*speech.body, *headlines[1]) if _tells(s, kind)}
    for notice in named:
        told.pop(notice.folded, None)
    for sentence in list(told.values())[:_MAX_SENTENCES]:
        points = _HEADLINE if _vendor(sentence, kind) else _SENTENCE
        evidence.append((points, _said(sentence, kind, "it says")))
    if not evidence:
        return None

    rest = [s for s in speech.body if s not in named and s not in labels]
    hints = len(hints_in(rest, kind, "any_wall")) + template.noindex
    hints += any(TRACE.search(s.text) for s in rest)
    points = sum(points for points, _ in evidence) + _HINT * min(hints, _MAX_HINTS)
    if named and all(s.length == 1 and not s.folded.isdigit() for s in named) and not told:
        points = min(points, _SENTENCE + _HINT * min(hints, 1))  # "Forbidden" is a novel too
    weight, strongest = max(evidence, key=lambda piece: piece[0])
    proven = _outweighs_the_rest(kind, points, headlined, speech, template)
    return Case(kind, strongest, points, weight > _LABEL, proven)


def status_kind(headline: Statement) -> str | None:
    """What a status code set off in a short headline stands for, whatever the words around it."""
    code = _STATUS.search(headline.text) if headline.length <= 8 else None
    return STATUS_KINDS.get(int(code[1] or code[2])) if code else None


def hints_in(statements: list[Statement], *kinds: str) -> set[Phrase]:
    return {match.phrase for s in statements for kind in kinds for match in s.uses(kind, "hints")}


def _outweighs_the_rest(
    kind: str, points: float, headlined: bool, speech: Speech, template: Template
) -> bool:
    room = next(room for least, room in _ROOM if points >= least)
    said, other = 0, 0.0
    for statement in speech.body:
        if _belongs(statement, kind):
            said += statement.size
        else:
            other += statement.size / 2 if statement.block.size < _SHORT_LINE else statement.size
    if kind in ("login_wall", "consent_wall") and points < _SENTENCE:
        return False  # forms and banners are judged by their structure
    if kind in CHALLENGES and not headlined and speech.takes_a_message:
        return False  # the captcha guards a form, not the page
    sells = speech.names_a_price or (template.product and speech.has_subject)
    if (
        sells
        and kind != "parked"
        and not (headlined and any(s.uses(kind, "says") for s in speech.body))
    ):
        return False  # a product that is sold out, or oddly named
    if speech.heading and speech.has_subject and not headlined:
        # A page with a subject of its own has to be mostly notice.
        room = min(room, said // 2 if speech.heading.size >= _SITE_NAME else 2 * said)
    elif speech.heading and template.asked_for in fold(speech.heading.text).split():
        room = min(room, _ROOM_WHEN_ASKED_FOR)  # /status/404 may well be headed "404"
    return other <= room


def _headlines(speech: Speech) -> list[list[Statement]]:
    """The main heading's sentences, and the title's parts."""
    title = speech.title
    if speech.heading and len(title_words := fold(speech.heading.text).split()) > 1:
        # "404: a short story" is one headline, not a notice and the name of a site.
        title = [s for s in title if not set(s.folded.split()) < set(title_words)]
    return [speech.lead, title]


def _names(headline: Statement, kind: str) -> bool:
    """Whether a headline is the notice itself. A telling phrase may leave more words over."""
    return headline.amounts_to(kind, "says", "titles") or any(
        2 * len(match.words) > headline.length for match in headline.uses(kind, "says")
    )


def _tells(statement: Statement, kind: str) -> bool:
    """Whether a sentence anywhere on the page gives the notice."""
    if statement.uses(kind, "says"):
        return not statement.block.cited or statement.amounts_to(kind, "says")
    is_figure = statement.folded.isdigit() and not statement.block.heading
    return not is_figure and statement.amounts_to(kind, "titles")


def _belongs(statement: Statement, kind: str) -> bool:
    return bool(
        statement.uses(kind, "says", "hints")
        or statement.uses("any_wall", "hints")
        or statement.uses("needs_browser", "says")
        or statement.amounts_to(kind, "titles", "labels")
        or (statement.block.heading and status_kind(statement) == kind)
        or TRACE.search(statement.text)
    )


def _vendor(statement: Statement, kind: str) -> str | None:
    return next((m.phrase.vendor for m in statement.uses(kind) if m.phrase.vendor), None)


def _said(statement: Statement, kind: str, how: str) -> str:
    vendor = _vendor(statement, kind)
    return f"{f'wording of {vendor}:' if vendor else how} {quoted(statement.text)}"
