"""Products as shop platforms lay them out, and the queue that each awkward page lands in."""

import pytest

from batchscraper.contracts import load_contract
from tests.extract.fields.pages import URL, html, json_ld, parsed


def product(body, url=URL, **page):
    return parsed(html(f"<h1>Kettle</h1>{body}", **page), "product", url)


def markup(name="Kettle", **offer):
    return json_ld({"@type": "Product", "name": name, "offers": {"priceCurrency": "USD", **offer}})


PRICES = {
    "woocommerce sale": (
        '<p class="price"><del><bdi>$30.00</bdi></del><span class="screen-reader-text">Original '
        'price was: $30.00.</span><ins><bdi>$25.00</bdi></ins><span class="screen-reader-text">'
        "Current price is: $25.00.</span></p>"
    ),
    "shopify sale": (
        '<div class="price price--on-sale"><div class="price__regular"><span>Regular price</span>'
        '<span class="price-item price-item--regular">$25.00</span></div><div class="price__sale">'
        '<span>Regular price</span><s class="price-item price-item--regular">$30.00</s><span>Sale '
        'price</span><span class="price-item price-item--sale">$25.00</span></div></div>'
    ),
    "magento sale": (
        '<div class="price-box"><span class="special-price">Special Price <span class="price">'
        '$25.00</span></span><span class="old-price">Regular Price <span class="price">$30.00'
        "</span></span></div>"
    ),
    "prestashop": (
        '<div class="product-prices"><div class="product-discount"><span class="regular-price">'
        '30,00 €</span></div><div class="product-price has-discount"><div class="current-price">'
        '<span>25,00 €</span><span class="discount discount-amount">Économisez 5,00 €</span></div>'
        '<p class="product-unit-price sub">(2,50 € par litre)</p></div></div>'
    ),
    "opencart": '<ul class="list-unstyled"><li><h2>$25.00</h2></li><li>Ex Tax: $20.00</li></ul>',
    "bitrix": (
        '<div class="product-item-detail-price-old">30 руб.</div><div class="product-item-detail-'
        'price-current">25 руб.</div><div class="item_economy_price">Экономия 5 руб.</div>'
    ),
    "shopware": (
        '<p class="product-detail-price with-list-price">25,00 €*</p><span class="list-price-price"'
        '>30,00 €*</span><div class="product-detail-price-unit">Inhalt: 2 Liter (12,50 €* / 1 Liter'
        ")</div>"
    ),
    "bigcommerce": (
        '<div class="price-section rrp-price--withoutTax">MSRP: <span class="price price--rrp">'
        '$35.00</span></div><div class="price-section">Now: <span class="price price--withoutTax">'
        '$25.00</span></div><div class="price-section price-section--saving">(You save <span '
        'class="price price--saving">$10.00</span>)</div>'
    ),
    "vtex": (
        '<em class="valor-de">De: <strong class="skuListPrice">R$ 30,00</strong></em><em class="'
        'valor-por">Por: <strong class="skuBestPrice">R$ 25,00</strong></em><em class="valor-'
        'dividido">ou 5x de <strong class="skuBestInstallmentPrice">R$ 5,00</strong></em>'
    ),
    "was and now in words": "<p>De R$ 30,00 por R$ 25,00</p>",
    "shipping in the same line": '<p class="price">$25.00 + $4.99 shipping</p>',
    "a comment on the price": '<p class="price">$25.00 <small>$3.10 per 100g</small></p>',
    "delivery in the wrapper's name": '<div class="price-and-delivery"><b>$25.00</b></div>',
    "struck by a class": '<p><span class="line-through">$30.00</span> <span>$25.00</span></p>',
    "turkish": '<p class="fiyat">25,00 TL</p><p>3 x 8,33 TL</p>',
    "persian": '<p class="price">۲۵ ریال</p>',
    "dirhams": '<p class="price">25,00 Dhs</p>',
    "spelled out": "<p>Цена: 25 рублей</p>",
}


@pytest.mark.parametrize("body", PRICES.values(), ids=PRICES)
def test_the_price_among_its_neighbours(body):
    assert product(body).data["price"] == 25


@pytest.mark.parametrize(
    "other",
    [
        "<p>Pay in 3 of £8.33</p>",
        "<p>4 payments of $6.25 with Afterpay</p>",
        "<p>12 mensualités de 4,10 €</p>",
        "<p>Rata od 4,10 zł</p>",
        "<p>Gift wrapping: $3.00</p>",
        "<p>Free shipping $50+</p>",
        "<p>New &amp; Used (7) from $5.40</p>",
        "<p>Ships for $4.99</p>",
        "<p>P&amp;P: £4.99</p>",
        "<p>Poštovné 89 Kč</p>",
        "<p>Szállítási díj: 990 Ft</p>",
        "<p>Livrare: 15 lei</p>",
        "<p>Fragt 39 kr.</p>",
        "<p>Μεταφορικά: 3,00 €</p>",
        "<p>Phí vận chuyển: 30.000₫</p>",
        '<p class="price">2,50 € / m²</p>',
        '<p class="price">1 kg = 12,50 €</p>',
        '<p class="price">120 руб./кг</p>',
        "<p>Price per kg: $12.50</p>",
        '<p><span style="TEXT-DECORATION: LINE-THROUGH">$30.00</span></p>',
        '<div class="reviews"><p>I paid $19.00</p></div>',
        '<label><input type="checkbox"> Spare filter <b class="price">$4.00</b></label>',
    ],
)
def test_an_amount_that_is_no_price(other):
    data = product(other).data
    assert (data["price"], data["price_min"]) == (None, None)


