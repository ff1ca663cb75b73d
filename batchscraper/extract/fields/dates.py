"""Finds dates and times in text, in the formats that pages use."""

import re
import unicodedata
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import filterfalse

from batchscraper.extract.fields.times import with_time

# English, German, French, Spanish, Italian, Portuguese, Dutch, the Nordics, Polish, Turkish and
# Russian, without accents. A month may be shortened to three letters or more.
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari stycznia ocak января",
    "february februar fevrier febrero febbraio fevereiro februari lutego subat февраля",
    "march marz mars marzo marco maart mrt marts marca mart марта",
    "april avril abril aprile kwietnia nisan апреля",
    "may mai mayo maggio maio mei maj maja mayıs мая",
    "june juni juin junio giugno junho czerwca haziran июня",
    "july juli juillet julio luglio julho lipca temmuz июля",
    "august aout agosto augustus augusti sierpnia agustos августа",
    "september septembre septiembre settembre setembro wrzesnia eylul сентября",
    "october oktober octobre octubre ottobre outubro pazdziernika ekim октября",
    "november novembre noviembre novembro listopada kasım ноября",
    "december dezember decembre diciembre dicembre dezembro desember grudnia aralık декабря",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o|\.)?"
_NAME = r"(?P<name>[^\W\d]{3,12})\.?"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_FORMS = [
    re.compile(rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)"),
    re.compile(rf"(?<!\d){_DAY}[ -](?:de |of )?{_NAME},?[ -](?:del? )?{_YEAR}"),
    re.compile(rf"\b{_NAME} {_DAY},? {_YEAR}"),
    re.compile(rf"(?<!\d)(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)[-/.] ?{_YEAR}"),
]
# A lookahead, so that "Smith 5 May 2024" is tried again after "Smith 5" has failed.
_ANY_DATE = re.compile(
    r"\b(?=\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d|\d\d?[-/.] ?\d\d?[-/.] ?\d\d"
    r"|\d\d?(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?(?P<after>[^\W\d]{3,12})\b"
    r"|(?P<before>[^\W\d]{3,12})\.? \d\d?(?:st|nd|rd|th)?\b)"
)


class AmbiguousDateError(ValueError):
    """Day and month could be either way round."""


def find_datetime(text: str, locale: tuple[str, str]) -> datetime | None:
    """The first date of the text, with its time and offset if it has them."""
    text = text.strip()[:500]
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text, re.ASCII):  # Unix time
        return datetime.fromtimestamp(int(text[:10]), UTC)
    try:
        if re.match(r"[12]\d{3}-?\d\d-?\d\d(?!\d)", text):
            return datetime.fromisoformat(text)
        if re.match(r"\w{3}, \d\d? \w{3} \d{4} \d\d:", text):
            return parsedate_to_datetime(text)
    except ValueError:
        pass
    text = _unaccented(text)
    for found in sorted((m for form in _FORMS for m in form.finditer(text)), key=re.Match.start):
        month, day = _month_and_day(found.groupdict(), locale)
        try:
            return with_time(datetime(int(found["year"]), month, day), text[found.end() :])
        except ValueError:
            continue
    return None


def date_start(text: str) -> int | None:
    """Where the first date of a line begins, even one without a year."""
    for found in _ANY_DATE.finditer(text):
        name = found["before"] or found["after"]
        if not name or _unaccented(name) in _MONTHS:
            return found.start()
    return None


def _unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower())
    return unicodedata.normalize("NFC", "".join(filterfalse(unicodedata.combining, letters)))


def _month_and_day(parts: dict[str, str], locale: tuple[str, str]) -> tuple[int, int]:
    if "name" in parts:
        return _MONTHS.get(parts["name"], 0), int(parts["day"])
    if "month" in parts:
        return int(parts["month"]), int(parts["day"])
    first, second = int(parts["first"]), int(parts["second"])
    language, country = locale
    if first == second or max(first, second) > 12:
        return min(first, second), max(first, second)
    if country == "US":
        return first, second
    if parts["mark"] == "." or language not in ("", "en") or country not in ("", "CA", "PH"):
        return second, first
    raise AmbiguousDateError
