"""The case for one kind of wall: points from the title, the headings and the sentences.

The more points, the more other text the page may hold and still be that wall.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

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
    """The points and the evidence for one kind of wall."""

    kind: str
    evidence: str  # the strongest piece
    points: float
    outspoken: bool  # it rests on more than a label and hints
    proven: bool


class _Piece(NamedTuple):
    points: float
    evidence: str
    statement: Statement | None = None


def case_for(kind: str, speech: Speech, template: Template) -> Case | None:
    title = _title_parts(speech)
    headlines = _in_headlines(kind, speech.lead, title, template)
    used = {piece.statement.folded for piece in headlines if piece.statement}
    rest = [s for s in speech.body if s.folded not in used]
    sentences = _in_sentences(kind, rest + [s for s in title if s.folded not in used])
    if not headlines and not sentences:
        return None

    hints = len(hints_in(rest, kind, "any_wall")) + template.noindex
    hints += any(TRACE.search(s.text) for s in rest)
    points = sum(piece.points for piece in headlines + sentences) + _HINT * min(hints, _MAX_HINTS)
    if not sentences and kind not in template.clues and all(map(str.isalpha, used)):
        points = min(points, _FIRST_LINE if hints else _SENTENCE)  # "Forbidden" is a novel too
    headlined = any(not piece.statement or piece.statement.block.heading for piece in headlines)
    strongest = max(headlines + sentences, key=lambda piece: piece.points)
    proven = _outweighs_the_rest(kind, points, headlined, speech, template)
    return Case(kind, strongest.evidence, points, strongest.points > _LABEL, proven)


def _in_headlines(
    kind: str, lead: list[Statement], title: list[Statement], template: Template
) -> list[_Piece]:
    pieces = [_Piece(_HEADLINE, template.clues[kind])] if kind in template.clues else []
    notices = [s for part in (lead, title) for s in [s for s in part if _names(s, kind)][:1]]
    for notice in notices:
        points = _SENTENCE if pieces else _HEADLINE if notice.block.heading else _FIRST_LINE
        pieces.append(_piece(points, notice, kind))
    if notices:
        return pieces
    # A heading that gives the notice among other words. News is headed like that too.
    wordy = [s for s in lead if s.block.heading and s.uses(kind, "says")]
    if wordy and not template.dated:
        return [*pieces, _piece(_SENTENCE if pieces else _FIRST_LINE, wordy[0], kind)]
    coded = [s for s in lead + title if s.block.heading and status_kind(s) == kind]
    labels = [s for s in lead + title if s.amounts_to(kind, "labels")]
    weaker = [_piece(_SENTENCE, s, kind) for s in coded] + [_piece(_LABEL, s, kind) for s in labels]
    return pieces + weaker[:1]


def _in_sentences(kind: str, statements: list[Statement]) -> list[_Piece]:
    telling = list({s.folded: s for s in statements if _tells(s, kind)}.values())
    return [
        _piece(_HEADLINE if _vendor(s, kind) else _SENTENCE, s, kind)
        for s in telling[:_MAX_SENTENCES]
    ]


def status_kind(headline: Statement) -> str | None:
    """What a status code set off in a short headline stands for, whatever the words around it."""
    code = _STATUS.search(headline.text) if headline.length <= 8 else None
    return STATUS_KINDS.get(int(code[1] or code[2])) if code else None


def hints_in(statements: list[Statement], *kinds: str) -> set[Phrase]:
    phrases = (match.phrase for statement in statements for match in statement.matches)
    return {phrase for phrase in phrases if phrase.tier == "hints" and phrase.kind in kinds}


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
    explicit = headlined and any(s.uses(kind, "says") for s in speech.body)
    if sells and kind != "parked" and not explicit:
        return False  # a product that is sold out, or oddly named
    if speech.heading and speech.has_subject and not headlined:
        # A page with a subject of its own has to be mostly notice.
        room = min(room, said // 2 if speech.heading.size >= _SITE_NAME else 2 * said)
    elif speech.heading and _is_asked_for(speech.heading.text, template.asked_for):
        room = min(room, _ROOM_WHEN_ASKED_FOR)
    return other <= room


def _title_parts(speech: Speech) -> list[Statement]:
    """Less those cut from the heading: "404: a short story" is no notice and a site's name."""
    heading = set(fold(speech.heading.text).split()) if speech.heading else set()
    return [s for s in speech.title if not set(s.folded.split()) < heading]


def _is_asked_for(heading: str, words: frozenset[str]) -> bool:
    """Whether the listed URL names the heading, as /status/404 does "404 Not Found"."""
    headed = set(fold(heading).split())
    return headed <= words or any(map(str.isdigit, headed & words))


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


def _piece(points: float, statement: Statement, kind: str) -> _Piece:
    how = "it is headed" if statement.block.heading else "it says"
    if vendor := _vendor(statement, kind):
        how = f"wording of {vendor}:"
    return _Piece(points, f"{how} {quoted(statement.text)}", statement)