CART_FORM = '<form action="/cart/add"><input type="hidden" name="id" value="4">{}</form>'


@pytest.mark.parametrize(
    ("body", "availability"),
    [
        # Controls that the platform names, whatever language their label is in.
        (CART_FORM.format('<button name="add">Bæta í körfu</button>'), "InStock"),
        (CART_FORM.format("<button>Setja</button>"), "InStock"),
        (CART_FORM.format('<button name="add" disabled>Uppselt</button>'), None),
        (CART_FORM.format('<button name="add">Sold out</button>'), "OutOfStock"),
        (CART_FORM.format('<button type="button">+</button><button disabled>…</button>'), None),
        ('<button class="single_add_to_cart_button">Į krepšelį</button>', "InStock"),
        ('<button id="product-addtocart-button"><i class="icon"></i></button>', "InStock"),
        ('<button id="button-cart">Pirkt</button>', "InStock"),
        ('<button data-button-action="add-to-cart">Lisa</button>', "InStock"),
        ('<a href="?action=ADD2BASKET&amp;id=4">Себетке</a>', "InStock"),
        ('<input type="image" src="/img/btn_addcart.gif">', "InStock"),
        ('<button class="add-to-cart">Notify me</button>', None),
        ('<button class="add-to-cart-wishlist">♡</button>', None),
        ('<a class="add-to-cart" href="/products/mug">View</a>', None),
        ("<fieldset disabled><button>Add to cart</button></fieldset>", None),
        ('<a class="btn disabled">Add to cart</a>', None),
        ("<button>Add to your basket</button>", "InStock"),
        ("<button>Dodaj v košarico</button>", "InStock"),
        ("<button>Pre-order now</button>", "PreOrder"),
        # Stock that the platform names.
        ('<p class="stock in-stock">Til á lager</p>', "InStock"),
        ('<p class="stock out-of-stock">Ekki til</p>', "OutOfStock"),
        ('<div class="stock unavailable"><span>Nav</span></div>', "OutOfStock"),
        ('<p class="stock out-of-stock" hidden>Ekki til</p>', None),
        ('<li class="swatch out-of-stock">XL</li>', None),
        # Words.
        ("<p>Availability: Available</p>", "InStock"),
        ("<p>Usually ships within 24 hours</p>", "InStock"),
        ("<p>Sofort versandfertig, Lieferzeit ca. 1-3 Werktage</p>", "InStock"),
        ("<p>Disponibile presso questi venditori.</p>", "InStock"),
        ("<p>Товар закончился</p>", "OutOfStock"),
        ("<p>Нет на складе</p>", "OutOfStock"),
        ("<p>Niet op voorraad</p>", "OutOfStock"),
        ("<p>Nu este în stoc</p>", "OutOfStock"),
        ("<p>Не в наличии</p>", "OutOfStock"),
        ("<p>Ikke på lager</p>", "OutOfStock"),
        ("<p>Nicht sofort lieferbar</p>", None),
        ("<p>In stock: 0</p>", "OutOfStock"),
        ("<p>In stock: No</p>", "OutOfStock"),
        ("<p>10 available</p>", "InStock"),
        ("<p>0 available</p>", "OutOfStock"),
        ("<p>This ad has expired</p>", "OutOfStock"),
        ("<p>Ships within 24 hours</p><button disabled>Sold out</button>", "OutOfStock"),
        ("<p>SOLD</p>", "OutOfStock"),
        ("<p>Check in-stock stores</p>", None),
        ("<p>Pickup currently unavailable</p>", None),
        ("<p>Not available for store pickup</p>", None),
        ('<p class="availability">Delivery not available</p><button>Buy now</button>', "InStock"),
        ('<p class="stock">Out of stock</p><button disabled>Add to cart</button>', "OutOfStock"),
        ('<p class="price">$20</p><button>Contact seller</button>', None),
    ],
)
def test_availability(body, availability):
    assert product(body).data["availability"] == availability


@pytest.mark.parametrize(
    ("value", "availability"),
    [("OutStock", "OutOfStock"), (True, "InStock"), ("false", "OutOfStock"), ("maybe", None)],
)
def test_availability_as_markup_misspells_it(value, availability):
    assert (
        product("", head=markup(price=5, availability=value)).data["availability"] == availability
    )


