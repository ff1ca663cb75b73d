"""Patterns for the words that shops use, in their code and in their text."""

import re


def any_of(alternatives: str) -> re.Pattern[str]:
    """One alternative between each | or line break; spaces inside one are literal."""
    return re.compile("|".join(line.strip() for line in alternatives.strip().splitlines()))


# Names in code.

RELATED_NAME = any_of(r"""
    related|recommend|\breco\b|up-?sell|cross-?sell|similar|also-(?:bought|like|viewed)|sponsored
    recently|bought-together|accessories|complete-the-look|you-may|suggest|best-?sellers|mini-?cart
    cart-drawer|mini-?basket|(?:header|side)-(?:cart|basket)|mega-?menu|breadcrumb
    cart-(?:contents|count|icon|link)|announcement|cookie|newsletter|comparison
    \bmodal\b(?!-(?:opener|trigger))|\bpopover\b(?!-trig)|product-+media-(?:list|toggle)
""")
PRICE_NAME = any_of(r"""
    pric(?:e|ing)|prix|preis|precio|prezzo|preco|prijs|\bpris|\bcena|hinta|fiyat|\bpret\b|\bprc
    \bamount|\bmoney|\bcost\b
""")
CURRENT_NAME = any_of(r"""
    \b(?:sales?|current|final|special|now|our|offer|actual|new|main|selling|deal|promo|reduced)
    discounted|product-price|buy-?box
""")
STRUCK_NAME = any_of(r"""
    \b(?:old|was|before|previous|prev|former|rrp|msrp|uvp|mrp|pvp|alt|ancien|antes|barre)(?:price)?\b
    strike|struck|line-?through|crossed|compare|slashed|streich|list-?price|price-+list\b|tachado
""")
REGULAR_NAME = any_of(r"regular|original|normal|standard|retail|\bbase\b|\bfull\b")
NET_NAME = any_of(r"""
    (?:\bex|excl\w*|without|\bno|\bpre)-*(?:tax|vat|gst)|(?:tax|vat)-*excl|\bnet(?:to)?\b|\bht\b
""")
SMALL_NAME = any_of(r"small|muted|secondary|\btax|\bvat\b")
NOT_PRICE_NAME = any_of(r"""
    shipping|delivery|postage|versand|instal+ment|financ|monthly|klarna|afterpay|affirm|parcel|cuota
    saving|\bsaved?\b|coupon|voucher|unit-price|price-+(?:per-)?unit|per-unit|grundpreis|\bppu\b
    warranty|insurance|protection|add-?on|loyalty|points|reward|subtotal|cart-total|trade-in|\beco
    (?:^| )(?:customer-)?reviews?(?: |$)
    conver(?:t|sion)|\bconv\b|filter|facet|gift-wrap|subscri
    prices?-+tier|tier-*pric|cheapest-price
""")
STOCK_NAME = any_of(r"stock|availab|sold-?out|inventory|disponib|verfueg|lager")
CHOICE_NAME = any_of(r"swatch|variant|\boption|(?:size|colou?r)-(?:list|select|item|button|picker)")
ASIDE_NAME = any_of(r"badge|store-|pickup|notif|tooltip")
STOCK_STATE_NAME = re.compile(
    r"(?P<gone>out-?of-?stock|\b(?:no|not-in)-?stock|stock unavailable)|\bin-?stock|stock available"
)
BUY_NAME = any_of(r"""
    add[-_]?(?:to|2)?[-_]?(?:cart|basket|bag\b)|(?:cart|basket)[-_/.]add|line-item/add
    \bbutton-cart\b|\bbuy[-_]?(?:now|button|btn)|\b(?:btn|button)[-_]buy\b
""")
SKU_NAME = any_of(r"""
    \bsku(?:-(?:value|number|code|wrapper|text))?(?: |$)|arti[ck]ul
    product-+(?:code|ref(?:erence)?|(?:order)?number)(?: |$)
""")

# Words for customers, matched in lower case.

