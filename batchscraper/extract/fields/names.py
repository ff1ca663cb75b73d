"""Reads the names in a byline, without its label, roles and date."""

import re

from batchscraper.extract.dom.text import set_of, squeeze
from batchscraper.extract.fields.credits import EDGE
from batchscraper.extract.fields.dates import date_start

MAX_NAMES = 10

_GAP = rf"[\s{EDGE}]"
_BY = r"by|von|par|por|door|di|av|af|przez"
_DEED = (
    r"written|posted|published|submitted|started|created|authored|words|story|text|article|recipe"
    r"|post|review|report|interview|column|geschrieben|verfasst|erstellt|eingestellt|gepostet"
    r"|gespeichert|veröffentlicht|publiziert|artikel|beitrag|kolumne|kommentar|bericht|rezept"
    r"|écrit|publié|rédigé|posté|escrito|publicado|scritto|geschreven|skrevet|skrivet"
)
_ROLE = (
    r"authors?|author\(s\)|writer|autor(?:in|en|innen|a|es|e)?|auteure?s?|auteur\(s\)|автор|作者"
)
_LABEL = (
    rf"(?:(?:{_DEED}){_GAP}+(?:{_BY})\b"
    rf"|(?:{_ROLE}|contributors?|text|words|interview)(?: (?:&|und|and) \w+)?"
    rf" ?[:：]|^(?:{_ROLE})(?={EDGE}|$))"
)
_OPENING = re.compile(
    rf"\W*(?:(?:\w+ ){{0,3}}?{_LABEL}|(?:by|von|par|por|door)\b)[\s:{EDGE}]*", re.IGNORECASE
)
# Further into a line, "by" follows a date or a mark, and never a word as in "Photo by".
_INNER = re.compile(
    rf"(?:\b{_LABEL}|(?:[\d|•·—–/,]|\b[ap]m|\bUhr|{EDGE}){_GAP}*(?:by|von|par|por)\b)[\s:{EDGE}]*",
    re.IGNORECASE,
)
_HELPER = re.compile(
    r"(?i)(?:review|edit|check|photo|foto|image|bild|illustr|power|sponsor|design|translat)\w*\W*$"
)
_LAST_POST = re.compile(r"(?i)\b(?:last|latest|letzter) (?:post|reply|beitrag)")
_END = re.compile(
    r"[|•·—–»(\[©/]| [-@]|:|(?<=[a-z]{3})\. | \d"
    rf"|{_GAP}(?:on|in|am|at|le|el|um|für|for|under|unter|from|vom|mit|with)(?:{_GAP}|$)"
    r"| (?:Illustration|Fotos?|Photos?|Photography)\b"
    r"| (?i:(?:last )?updated|published|posted|reviewed|aktualisiert)\b"
)
_JOIN = re.compile(rf"{_GAP}*(?:[,;]{_GAP}*(?:and\b|&)?|\b(?:and|und|et|y)\b(?!\.)|&){_GAP}*")
_PARTICLES = set_of("von van de der den del della di da du la le bin al el zu ten ter dos of the")
# Words of the labels, buttons and job titles that stand beside a name.
_NO_NAME = set_of(
    "about all alle article articles artikel author authors autor autorin auteur bio by comment"
    " comments kommentar kommentare contact follow home login log sign subscribe share teilen more"
    " mehr name posted post posts published updated veröffentlicht publiziert written read reading"
    " view profile reply print email e-mail facebook twitter linkedin instagram unknown anonymous"
    " editor writer reporter correspondent contributor director manager founder co-founder ceo"
    " columnist principal analyst engineer consultant journalist"
    " president senior expert specialist officer head redakteur redakteurin member moderator"
    " joined min minutes ago category categories tags uncategorized allgemein null undefined none"
    " n/a table contents reviewed website search menu next previous back last modified download"
)
# An address, a handle, a question, or what a template left unfilled.
_NOT_A_NAME = re.compile(r"(?i)://|: |[{}<>?!=@]|^(?:no author|von|autoren|\w+(?:\.\w+){3})$")
_LETTERS_AFTER = re.compile(r"(?:[JS]r|Ph\.?D|M\.?D|DVM|RN|RDN?|MBA|MPH|MSc?|CPA|Inc|Ltd|LLC)\.?")


def after_label(line: str) -> str | None:
    """What follows "By", "Author:" or the like; None if the line has no such label."""
    label = _OPENING.match(line) or _INNER.search(line)
    if not label or _HELPER.search(line[: label.start() + 1]) or _LAST_POST.search(line):
        return None
    return line[label.end() :]


def names_in(byline: str, *, is_marked: bool) -> list[str]:
    """The names that a byline opens with. Only where markup vouches is a user name one too."""
    byline = _END.split(byline[: date_start(byline)].lstrip(f" {EDGE}|•·—–-/:,@"), maxsplit=1)[0]
    names: list[str] = []
    for part in _JOIN.split(byline):
        name, edge, rest = part.strip(f" {EDGE}").partition(EDGE)
        name = re.sub(r"(?<=\w{3})\.$", "", name.strip(" *"))
        if names and _LETTERS_AFTER.fullmatch(name):
            names[-1] += f", {name}"
        elif is_person(name) or (is_marked and not names and is_name(name)):
            names.append(name)
        else:
            break
        if edge and rest:  # something other than a comma or "and" follows
            break
    return list(dict.fromkeys(names))[:MAX_NAMES]


def is_name(text: str) -> bool:
    """Whether it could name a person, an account or an organisation."""
    parts = text.lower().split()
    return (
        1 < len(text) <= 80
        and len(parts) <= 7
        and any(map(str.isalpha, text))
        and not _NOT_A_NAME.search(text)
        and _NO_NAME.isdisjoint(part.strip(".,:*") for part in parts)
    )


def is_person(text: str) -> bool:
    """Whether it is written as a full name: two to four capitalised words."""
    parts = [part for part in text.split() if part not in _PARTICLES]
    return (
        2 <= len(parts) <= 4
        and all(part[0].isupper() and not any(map(str.isdigit, part)) for part in parts)
        and is_name(text)
    )


def stated_names(text: str, site: set[str]) -> str:
    """The author that markup states, less a label, and less the site or a job after the name."""
    text = squeeze(text[:1000])
    label = _OPENING.match(text)
    parts = re.split(r", | [-|–/] | (?=@)", text[label.end() if label else 0 :].strip(" ,"))
    # Markup is trusted further than a byline: "Home Office" is an author, though "Home" is none.
    first = parts[0]
    is_short = max(len(name.split()) for name in _JOIN.split(first)) <= 8
    is_filled = any(map(str.isalpha, first[1:])) and not _NO_NAME.issuperset(first.lower().split())
    kept = [first] if is_short and is_filled and not _NOT_A_NAME.search(first) else []
    for part in parts[1:] if kept else ():
        if name_key(part) in site or not is_name(part):
            break
        kept.append(part)
    return ", ".join(kept[:MAX_NAMES])


def name_key(name: str) -> str:
    """The letters and digits of a name, for comparing."""
    return "".join(filter(str.isalnum, name.casefold())).removeprefix("the")
