"""Pages whose text, markup and URL do not say the same."""

import json

import pytest

from tests.extract.fields.pages import URL, html, json_ld, parsed

BUY = "<button>Add to cart</button>"


def offer(price, availability=None, **more):
    return {"price": price, "priceCurrency": "EUR", "availability": availability, **more}


def kettle(body, offers=None, query="", contract="product", **more):
    markup = json_ld({"@type": "Product", "name": "Kettle", "offers": offers, **more})
    return parsed(html(f"<h1>Kettle</h1>{body}", markup if offers else ""), contract, URL + query)


def sizes(*stock, prices=(18, 26, 34)):
    return [
        offer(price, state, sku=f"KT-{n}", url=f"{URL}?size={n}", name=f"{n} litres")
        for n, (price, state) in enumerate(zip(prices, stock or [None] * 3, strict=True), 1)
    ]


def described(result):
    return tuple(result.data[name] for name in ("price", "sku", "availability"))


@pytest.mark.parametrize(
    "body",
    [
        '<p class="price">72,60 €</p><p class="price">bez DPH 60,00 €</p>',
        '<p><span class="price">60,00 € excl. btw</span> <b class="price">72,60 €</b></p>',
        '<p class="price">Excl. tax: €60.00</p><p class="price">€72.60</p>',
        '<p class="price-excluding-tax">€60.00</p><p class="price-including-tax">€72.60</p>',
        '<p class="old-price">72,60 €</p><p class="price"><small>gan CBL 60,00 €</small></p>',
        '<div id="price-list"><b class="was">72,60 €</b><br><i>Bez PDV: <b>60,00 €</b></i></div>',
        '<h2>72,60 €</h2><p class="price">Be PVM: 60,00 €</p>',
    ],
)
@pytest.mark.parametrize("offers", [None, offer(60), offer(72.6)], ids=["none", "net", "gross"])
def test_a_price_without_tax_is_neither_the_price_nor_a_reduction(body, offers):
    data = kettle(body + BUY, offers).data
    assert (data["price"], data["list_price"]) == (72.6, None)


def test_a_shop_that_shows_no_tax_has_reductions_too():
    data = kettle('<p class="old-price">€44.90</p><p class="price">€40.00 excl. VAT</p>').data
    assert (data["price"], data["list_price"]) == (40, 44.9)


def test_a_reduction_as_large_as_a_tax_is_still_one():
    data = kettle('<p class="old-price">€50.00</p><p class="price">€40.00</p>').data
    assert (data["price"], data["list_price"]) == (40, 50)


@pytest.mark.parametrize(
    "sentence",
    ["Delivery is free above €60.00", "Ingyenes kiszállítás már 60,00 € értékű kosártól",
     '<span class="amount">60,00 €</span> felett ingyen visszük házhoz',
     "Vanaf een bestelling van € 60,00 krijg je een cadeau"],
)  # fmt: skip
def test_an_amount_in_a_sentence_confirms_no_markup(sentence):
    result = kettle(f'<p class="price">€44.00</p><p>{sentence}</p>{BUY}', offer(60))
    assert (result.data["price"], result.outcome) == (44, None)


@pytest.mark.parametrize(
    ("body", "offers"),
    [
        ("<p>€44.00</p>", offer(60)),
        ("<p>€44.00 incl. VAT</p>", offer(60)),
        ('<p class="price">€44.00 – €48.00</p>', offer(60)),
        ("<p>€44.00</p>", offer(60, "OutOfStock")),
        ("<p>€44.00</p>", [offer(60), offer(70)]),
    ],
)
def test_a_disagreement_that_nothing_settles_gives_no_price(body, offers):
    result = kettle(body, offers)
    assert result.data["price"] is result.data["price_min"] is None
    assert (result.outcome.reason, result.outcome.queue) == ("price_conflict", "quality")
    assert "60" in result.outcome.detail
    assert "44" in result.outcome.detail


def test_a_selector_settles_it():
    contract = {"extends": "product", "fields": {"price": "p"}}
    result = kettle("<p>€44.00</p>", offer(60), contract=contract)
    assert (result.data["price"], result.outcome, result.warnings) == (44, None, [])


