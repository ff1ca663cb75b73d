"""Reads stock phrases, in the languages of most shops, as schema.org's availability."""

import re
from functools import lru_cache

from batchscraper.contracts.field_types import CAN_BE_ORDERED, CANNOT_BE_ORDERED

_NAMES = {name.lower(): name for name in (*CAN_BE_ORDERED, *CANNOT_BE_ORDERED)} | {
    "oos": "OutOfStock",
    "outstock": "OutOfStock",
    "notinstock": "OutOfStock",
    "available for order": "InStock",
}

# Negations come first: "not in stock" holds "in stock".
_PHRASES = {
    "Discontinued": r"\bdiscontinued\b|снят\ с\ производства|販売終了|fuori\ produzione",
    "OutOfStock": r"""out[ -]of[ -]stock|sold[ -]?out|\bunavailable|no\ stock|\b0\ in\ stock
        |\b0\ available|in\ stock:\ ?(?:0|no)\W*$|^(?:sold|ended)\W*$
        |(?:ad|listing|offer)\ has\ expired
        |(?:item|product)\ (?:has\ been|was|is)\ sold\W*$|^(?:verkauft|vendu|vendido|venduto)\W*$
        |(?:not|no\ longer)\ (?:currently\ )?(?:available|in\ stock)|listing\ (?:has|was)\ ended
        |(?:notify|email)\ me\ when
        |ausverkauft|vergriffen|nicht\ (?:mehr\ )?(?:verfügbar|lieferbar|auf\ lager|vorrätig)
        |rupture|épuisée?|indisponible|(?:plus|non|pas)\ (?:disponible|en\ stock)
        |agotad[oa]|sin\ (?:stock|existencias)|no\ (?:está\ )?disponible|fuera\ de\ stock
        |esaurit[oa]|non\ (?:è\ )?(?:più\ )?disponibile|esgotad[oa]|indisponível
        |(?:sem|fora\ de)\ (?:estoque|stock)
        |uitverkocht|niet\ (?:meer\ )?(?:op\ voorraad|leverbaar|beschikbaar)
        |slutsåld|slut\ i\ lager|(?:ej|inte)\ i\ lager|utsolgt|udsolgt|ikke\ på\ lager
        |loppuunmyyty|ei\ (?:varastossa|saatavilla)|niedostępn|wyprzedan
        |brak\ (?:w|na)\ (?:mag|stan)
        |vyprodáno|není\ skladem|nedostupn|vypredan|nie\ je\ (?:na\ sklade|skladom)
        |nu\ (?:mai\ )?(?:este|e)\ (?:[îi]n\ stoc|disponibil)|ni\ na\ zalogi
        |nema\ na\ (?:stanju|zalihi)
        |rasprodan|išparduota|nav\ pieejam|laost\ otsas|stokta\ bulunm|fuori\ stock
        |(?:нет|не)\ (?:в\ наличии|на\ складе)|закончился|^отсутствует|няма\ (?:в\ )?наличност
        |elfogyott|nincs\ (?:készleten|raktáron)|stoc\ epuizat|indisponibil|tükendi|stokta\ yok
        |распродан|немає\ в\ наявності|изчерпан|εξαντλήθηκε|μη\ διαθέσιμο
        |在庫切れ|在庫なし|売り切れ|品切れ|完売|缺货|缺貨|售罄|售完|无货|無貨|補貨中|품절|已下架
        |hết\ hàng|stok\ habis|สินค้าหมด|غير\ متوفر|نفدت|ناموجود|אזל""",
    "PreOrder": r"pre-?\ ?order|vorbestell|précommande|preventa|pré-venda|preordin|предзаказ",
    "BackOrder": r"back-?\ ?order",
    "InStock": r"""(?<!back\ )(?<!when\ )\bin[ -]stock(?!\ alert)
        |^availability:\ ?(?:available|yes)\W*$|available\ from\ these\ sellers|\blow\ stock
        |disponib\w+\ (?:presso|auprès|a\ través)\ \w+\ (?:\w+\ )?vend|erhältlich\ bei\ diesen
        |na\ zalogi|na\ stanju|sandėlyje|ir\ noliktavā|^laos\b|на\ складе|pronta\ entrega
        |\bonly\ \d+\ left|\d\ available\b|^available(?:\ now|\ online)?\W*$
        |ready\ to\ ship|auf\ lager|(?<!nicht\ sofort\ )\blieferbar
        |(?<!nicht\ )sofort\ (?:verfügbar|versandfertig)|\bvorrätig
        |\ben\ stock|^disponib(?:le|ile)\W*$|hay\ existencias|disponibilità\ immediata
        |em\ (?:estoque|stock)|^disponível\W*$|op\ voorraad|\bi\ lager|på\ lager|varastossa
        |^dostępny|w\ magazynie|sklad[eo]m|na\ sklade|raktáron|készleten|[îi]n\ stoc\b|stokta
        |в\ наличии|в\ наявності|в\ наличност|διαθέσιμο
        |在庫あり|有货|有貨|有庫存|現貨|现货|재고\ ?있음|còn\ hàng|متوفر|במלאי""",
}
_PATTERNS = {name: re.compile(phrases, re.VERBOSE) for name, phrases in _PHRASES.items()}


def availability_in_markup(value: str) -> str | None:
    """The availability in a value of markup: https://schema.org/InStock, in_stock, or words."""
    name = re.sub("[_-]", "", re.split("[/:#]", value.strip("/ "))[-1].lower())
    return _NAMES.get(name) or availability_in_text(value)


def availability_in_text(text: str) -> str | None:
    """The availability that a line of text states."""
    return _search(text[:300].lower())


@lru_cache(maxsize=4096)  # a shop's pages share most of their lines
def _search(lowered: str) -> str | None:
    return next((name for name, pattern in _PATTERNS.items() if pattern.search(lowered)), None)