OTHER_PRODUCTS_HEADING = any_of(r"""
    related|similar|also (?:like|bought|viewed|need|love)|recommend|recently viewed|bought together
    more from|(?:may|might) like|goes well|pairs? (?:well )?with|other products|complete the look
    accessories$|ähnliche|kauften auch|auch gefallen|zubehör$|passend|similaires|aimerez|associés
    relacionad|también|correlati|\bsimili|também|gerelateerd|vergelijkbare|podobn|liknande|похожие
    с этим товаром|関連商品|おすすめ|推荐|推薦|相关商品|相關商品
""")
PRICE_LABEL = any_of(r"""
    price|\bnow\b|\bonly\b|\bsale\b|\bbid\b|preis|jetzt|\bnur\b|prix|precio|ahora|prezzo|preço|prijs
    \bpris|hinta|\bcena|\bár\b|preț|fiyat|цена|ціна|τιμή|価格|[价價]|가격|판매가|giá|harga|ราคา
    السعر|מחיר
""")
STRUCK_LABEL = any_of(r"""
    \bwas\b|\brrp\b|\bmsrp\b|\bm\.?r\.?p\b|\bsrp\b|list price|compare|old price|previous
    retail price|\bbefore\b|\buvp\b|\bstatt\b|vorher|bisher|ehemal|au lieu de|\bavant\b|ancien
    conseillé|barré|\bantes\b|anterior|recomendado|anziché|invece di|consigliato|listino|precedente
    adviesprijs|\bvan\b(?!af)|tidigare|\bfør\b|ord\. pris|původní|pôvodná|poprzednia|старая|стара
    原[价價]|定[价價]|市[价價]|建議售價|市场价|参考価格|定価|希望小売|정가
""")
REGULAR_LABEL = any_of(r"""
    regular|\breg\b|original|normal|standard|ursprünglich|regulär|habituel|通常|網路價
    \bex(?:cl?)?\.? (?:vat|tax|gst|btw)|\bnetto|\bht\b|sin iva|bez dph
    zzgl\.? (?:\d+ ?% )?(?:mwst|ust)|member|\bapp\b|trade price|\bclub|mitglied|händler|sepette
    \b(?:with|mit(?: dem)?|avec le|con(?: el| il)?|com o|met|med|z) (?:[ck][oó]d|coupon|gutschein)
""")
_TAX = (
    r"(?:vat|tax(?:es)?|gst|btw|mwst|ust|tva|iva|dph|ddv|pdv|pvm|pvn|moms|mva|alv|km|kdv|áfa|afa"
    r"|ндс|пдв|ддс|φπα|ppn)\b"
)
NET_LABEL = re.compile(
    r"(?:\b(?:ex(?:[ck]l\w*)?|without|before|plus|ohne|zzgl|hors|sans|sin|sem|senza|más|zonder"
    rf"|bez|brez|be|fără|fara|utan|uden|uten|ilman|без|χωρίς)\.?|\+) ?(?:\d+ ?% )?{_TAX}"
    rf"|\b{_TAX} (?:excl|escl|no incl|hariç|nélkül|0 ?%)|\bnett?[oó]?\b|\bht\b|veroton"
    r"|税[抜別]|未[税稅]"
)
WITH_TAX = re.compile(rf"^\W*(?:in[ck]l?\w*|ttc\b|each\b|(?:\w+ )?{_TAX}).*")
FROM_LABEL = re.compile(
    r"(?:\bfrom|\bstart(?:ing|s) at|as low as"
    r"|\bab|\bvon|à partir de|\bdès|\bdesde|a partir[e]? d[ea]"
    r"|\balkaen|\bde la|\bvanaf|\bfrån|\bfra|\bod|\bот|\bвід)\W*$"
)
NOT_PRICE_BEFORE = any_of(r"""
    shipping|delivery|postage|\bsav(?:e|ings?)\b|discount\b|coupon|voucher|\bover\b|\babove\b
    \bunder\b|\bspend|\borders?\b(?! now)|deposit|\bfee\b|payments?\b|instal+ments?|\bearn|\bworth
    \bvalue\b|\badd\b(?! to)|warranty|protection|subtotal|\bcart\b|basket|approx|credit|cashback
    monthly|\bup to\b|related|unit price|per month|\d ?[x×] ?(?:de |of )?$|\+ ?$
    (?:^|[^\d\s] ?)[-−]$|(?<!ex )(?<!excl. )(?<!without )\b(?:tax\W*|vat\W*:\W*)$
    lowest price|versand|lieferung|\bspar(?:en|st)\b
    ersparnis|rabatt|gutschein|\braten?\b|pfand|grundpreis|niedrigster|livraison|frais|économi
    \bfois\b|éco-?part|\bdont\b|envío|ahorr|cuotas|descuento|spedizione|risparmi|\brate\b|frete
    portes|parcela|economi[zs]e|verzend|bespaar|frakt|toimitus|dostaw|wysyłk|najniższa|doprav|ušet
    доставк|эконом|скидк|рассрочк|kargo|taksit|送料|[运運][费費]|[满滿省]|分期|每期|月付|折抵|回饋
    배송비|적립|\bpay in \d|gift wrap|\bships? for|\bp&p\b|\bs&h\b|mensualit|\brat[ay]\b|splátk
    poštovn|szállítás|livrare|fragt|μεταφορικ|vận chuyển|ongkir|ค่าส่ง|الشحن|משלוח|siuntim|piegād
    \b(?:per|pro|au|por|al|za|за) (?:kg|kilo|lit|100|кг)|\d ?(?:kg|g|l|ml|m²?) ?= ?$
    \bused\b.{0,16}\bfrom
    \b(?:buy|kaufen?(?: sie)?|achetez|compra|acquista|koop) (?:[2-9]|\d\d+)\b\D{0,20}$
    (?:^|\s)(?:[2-9]|\d\d+) (?:for|für|pour|voor) ?$
    \b(?:ab|from|partir de|vanaf|od|da|desde|från) (?:[2-9]|\d\d+) ?(?:st|pc|pi[eè]|pz|szt|ks|u[dn])
    (?:pr[ei]+[cjsxzç]|\bcen|hinta).*\b30 (?:d[aeiíno]|tag|jou|gio|päi)|\b30[ -](?:day|tag)\S*pr[ei]
""")
NOT_PRICE_AFTER = re.compile(
    r"\W{0,3}?(?:(?:/|per |a |pro |par |por |al |im |x ) ?(?:\d+ ?)?"
    r"(?:mo|month|mth|week|wk|monat|mois|mes|mês|mese|maand|mnd|mån|mies|мес|月|期|kg|g|l|ml|oz|fl|lb|100"
    r"|кг|m²|m2|qm|sq|count|ounce|lit\w+|stück|unit|meal|serving|day|year|yr)\b"
    r"|(?:off|monthly|mtl|rabatt|de réduction|de descuento|di sconto|cashback|gift card|deposit"
    r"|sparen|gespart|in value|savings?|discount(?! of)|or more|以上"
    r"|pfand|statiegeld|de consigne|kaucj[ai])\b)"
    r"| ?(?:for |de |di )?(?:shipping|delivery|postage|versand|livraison|envío|spedizione)\b"
)
FREE_SHIPPING = any_of(r"free (?:shipping|delivery)[.!]|(?:incl?|inkl)\w*\.? (?:vat|tax|shipping)")
FREE = any_of(r"\bfree\b|gr[aá]tis|gratuit|kostenlos|無料|бесплатн")
FREE_PRODUCT = re.compile(r"(?:free(?: to play| download)?|gr[aá]tis|gratuit|kostenlos|無料)\W*$")
REDUCED_TO = re.compile(r"\W*(?:por|now|jetzt|voor|ahora)\W*")
LISTING = any_of(r"""
    ^\W*\d+ (?:results|products|produits|produkte|productos|prodotti|товаров)\W*$
    ^(?:showing the single result|1 (?:result|product)$|einzelnes ergebnis|voici le seul résultat)
    ^(?:sort by|sortieren nach|trier par|ordenar por|ordina per|сортировать)
""")
RANGE_SEPARATOR = re.compile(r" ?(?:[-–—~〜～]|to|bis|à|a|tot|до) ?")

