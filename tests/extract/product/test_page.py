"""Products without markup."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extract.fields.pages import URL, html, json_ld, parsed


def product(body, url=URL, **page):
    return parsed(html(f"<h1>Kettle</h1>{body}", **page), "product", url)


@pytest.mark.parametrize(
    ("text", "price", "currency"),
    [
        ("£51.77", 51.77, "GBP"),
        ("$1,299.00", 1299, "USD"),
        ("US $20", 20, "USD"),
        ("$20 CAD", 20, "CAD"),
        ("1.299,00 €", 1299, "EUR"),
        ("1&nbsp;299,50&nbsp;zł", 1299.5, "PLN"),
        ("CHF 1'299.–", 1299, "CHF"),
        ("49,- €", 49, "EUR"),
        ("19€99", 19.99, "EUR"),
        ("$19<sup>99</sup>", 19.99, "USD"),
        ("<span>$</span><span>19</span><span>99</span>", 19.99, "USD"),
        ('<div>€</div><div>19</div><div class="cents">99</div>', 19.99, "EUR"),
        ("₹1,29,900", 129900, "INR"),
        ("Rp 1.250.000", 1250000, "IDR"),
        ("KWD 12.500", 12.5, "KWD"),
        ("12,800円", 12800, "JPY"),
        ("4 990 руб.", 4990, "RUB"),
    ],
)
def test_prices_as_the_world_writes_them(text, price, currency):
    data = product(f'<div class="price">{text}</div>').data
    assert (data["price"], data["currency"]) == (price, currency)


@pytest.mark.parametrize(
    ("text", "url", "lang", "expected"),
    [
        ("$24.990", "https://shop.example.cl/p", "es", (24990, "CLP")),
        ("$25", "https://shop.example.au/p", "en-US", (25, "AUD")),
        ("$25", URL, "es", (25, None)),
        ("250 kr", URL, "sv", (250, "SEK")),
        ("Rs.499", "https://shop.example.in/p", "en", (499, "INR")),
    ],
)
def test_a_shared_sign_is_read_by_the_place(text, url, lang, expected):
    data = product(f'<p class="price">{text}</p>', url, lang=lang).data
    assert (data["price"], data["currency"]) == expected


NOT_THE_PRICE = [
    "<p><s>$30.00</s></p>",
    '<p style="text-decoration: line-through">$30.00</p>',
    '<p class="old-price">$30.00</p>',
    "<p>RRP: $30.00</p>",
    "<p>You save $5.00</p>",
    "<p>$5.00 off</p>",
    "<p>$4.99 shipping</p>",
    "<table><tr><th>Shipping</th><td>$4.99</td></tr></table>",
    "<p>4 interest-free payments of $6.25</p>",
    '<p class="price">$2.08/month</p>',
    '<p class="price">$3.10 / kg</p>',
    '<p class="price" hidden>$9.00</p>',
    '<div class="related-products"><span class="price">$9.00</span></div>',
    '<div><div><h2>Customers also bought</h2></div><p class="price">$9.00</p></div>',
    '<ol><li><h3><a href="/a">Mug</a></h3><b class="price">$9.00</b></li></ol>',
    '<ul><li><a href="/a">Mug</a> <b class="price">$9.00</b></li>'
    '<li><a href="/b">Jug</a> <b class="price">$8.00</b></li></ul>',
]


@pytest.mark.parametrize("other", NOT_THE_PRICE)
def test_other_amounts_are_never_the_price(other):
    alone = product(other)
    assert alone.data["price"] is None
    assert [note["path"] for note in alone.warnings] == ["price"]
    assert product(f"{other}<p>$25.00</p>").data["price"] == 25


def test_two_equally_likely_prices_give_none_and_say_so():
    found = product('<p class="price">$20.00</p><p class="price">$25.00</p>')
    assert found.data["price"] is None
    assert "20 and 25" in found.warnings[0]["message"]


def test_a_cart_or_sidebar_above_the_heading_lends_no_price():
    for tag in ("header", "aside"):
        page = html(f'<{tag}><b class="price">$12.00</b></{tag}><h1>Kettle</h1>')
        assert parsed(page, "product").data["price"] is None


def test_a_price_is_found_below_a_long_description_and_a_slogan():
    body = f"<p>{'It boils water. ' * 500}</p><div><p>Free delivery</p><p>Price: $24.00</p></div>"
    assert product(body).data["price"] == 24


def test_the_price_with_tax_is_the_price():
    body = '<p class="price">£20.00 ex VAT</p><p class="price">£24.00 inc VAT</p>'
    assert product(body).data["price"] == 24


@pytest.mark.parametrize(
    ("body", "availability"),
    [
        ("<p>$5</p>", None),
        ("<button>Add to cart</button>", "InStock"),
        ("<button disabled>Add to cart</button>", None),
        ('<div class="upsell"><button>Add to cart</button></div>', None),
        ("<p>In stock (22 available)</p>", "InStock"),
        ("<p>Not in stock</p>", "OutOfStock"),
        ("<p>Leider nicht auf Lager</p>", "OutOfStock"),
        ("<p>Sold out</p><p>We do not know when it will be in stock again.</p>", "OutOfStock"),
        ('<p class="badge">Sold out</p><button>Add to cart</button>', "InStock"),
        ("<label>XL: out of stock</label><button>Add to cart</button>", "InStock"),
    ],
)
def test_availability_needs_evidence(body, availability):
    assert product(body).data["availability"] == availability


@pytest.mark.parametrize(
    ("body", "sku"),
    [
        ("<p>Item no. 00417</p>", "00417"),
        ("<p>Use code SAVE10 today</p>", None),
        ('<input type="hidden" name="product_id" value="7700123">', "7700123"),
        ("<p>A kettle.</p>", None),
    ],
)
def test_a_sku_needs_a_label_or_the_pages_confirmation(body, sku):
    assert product(body, f"{URL}/7700123").data["sku"] == sku


_KEYS = "offers price lowPrice highPrice priceSpecification hasVariant url sku name @id @graph"
_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.text("019.,-€ #/:[²\ud800", max_size=9),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=4)
    ),
    max_leaves=12,
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(_VALUES, st.text("019.,-€$ '²٣x", max_size=14))
def test_odd_markup_and_text_give_plain_data(offers, text):
    markup = json_ld({"@type": "Product", "offers": offers, "hasVariant": offers, "sku": offers})
    found = product(f'<p class="price">{text}</p>', head=markup)
    assert {error["code"] for error in found.errors} <= {"price_differs"}
    assert json.dumps(found.data, allow_nan=False, ensure_ascii=False).encode()


def test_a_heading_in_a_list_of_links_is_another_products():
    other = '<ul><li><a href="/other"><h1>Kettle</h1><p class="price">$9.00</p></a></li></ul>'
    source = html(f'<h2>Kettle</h2><p class="price">$30.00</p>{other}')
    assert parsed(source, "product").data["price"] == 30