@pytest.mark.parametrize(
    ("body", "sku"),
    [
        ('<span class="sku_wrapper">Vörunúmer: <span class="sku">KT-17</span></span>', "KT-17"),
        ('<div class="product attribute sku"><b>Kods</b><div class="value">A17</div></div>', "A17"),
        ('<div class="product-reference"><label>Viide</label> <span>K17</span></div>', "K17"),
        ('<dd class="productView-info-value" data-product-sku>5001</dd>', "5001"),
        ('<span itemprop="sku">KT-17</span>', "KT-17"),
        ('<button data-product-sku="KT-17">Add to cart</button>', "KT-17"),
        ('<i data-sku="S-1"></i><i data-sku="M-1"></i>', None),
        ('<div class="related"><span class="sku">M-1</span></div>', None),
        ('<span class="sku">N/A</span>', None),
        ('<div class="sku-selector">Size 42</div>', None),
        ("<p>Product Code: KT-17</p>", "KT-17"),
        ("<p>Item: 44071</p>", "44071"),
        ("<p>Арт. 44071</p>", "44071"),
        ("<p>Código do produto: 44071</p>", "44071"),
        ("<p>Code article : 44071</p>", "44071"),
        ("<p>Nr katalogowy: 44071</p>", "44071"),
        ("<p>Cod produs: KT17</p>", "KT17"),
        ("<p>Šifra artikla: 44071</p>", "44071"),
        ("<p>Κωδικός προϊόντος: KT17</p>", "KT17"),
        ("<p>Ad # 36029524</p>", "36029524"),
        ("<p>Código postal: 28001</p>", None),
        ("<p>Stock: 120</p>", None),
    ],
)
def test_sku(body, sku):
    assert product(body).data["sku"] == sku


def test_a_sku_in_the_shops_script_counts_if_it_is_the_only_one():
    one = '<script>var meta = {"product": {"variants": [{"id": 1, "sku": "KT\\/17"}]}}</script>'
    assert product(one).data["sku"] == "KT/17"
    assert product(one + '<script>var more = {"sku": "M-1"}</script>').data["sku"] is None


def test_the_first_variants_sku_is_not_the_products():
    offers = [{"price": 5, "sku": "S-1"}, {"price": 6, "sku": "M-1"}]
    assert product("", head=json_ld({"@type": "Product", "offers": offers})).data["sku"] is None


def test_a_price_in_the_heading():
    page = html('<h1>Kettle - <span class="price">£25</span> (Salford)</h1>')
    assert parsed(page, "product").data["price"] == 25


SALE = [
    {"@type": "UnitPriceSpecification", "price": 25},
    {"price": 30, "priceType": "https://schema.org/StrikethroughPrice"},
]
CARDS = "".join(
    f'<li><a href="/p/{n}"><h3>Kettle no. {n}</h3></a><b class="price">${n}9.00</b></li>'
    for n in range(1, 15)
)
PAGES = {
    "sale in markup": ("<h1>Kettle</h1>", markup(priceSpecification=SALE), 25, None),
    "from": ('<h1>Kettle</h1><p class="price">From $25.00</p>', "", None, None),
    "sold out": ("<h1>Kettle</h1><button disabled>Sold out</button>", "", None, None),
    "zero": ('<h1>Kettle</h1><p class="price">$0.00</p>', "", 0, "quality"),
    "zero in markup": ("<h1>Kettle</h1>", markup(price="0.00"), 0, "quality"),
    "free, with extras on sale": (
        '<h1>Kettle</h1><p>Free to Play</p><p>Soundtrack</p><p class="price">$9.99</p>',
        markup(price="0.00"),
        0,
        "quality",
    ),
    "no currency": ('<h1>Kettle</h1><p class="price">25.00</p>', "", 25, "quality"),
    "no currency in markup": ("<h1>Kettle</h1>", markup(price=25, priceCurrency=""), 25, "quality"),
    "empty title": ("<h1></h1>", markup("", price=25), 25, "quality"),
    "no price": ("<h1>Kettle</h1><button>Add to cart</button>", "", None, "parsing"),
    "an article": (
        "<h1>Kettle</h1><p>Our office one cost $25.00 back in the day.</p>",
        "",
        None,
        "parsing",
    ),
    "a category": (f"<h1>Kettle</h1><p>Sold out</p><ul>{CARDS}</ul>", "", None, "parsing"),
    "many other products": (
        f"<h1>Kettle</h1><p>$25.00</p><button>Add to bag</button><ul>{CARDS}</ul>",
        "",
        25,
        None,
    ),
    "a category with a filter": (
        '<h1>Kettle</h1><p>33 results</p><p>Sort by</p><p class="price">$50 - $100</p>',
        "",
        None,
        "parsing",
    ),
}


@pytest.mark.parametrize(("body", "head", "price", "queue"), PAGES.values(), ids=PAGES)
def test_the_queue_of_an_awkward_page(body, head, price, queue):
    data = parsed(html(body, head), "product").data
    outcome, _ = load_contract("product").validate(data, 1e9)
    assert (data["price"], outcome.queue) == (price, queue)