BUY = any_of(r"""
    add(?: item)? to (?:(?:my|your) )?(?:shopping )?(?:cart|bag|basket|trolley|order)
    ^buy(?: it)?(?: now)?\W*$
    ^buy (?:for|online)|order now|place bid|^(?:submit|place a) bid|^purchase\W*$
    v košarico|u korpu|į krepšelį|pievienot grozam|lisa (?:ostu)?korvi|в количката|do košíku
    in den (?:warenkorb|einkaufswagen)|zum warenkorb|kaufen$|bestellen$|ajouter au panier|^acheter
    ^commander|j'achète|(?:añadir|agregar) al? (?:la |mi )?(?:carr|cesta|bolsa)
    ^comprar?(?: a[hg]ora| ya| \w+s)?\W*$|aggiungi al carrello|^acquista
    adicionar (?:ao|à) (?:carrinho|cesto|sacola)|winkel(?:wagen|mand)|i (?:varu|kund)(?:korg|vagn)
    ^köp\b|^køb\b|^kjøp\b|i (?:handle|indkøbs)?kurv|ostoskoriin|do koszyka|^kup\b|do košík|^koupit
    ^kúpiť|kosárba|în coș|in cos|sepete ekle|satın al|u košaricu|в корзину|^купит[ьи]|в кошик
    до кошика|^купи\b|στο καλάθι|カートに(?:入れる|追加)|かごに|購入する|購入手続き
    [加放]入[购購]物[车車]|立即[购購][买買]|直接購買|我要[購買]|장바구니|구매하기|vào giỏ|mua ngay
    keranjang|beli sekarang|ตะกร้า|إلى السلة|للسلة|سبد خرید|הוספ?ה? לסל|הוסף לסל
""")
DELAYED_BUY = re.compile(
    r"\W*(?:jetzt |buy on |add to )?(?:(?:pre|back)-? ?order|vorbestellen|précommander?|preordina"
    r"|(?:comprar e[nm] )?(?:preventa|pré-venda)|(?:оформить )?предзаказ)"
    r"(?: now| it| item| today| maintenant| ora)?(?:\W*|\W+\d[\d.,]*\W*)"
)
NOT_BUYING = any_of(r"""
    wish|favou?rit|compar|notif|remind|alert|waitlist|sold|stock|unavail|log-?in|sign.?in|quote
    enquir|inquir|\bclose|qty|quantity|plus|minus|coming soon|read more|find a
""")
# What else can be "not available": one way to get the product, or a part of the page.
OTHER_UNAVAILABLE = any_of(r"""
    pick.?up|& collect|^(?:collection|delivery|shipping|financ|gift|image|video|reviews?\b)
    available (?:for|in) (?:delivery|shipping|collection|(?:your |this )?stores?)|abholung|retrait
    самовывоз
""")
STOCK_PROMPT = re.compile(r"(?:check|see|show|find|hide|include|exclude)\b")
SHIPS_SOON = re.compile(
    r"(?:usually )?(?:ships|dispatched) (?:today|(?:with)?in \d[\d to-]*(?:hours|\w* ?days))"
)
# Enough on a button, though not in running text.
BUY_VERB = any_of(r"^(?:buy|comprar?|purchase|order|get tickets|book now)\b")
SKU_LABEL = re.compile(
    r"(?<![^\W\d])(?:sku|asin|(?:item|product|article|stock|catalog(?:ue)?|order|style|listing|post"
    r"|web|ad) ?(?:number|no\b\.?|code|id\b|#)|art(?:ikel)?\.?[- ]?(?:nr|nummer|no)\b\.?"
    r"|bestell-?n(?:ummer|r)|item(?=:)|code (?:article|produit)|cod produs|šifra(?: \w+)?"
    r"|n(?:ume)?r\.? (?:katalogowy|produktu|artykułu)|indeks|katalogové číslo|prekės kodas"
    r"|productcode|artikelcode|tootekood|арт\.|מק\"ט|رمز المنتج|รหัสสินค้า"
    r"|produkt-?n(?:ummer|r)|réf(?:érence)?\b|ref(?:erencia|erência)?\b|c[óo]d(?:igo|ice)?\b\.?"
    r"(?: (?:del? |do )?(?:produc?to|prodotto|articolo))?|varenummer|varenr|tuote(?:numero|koodi)"
    r"|k[óo]d (?:produktu|zboží|tovaru)|cikkszám|(?:ürün|stok) kodu|артикул"
    r"|код(?: товар[ау])?|κωδικός(?: προϊόντος)?"
    r"|商品(?:番号|コード|編號|编号|貨號)|品番|[货貨][号號]|상품 ?(?:번호|코드)|mã sản phẩm)"
    r"[ .:：#№\n-]{0,6}(?P<value>[a-z0-9][\w./-]{1,38}[a-z0-9])(?![\w@])",
    re.IGNORECASE,
)
# These may as well name the maker's code.
VAGUE_SKU_LABEL = re.compile(r"r[ée]f|style|order|item:|c[óo]d|品番", re.IGNORECASE)
GTIN_LABEL = re.compile(
    r"\b(?:gtin|ean|upc|jan|isbn|barcode)(?:-?1[234]|[- ]?code)?\W{1,6}(\d[\d-]{6,15}\d)(?!\w)",
    re.IGNORECASE,
)
BRAND_LABEL = re.compile(
    r"^(?:brand|marke|marque|marca|merk|marka|značka|бренд|品牌|ブランド|브랜드)"
    r"(?: ?[:：] ?\n?| ?\n)"
    r"([^\n:]{2,40})$",
    re.IGNORECASE | re.MULTILINE,
)
