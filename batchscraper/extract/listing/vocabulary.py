"""Patterns for the names, addresses and words of category and search pages."""

import re

from batchscraper.extract.product.vocabulary import any_of

ASIDE_NAME = any_of(r"""
    related|recommend(?:ations?|ed)\b|up-?sell|cross-?sell|also-(?:bought|like|viewed)|you-may
    recently|mini-?(?:cart|basket)|cart-drawer|(?:header|side)-(?:cart|basket)|mega-?menu
    (?:^| )(?:site-|main-)?(?:sidebar|footer|menu)(?: |$)|predictive|search-suggest|sub-?menu
""")
CAROUSEL_NAME = any_of(r"carousel|slider|swiper|slick|splide|\bowl-|glide|flickity")
ITEM_NAME = any_of(r"product-*(?:name|title|link|card|tile|item)|result-*(?:title|link)")
LIST_NAME = any_of(r"(?:^| )(?:products|products?-+(?:list|listing|grid)|search-results)(?: |$)")
TITLE_NAME = any_of(r"title|name\b|heading|titel|titre|nombre")
NOT_TITLE_NAME = any_of(r"""
    brand(?!-[a-z]*\d)|vendor|manufacturer|designer|author|-price(?: |$)|badge|swatch|rating|review
    sub-?title|categor|promo|\bflag|tooltip|\bsku|seller|colou?r-(?:name|value|label)
""")
NOT_PICTURE = any_of(r"badge|icon|logo|swatch|rating|stars?\b|flag|sprite")
PLACEHOLDER_PICTURE = any_of(r"placeholder|blank\.|spacer|loading|loader|lazy\w*\.|1x1|pixel\.")

PRODUCT_PATH = re.compile(
    r"/(?:products?|produkte?|produits?|productos?|prodott[oi]|item|itm|dp|pd|ip|p)/[^/?]"
    r"|[?&]product_?id=",
    re.IGNORECASE,
)
CATEGORY_PATH = re.compile(r"/(?:product-)?categor(?:y|ies)/[^?]*/?$(?<!\.html)", re.IGNORECASE)
ITEM_QUERY = re.compile(r"[?&](?:\w*(?:product|item|article)s?_?id|id|pid|sku)=", re.IGNORECASE)
NO_ITEM_LINK = re.compile(
    r"\.(?:jpe?g|png|webp|gif|svg)(?:$|\?)|add[-_]?to[-_]?(?:cart|basket|wish)"
    r"|/(?:cart|basket|wish-?list|compare|log-?in|sign-?in|account|checkout)(?:$|[/?.])",
    re.IGNORECASE,
)

# Matched in lower case.
NOT_TITLE = re.compile(
    r"(?:quick ?(?:view|shop|add|buy|look)|(?:view|see|show|more) (?:details?|product|more|info)"
    r"|(?:learn|read) more|(?:select|choose) options?|shop now|compare|new|sale|best ?seller"
    r"|details|sponsored|[\d\W]+|.*\bout of 5\b.*|\W*\d[\d.,]* (?:reviews?|colou?rs?|ratings?))\W*"
)
NEXT_LABEL = re.compile(
    r"\W*(?:(?:go to )?(?:the )?next(?: page)?|weiter|nächste(?: seite)?|(?:page )?suivante?"
    r"|(?:página )?siguiente|(?:pagina )?successiv[ao]|avanti|próxim[ao](?: página)?|seguinte"
    r"|volgende(?: pagina)?|nästa|næste|neste|seuraava|następna|další|далее|следующая|sonraki"
    r"|次へ|次のページ|下一[页頁]|다음|(?:load|show) more(?: products| results)?)\W*|[›>→]"
)
NEXT_NAME = re.compile(r"(?:^|[ -])next(?:$|[ -])")
PAGER_NAME = any_of(r"pagina|pager|paging|\bpages\b|page-(?:numbers|nav|link|item)|load-more")
PAGE_NUMBER = re.compile(
    r"(?:[?&](?:page|paged|pg|p|seite|page_?n\w+)=|/page[/-])(\d{1,6})\b", re.I
)