@pytest.mark.parametrize(
    "body",
    ["<p>Engraving costs €5.00</p>", "<p>£51.00</p>", '<p class="seller-price">€66.00</p>'],
)
def test_what_contradicts_nothing_leaves_the_markups_price(body):
    result = kettle(body, offer(60))
    assert (result.data["price"], result.outcome, result.warnings) == (60, None, [])


FIRST_SIZE = '<p class="price"><del>€34.00</del> €18.00</p><p>SKU: KT-1</p><p class=stock>Sold out'


@pytest.mark.parametrize(
    ("stock", "availability"),
    [(("OutOfStock", "InStock", "InStock"), "InStock"), (("InStock",) * 3, "InStock"), ((), None)],
)
def test_the_first_variant_on_show_lends_nothing_to_the_selected_one(stock, availability):
    result = kettle(FIRST_SIZE, sizes(*stock), "?size=3", sku="KT-1")
    assert described(result) == (34, "KT-3", availability)
    assert result.data["list_price"] is None


def test_a_price_that_is_no_variants_is_not_given_to_the_selected_one():
    result = kettle('<p class="price">€15.00</p>', sizes(), "?size=3")
    assert result.outcome.reason == "price_conflict"


def test_the_variant_on_show_has_its_own_sku_and_stock():
    offers = sizes("InStock", "OutOfStock", "InStock")
    result = kettle('<p class="price">€26.00</p>', offers, sku="KT-1", gtin13="2000000000015")
    assert described(result) == (26, "KT-2", "OutOfStock")


def test_among_equal_prices_the_printed_sku_selects():
    offers = sizes("InStock", "OutOfStock", "InStock", prices=(18, 18, 18))
    result = kettle('<p class="price">€18.00</p><p>SKU: KT-2</p>', offers)
    assert described(result) == (18, "KT-2", "OutOfStock")


def test_a_range_has_no_variants_sku():
    assert described(kettle("", sizes(), sku="KT-1")) == (None, None, None)


@pytest.mark.parametrize(
    ("marked", "body", "availability"),
    [
        (("InStock",) * 3, "<p>Out of stock</p>", "OutOfStock"),
        (("InStock",) * 3, "<button disabled>Ausverkauft</button>", "OutOfStock"),
        (("InStock",) * 3, f"<p>Sold out</p>{BUY}", "InStock"),
        (("InStock",) * 3, '<p class="swatch">Sold out</p>', "InStock"),
        (("OutOfStock",) * 3, f'<p class="stock">In stock</p>{BUY}', "InStock"),
        (("OutOfStock",) * 3, BUY, "OutOfStock"),
        (("OutOfStock", "InStock", "InStock"), '<p class="stock">Sold out</p>', "InStock"),
    ],
)
def test_words_and_button_together_overrule_the_markups_stock(marked, body, availability):
    result = kettle(f'<p class="price">€18.00</p>{body}', sizes(*marked, prices=(18, 18, 18)))
    assert result.data["availability"] == availability


def test_variants_are_listed():
    variants = kettle("", sizes("InStock", "OutOfStock", "InStock")).data["variants"]
    assert len(variants) == 3
    assert variants[1] == {
        "title": "2 litres",
        "url": f"{URL}?size=2",
        "sku": "KT-2",
        "gtin": None,
        "price": 26,
        "list_price": None,
        "currency": "EUR",
        "availability": "OutOfStock",
    }


@pytest.mark.parametrize(
    "offers",
    [offer(18), [offer(18), offer(19)], [offer(18), offer(20, priceCurrency="USD", url="/us")]],
    ids=["one offer", "sellers", "currencies"],
)
def test_other_offers_are_no_variants(offers):
    assert kettle("", offers).data["variants"] is None


def test_a_contract_keeps_its_own_field_named_variants():
    contract = {"extends": "product", "fields": {"variants": {"css": "li", "type": "list"}}}
    assert kettle("<li>S<li>M", sizes(), contract=contract).data["variants"] == ["S", "M"]


