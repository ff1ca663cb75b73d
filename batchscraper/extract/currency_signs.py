"""The currencies' codes and signs. Every pattern that looks for money is built from this list."""

import re
from unicodedata import category

_CODES = """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN
    BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS
    GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW
    KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN
    NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK
    SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS
    VED VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG
"""
CODES = frozenset(_CODES.split())
THOUSANDTHS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})
# Where these are written, a dot is never a thousands separator.
DOT_DECIMAL = frozenset({"USD", "GBP", "AUD", "NZD", "CAD", "INR", "CHF", "SGD", "HKD", "MXN"})

_SIGNS_OF = {
    "EUR": "€ Euro euro euros Eur eur",
    "GBP": "£ ￡",
    "USD": "US$ U$S $US",
    "CAD": "C$ CA$ CAD$ CDN$ $CA",
    "AUD": "A$ AU$ AUD$",
    "NZD": "NZ$",
    "SGD": "S$",
    "HKD": "HK$",
    "TWD": "NT$",
    "MXN": "MX$",
    "BRL": "R$",
    "DOP": "RD$",
    "UYU": "$U",
    "PEN": "S/ S/.",
    "PYG": "₲ Gs.",
    "CRC": "₡",
    "JPY": "円",
    "CNY": "CN¥ RMB",
    "KRW": "₩ ￦ 원",
    "INR": "₹",
    "BDT": "৳ Tk",
    "THB": "฿ บาท",
    "VND": "₫ đ VNĐ vnđ",
    "IDR": "Rp Rp.",
    "MYR": "RM",
    "PHP": "₱",
    "RUB": "₽ рублей рубля",
    "UAH": "₴ грн гривень",
    "KZT": "₸ тг",
    "GEL": "₾",
    "AZN": "₼",
    "AMD": "֏",
    "PLN": "zł",
    "CZK": "Kč",
    "HUF": "Ft",
    "BGN": "лв",
    "RSD": "дин",
    "HRK": "kn",
    "CHF": "Fr. SFr.",
    "TRY": "₺ TL",
    "ILS": '₪ ש"ח NIS',
    "AED": "د.إ",
    "SAR": "ر.س",
    "KWD": "د.ك KD",
    "EGP": "ج.م E£",
    "NGN": "₦",
    "GHS": "GH₵",
    "KES": "KSh Ksh",
    "UZS": "сум",
}
CODE_OF = {sign: code for code, signs in _SIGNS_OF.items() for sign in signs.split()}

# Signs that several currencies share: the code by country (capitals) or by language. * is the
# usual meaning; a language without a code is written in too many countries to tell.
_SHARED_BY = {
    "$ ＄": "US:USD CA:CAD AU:AUD NZ:NZD SG:SGD HK:HKD TW:TWD MX:MXN CL:CLP AR:ARS CO:COP UY:UYU "
    "EC:USD PR:USD es: zh: *:USD",
    "¥ ￥": "JP:JPY CN:CNY ja:JPY zh:CNY",
    "元": "TW:TWD HK:HKD CN:CNY",
    "kr kr. Kr Kr. :-": "SE:SEK NO:NOK DK:DKK IS:ISK sv:SEK no:NOK nb:NOK nn:NOK da:DKK is:ISK",
    "Rs Rs. ₨": "IN:INR PK:PKR LK:LKR NP:NPR MU:MUR hi:INR",
    "руб руб. р.": "BY:BYN RU:RUB *:RUB",
    "lei Lei LEI": "MD:MDL RO:RON *:RON",
    "R": "ZA:ZAR",
    "DH Dh Dhs DHS dh درهم": "MA:MAD AE:AED fr:MAD",
    "ریال ريال": "IR:IRR SA:SAR QA:QAR fa:IRR",
}
SHARED = {
    sign: dict(pair.split(":") for pair in places.split())
    for signs, places in _SHARED_BY.items()
    for sign in signs.split()
}
# Codes that are also words or makes count in markup, but not in running text.
_WORDS = {"ALL", "AMD", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "SSP", "TOP", "CRC"}
SIGNS = sorted({*CODE_OF, *SHARED, *(CODES - _WORDS)}, key=lambda sign: (-len(sign), sign))

# Signs of one character that cannot be part of a word, by the side of the number they stand on.
TRAILING_SYMBOLS = "€₽₴₸₫₾₼֏円元원"
LEADING_SYMBOLS = "€" + "".join(
    sign
    for sign in SIGNS
    if len(sign) == 1 and category(sign) == "Sc" and sign not in TRAILING_SYMBOLS
)
# Sources of regular expressions: a sign made of letters (kr, USD), and a sign of either kind.
SIGN_WORD = "|".join(re.escape(sign) for sign in SIGNS if len(sign) > 1 and sign.isalpha())
SIGN = rf"(?:[{LEADING_SYMBOLS}{TRAILING_SYMBOLS}]|\b(?:{SIGN_WORD})\b)"
