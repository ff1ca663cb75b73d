"""From a currency's sign to its ISO 4217 code."""

from batchscraper.extract.currency_signs import CODE_OF, CODES, SHARED
from batchscraper.extract.fields.context import PageContext


def may_mean(sign: str, code: str) -> bool:
    """Whether the sign can stand for the currency."""
    return code in (sign, CODE_OF.get(sign), *SHARED.get(sign, {}).values())


def currency_code(sign: str, context: PageContext) -> str | None:
    """The code for a sign; None if unknown, or shared and the page does not say whose it is."""
    sign = sign.strip()
    if sign not in SHARED:
        return sign.upper() if sign.upper() in CODES else CODE_OF.get(sign)
    places = SHARED[sign]
    if context.default_currency and context.default_currency in places.values():
        return context.default_currency
    declared = context.first_meta("product:price:currency", "og:price:currency")
    if declared and declared[0].upper() in places.values():
        return str(declared[0]).upper()
    in_scripts = context.declared_currencies.intersection(places.values())
    language, country = context.locale
    if len(in_scripts) == 1 and places.get(country) in (None, "USD"):
        return in_scripts.pop()
    return places.get(country) or places.get(language, places.get("*")) or None
