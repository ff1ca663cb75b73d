"""Ages such as "17 hours ago", which change by themselves as time passes."""

import re

_COUNT = r"(?:\d{1,4}|an?|one|a few|several|eine[mr]|une?|un[ao]|uma?|een|quelques)"
_UNIT = (
    r"(?:(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r|moment)s?|[smhdwy]"
    r"|sekunden?|minuten|stunden?|std|tag(?:en)?|wochen?|monat(?:en)?|jahr(?:en)?"
    r"|(?:seconde|heure|jour|semaine|an)s?|mois"
    r"|(?:segundo|minuto|hora|d[ií]a|semana|a[ñn]o)s?|m[eê]s(?:es)?"
    r"|second[oi]|minuti|or[ae]|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]"
    r"|seconden|minuut|uur|uren|dag(?:en)?|weken|maand(?:en)?|jaar|jaren"
    r"|sekundy?|minuty?|godzin[yę]?|dzień|dni|tydzień|tygodnie?|miesi[ąę]c[ey]?|rok|lata?)"
)
_ROUGHLY = r"(?:(?:about|over|almost|less than|more than|etwa|environ) )?"
_PART = rf"{_COUNT}\s?{_UNIT}\b"
_SPAN = rf"{_ROUGHLY}{_PART}(?:,? (?:and )?{_PART}){{0,2}}"
_AGE = re.compile(
    rf"\b(?:{_SPAN}\.? (?:ago|fa|geleden|temu|atrás)|(?:vor|il y a|hace|há) {_SPAN}"
    r"|just now|today|heute|moments ago|yesterday|last (?:week|month|year)"
    r"|gerade eben|(?:vor)?gestern|ayer|ontem|ieri|gisteren|wczoraj)\b",
    re.IGNORECASE,
)


def without_ages(text: str) -> str:
    """The text with one placeholder for every age. "Ships in 3 days" is no age, and stays."""
    return _AGE.sub("(some time ago)", text)