@pytest.mark.parametrize(
    ("was", "now", "expected"),
    [
        ("1 599,00 zł", "1 299,00 zł", (1299, 1599)),
        ("59,90 €", "44,90 €", (44.9, 59.9)),
        ("2.100,00 kr.", "1.950,00 kr.", (1950, 2100)),
    ],
)
def test_a_sentence_for_screen_readers_does_not_run_into_the_price(was, now, expected):
    body = f"<del>{was}</del> <span>Original price was: {was}.</span><ins>{now}</ins>"
    data = kettle(f'<p class="price">{body}</p>').data
    assert (data["price"], data["list_price"]) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<p class="price"><span>Sale price</span><span>Rs. 1,299.00</span></p>', (1299, None)),
        (
            '<p class="price"><b>Special Price €34.00</b> <i>Regular Price €45.00</i></p>'
            '<ul><li>Buy 5 for <span class="price">€30.00</span> each</li></ul>',
            (34, 45),
        ),
        ('<p class="price">€34.00</p><ul class="prices-tier"><li class="price">€30.00', (34, None)),
        ('<p class="price">18,99 €</p><p class="price">zzgl. 3,10 € Pfand</p>', (18.99, None)),
        ('<p class="cheapest-price">Varianten ab 4,95 €<p class="price">7,95 €', (7.95, None)),
    ],
)
def test_the_price_is_that_of_one_piece(body, expected):
    data = kettle(body).data
    assert (data["price"], data["list_price"]) == expected


@pytest.mark.parametrize(
    ("body", "offers", "currency"),
    [
        ('<p class="price">$65.00 CAD</p>', offer(65), "CAD"),
        ('<p class="price">£65.00</p>', offer(65), "GBP"),
        ('<p class="price">$65.00</p>', offer(65), "EUR"),
        ('<b>$65</b><script>Shopify.currency = {"active":"NZD"}</script>', None, "NZD"),
    ],
)
def test_the_currency_is_the_one_that_the_amount_is_shown_in(body, offers, currency):
    assert kettle(body + BUY, offers).data["currency"] == currency


def test_a_withdrawn_variant_does_not_take_the_first_ones_price():
    offers = [offer(18 + n, "InStock", sku=f"K{n}", url=f"?variant=4400{n}") for n in (1, 2)]
    shown = f'<p class="price">€19.00</p>{BUY}'
    echo = f'{shown}<a href="/login?variant=44009">Sign in</a>'
    assert described(kettle(echo, offers, "?variant=44009")) == (None, None, None)
    unmarked = f'{shown}<input name="id" value="44009">'
    assert kettle(unmarked, offers, "?variant=44009").data["price"] == 19
    assert kettle(shown, offers, "?ref=44009").data["price"] == 19


def test_a_notice_of_a_wait_refines_markup_that_says_in_stock():
    body = f'<p class="price">€20.00</p><p class="stock">Available on backorder</p>{BUY}'
    assert kettle(body, offer(20, "InStock")).data["availability"] == "BackOrder"


@pytest.mark.parametrize(
    "other",
    [
        "30-Tage-Bestpreis: 69,00 €",
        "Laagste prijs in 30 dagen: 69,00 €",
        "Lägsta pris senaste 30 dagarna: 69,00 €",
        "69,00 € mit Code FRUEHLING",
        "69,00 € avec le code ETE",
        "Trade price 69,00 €",
        "ab 10 Stück 69,00 €",
        "2 for 140,00 €",
    ],
)
def test_a_past_or_conditional_price_is_not_the_price(other):
    data = kettle(f'<p class="price">79,00 €</p><p class="price-hint">{other}</p>{BUY}').data
    assert (data["price"], data["list_price"]) == (79, None)


@pytest.mark.parametrize(
    "special", [{"valueAddedTaxIncluded": False}, {"eligibleQuantity": {"minValue": 10}}]
)
def test_markup_gives_the_price_of_one_piece_with_tax(special):
    prices = [{"price": 66, **special}, {"price": 79}]
    assert kettle(BUY, offer(None, priceSpecification=prices)).data["price"] == 79
    assert kettle(BUY, offer(None, priceSpecification=prices[:1])).data["price"] == 66


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("?attribute_size=1", (20, "KT-1", "InStock")),
        ("?attribute_size=2", (28, "KT-2", "InStock")),
        ("?attribute_size=3", (35, "KT-3", "OutOfStock")),
        ("?attribute_colour=red", (None, None, "InStock")),
    ],
)
def test_the_url_selects_among_the_variants_of_a_cart_form(query, expected):
    variations = [
        {"attributes": {"attribute_size": n}, "display_price": price, "sku": f"KT-{n}"}
        | {"is_in_stock": n < 3}
        for n, price in enumerate((20, 28, 35), 1)
    ]
    form = f"<form data-product_variations='{json.dumps(variations)}'>{BUY}</form>"
    whole = {"lowPrice": 20, "highPrice": 35, "priceCurrency": "EUR", "availability": "InStock"}
    result = kettle(f'<p class="price">€20.00 – €35.00</p>{form}', whole, query)
    assert (described(result), result.data["currency"]) == (expected, "EUR")


