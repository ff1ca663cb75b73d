import pytest

from tests.extract.fields.pages import URL, html, json_ld, parsed


def kettle(offers, **more):
    return {"@type": "Product", "name": "Kettle", "offers": offers, **more}


def euros(price, **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "EUR", **more}


def product(markup, body="", url=URL):
    return parsed(html(f"<h1>Kettle</h1>{body}", json_ld(markup)), "product", url).data


def prices(data):
    return data["price"], data["price_min"], data["price_max"]


def test_a_leading_decimal_comma_is_not_a_hundred_times_more():
    body = """<h1>Kettle</h1><div itemscope itemtype="https://schema.org/Product">
        <span itemprop="name">Dichtung</span>
        <p itemprop="offers" itemscope itemtype="https://schema.org/Offer">
        <span itemprop="price">,45 €</span><meta itemprop="priceCurrency" content="EUR"></div>"""
    data = parsed(html(body, lang="de"), "product").data
    assert (data["price"], data["currency"]) == (0.45, "EUR")


@pytest.mark.parametrize(
    "form",
    [
        '{"@type": "Product", "offers": {"price": "31.50", "priceCurrency": "EUR"}}\n}',
        '{"@type": "Product", "offers": {"price": "31.50", "priceCurrency": "EUR",},}',
        '{"@type": "Product", "offers": {"price": 31,50, "priceCurrency": "EUR"}}',
        '//<![CDATA[\n{"@type": "Product", "offers": {"price": 31.5, "priceCurrency": "EUR"}}//]]>',
        '{"@type": "Thing"} {"@type": "Product", "offers": {"price": "31,50 €"}}',
        '{"@type": "Product", "description": "a\nb", "offers": {"price": "EUR 31.50"}}',
    ],
)
def test_slightly_broken_json_is_read(form):
    data = product(form)
    assert (data["price"], data["currency"]) == (31.5, "EUR")


def test_a_number_that_is_cut_short_is_no_price():
    assert product('{"@type": "Product", "offers": {"price": 31')["price"] is None


VARIANTS = {
    "@type": "ProductGroup",
    "name": "Kettle",
    "hasVariant": [
        {"@type": "Product", "sku": "K1", "offers": euros("24.00", url=f"{URL}?variant=1")},
        {"@type": "Product", "sku": "K2", "offers": euros("39.00", url=f"{URL}?variant=2")},
    ],
}


@pytest.mark.parametrize("query", ["variant=2", "utm_source=x&variant=2", "sku=K2"])
def test_the_address_selects_a_variant(query):
    data = product(VARIANTS, url=f"{URL}?{query}")
    assert (data["price"], data["currency"], data["sku"]) == (39, "EUR", "K2")


@pytest.mark.parametrize("body", ["", '<p class="price">From €24.00</p>', "<p>€24 – €39</p>"])
def test_variants_without_a_choice_are_a_range(body):
    data = product(VARIANTS, body)
    assert (*prices(data), data["sku"]) == (None, 24, 39, None)


def test_the_variant_on_show_is_the_price():
    assert prices(product(VARIANTS, '<p class="price">€39.00</p>')) == (39, None, None)


@pytest.mark.parametrize("kind", ["Offer", "AggregateOffer"])
def test_low_and_high_are_a_range_under_either_type(kind):
    offer = {"@type": kind, "lowPrice": "18.00", "highPrice": "27.50", "priceCurrency": "USD"}
    data = product(kettle(offer))
    assert (*prices(data), data["currency"]) == (None, 18, 27.5, "USD")


def test_other_products_in_the_markup_lend_no_price():
    mug = {"@type": "Product", "name": "Mug", "url": "/mug", "offers": euros(5)}
    assert product([mug, kettle(euros(30))])["price"] == 30
    assert product([mug, kettle(None)])["price"] is None
    assert product(kettle(None, isRelatedTo=mug))["price"] is None
    assert product({"@type": "ItemList", "itemListElement": [mug]})["price"] is None


def test_fees_and_instalments_in_an_offer_are_not_its_price():
    parts = [
        {"@type": "DeliveryChargeSpecification", "price": 4.9},
        {"priceComponentType": "https://schema.org/Installment", "price": 10},
        {"@type": "UnitPriceSpecification", "price": 30, "priceCurrency": "EUR"},
    ]
    assert product(kettle({"priceSpecification": parts}))["price"] == 30


def test_a_new_offer_comes_before_a_used_one():
    used = euros(12, itemCondition="https://schema.org/UsedCondition")
    assert product(kettle([used, euros(30)]))["price"] == 30


def test_currencies_are_not_mixed_into_a_range():
    offers = [{"price": 35, "priceCurrency": "USD"}, euros(30)]
    data = product(kettle(offers), "<p>€30.00</p>")
    assert (*prices(data), data["currency"]) == (30, None, None, "EUR")


@pytest.mark.parametrize(
    ("marked", "body", "price", "list_price"),
    [
        (40, "<p><del>€40.00</del> €30.00</p>", 30, 40),
        (30, "<p><del>€40.00</del> €30.00</p>", 30, 40),
        (3000, "<p>€30.00</p>", 30, None),
        (25, "<p>€30.00</p>", 30, None),
        (0, "<p>€30.00</p>", 30, None),
        (30, "<p>Gift box €3.00</p>", 30, None),
    ],
    ids=["struck", "agrees", "cents", "without tax", "zero", "other amount"],
)
def test_markup_is_checked_against_the_page(marked, body, price, list_price):
    data = product(kettle(euros(marked)), body)
    assert (data["price"], data["list_price"]) == (price, list_price)


def test_a_gtin_needs_its_check_digit():
    assert product(kettle(euros(3), gtin13="2000000000015"))["gtin"] == "2000000000015"
    assert product(kettle(euros(3), gtin13="2000000000016"))["gtin"] is None


def test_a_sold_out_notice_overrules_a_template_that_always_says_in_stock():
    markup = kettle(euros(3, availability="InStock"))
    notice = '<p class="stock">Sold out</p>'
    assert product(markup, notice)["availability"] == "OutOfStock"
    assert product(markup, f"{notice}<button>Add to cart</button>")["availability"] == "InStock"