@pytest.mark.parametrize(
    ("language", "shown", "marked", "price"),
    [
        ("de", "1,299 €", "1.299", 1.299),
        ("de", "1,299 €", 1.299, 1.299),
        ("", "1,299 €", "1.299", 1.299),
        ("nl", "€ 1,299", "1.299", 1.299),
        ("de", "1,299 €/l", "1.299", 1.299),
        ("de", "1,299 €</p><p>Versand 4,90 €", None, 1.299),
        ("de", "19,00 €", "19.000", 19),
        ("de", "1.299 €", "1.299", 1299),
        ("de", "1,299 €", "1299", 1299),
        ("de", "€1,299</p><p>Versand €4.90", None, 1299),
        ("en", "€1,299", "1.299", 1299),
        ("en", "1,299 €", None, 1299),
        ("en", "1,299 €", "1.299", None),
        ("de", "1,299 €", None, None),
        ("de", "", "12.990", None),
    ],
)
def test_three_digits_after_a_separator(language, shown, marked, price):
    markup = json_ld({"@type": "Product", "name": "Kettle", "offers": offer(marked)})
    head = f"<title>Kettle</title>{markup if marked else ''}"
    body = f'<h1>Kettle</h1><p class="price">{shown}</p>{BUY}'
    result = parsed(f'<html lang="{language}"><head>{head}</head><body>{body}', "product", URL)
    assert result.data["price"] == price
    assert (result.outcome and result.outcome.reason) == (None if price else "price_conflict")


def test_variants_marked_up_with_three_decimals():
    offers = sizes(prices=("18.000", "26.500", "34.000"))
    data = kettle(f'<p class="price">€26.50</p>{BUY}', offers).data
    assert (data["sku"], [each["price"] for each in data["variants"]]) == ("KT-2", [18, 26.5, 34])


@pytest.mark.parametrize(
    ("body", "marked", "expected"),
    [
        ("<button>Pre-order</button>", "InStock", "PreOrder"),
        ("<button><b>Pre-order now</b></button><button>Buy it now</button>", "InStock", "PreOrder"),
        ('<input type="submit" value="Jetzt vorbestellen">', "InStock", "PreOrder"),
        ("<p>Sold out</p><button>Backorder</button>", "OutOfStock", "BackOrder"),
        ("<button disabled>Pre-order</button>", "OutOfStock", "OutOfStock"),
        (f"{BUY}<button>Pre-order</button>", "InStock", "InStock"),
        (f'<a class="btn" href="/pre-order">Pre-order</a>{BUY}', "InStock", "InStock"),
        (f"<button>Pre-order policy</button>{BUY}", "InStock", "InStock"),
        (f'<p class="stock">In stock</p>{BUY}', "PreOrder", "InStock"),
        (BUY, "PreOrder", "PreOrder"),
    ],
)
def test_the_buy_button_says_whether_a_buyer_waits(body, marked, expected):
    data = kettle(f'<p class="price">€40.00</p>{body}', offer(40, marked)).data
    assert data["availability"] == expected


def test_a_price_that_no_variant_has_is_not_taken_for_one_of_them():
    offers = sizes("OutOfStock", "InStock", "InStock")
    assert kettle(f"<div>€21.00</div>{BUY}", offers).outcome.reason == "price_conflict"
    gone = '<p class="price">€21.00</p><p class="stock">Sold out</p>'
    assert described(kettle(gone, offers)) == (21, None, "OutOfStock")
    assert described(kettle(f"{gone}<p>SKU: KT-1</p>", offers)) == (21, "KT-1", "OutOfStock")
