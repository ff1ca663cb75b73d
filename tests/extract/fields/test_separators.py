"""Numbers that can be read in two ways, by a selector and in a listing."""

import pytest

from tests.extract.fields.pages import html, json_ld, parsed, value_of

SHIPPING = "<footer>Versand 4,90 €</footer>"


def product(price, url="/p/0", name="Diesel 0"):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    return {"@type": "Product", "name": name, "url": url, "offers": offer}


@pytest.mark.parametrize(
    ("language", "body", "marked", "price"),
    [
        ("de", f"<b>1,299 €</b>{SHIPPING}", None, 1.299),
        ("de", f"<b>1,299</b> €{SHIPPING}", None, 1.299),
        ("de", "<b>1,299 €</b><p>Gas 0,989 €</p>", None, 1.299),
        ("de", "<b>1,299 €</b>", "1.299", 1.299),
        ("", "<b>1,299 €</b>", "1.299", 1.299),
        ("de", "<b>1,299 €</b>", 1299, 1299),
        ("de", "<b>1,299 €</b>", None, None),
        ("de", f"<b>1.299</b> €{SHIPPING}", None, 1299),
        ("de", "<b>1.299</b>", None, 1299),
        ("de", "<b>¥1,299</b>", None, 1299),
        ("en", "<b>€1,299</b>", None, 1299),
        ("en", "<b>1,299</b>", None, 1299),
        ("en", "$<b>3.499</b>", None, 3.499),
        ("es", "$<b>19.990</b>", None, 19990),
    ],
)
def test_a_shown_price(language, body, marked, price):
    page = html(body, json_ld(product(marked)) if marked else "", language)
    found = parsed(page, {"fields": {"cost": {"css": "b", "type": "price"}}})
    assert found.data["cost"] == price
    if not price:
        assert "could be 1.299 or 1299; set decimal" in found.warnings[0]["message"]


@pytest.mark.parametrize(
    ("shown", "marked", "price"),
    [
        ("1,299 €", "1.299", 1.299),
        ("19,00 €", "19.000", 19),
        ("1.299 €", "1.299", 1299),
        ("1.299,00 €", "1.299", 1299),
        ("", "1.299", None),
    ],
)
def test_a_price_in_markup(shown, marked, price):
    field = {"structured": "offers.price", "type": "price"}
    assert value_of(field, f"<p>{shown}</p>", head=json_ld(product(marked)), lang="de") == price


def test_a_number_in_markup_has_a_decimal_point_in_any_language():
    head = json_ld({"@type": "Place", "latitude": "52.520"})
    page = {"body": "<p>1.250</p>", "head": head, "lang": "de"}
    assert value_of({"structured": "latitude", "type": "number"}, **page) == 52.52
    assert value_of({"css": "p", "type": "number"}, **page) == 1250


def listed(language, shown, marked=None, more=""):
    card = '<li><a href="/p/{0}"><img src="/{0}.jpg">Diesel {0}</a><p class="price">{1}</p></li>'
    cards = "".join(card.format(n, shown) for n in range(3))
    items = [product(marked, f"/p/{n}", f"Diesel {n}") for n in range(3)]
    head = json_ld({"@type": "ItemList", "itemListElement": items}) if marked else ""
    page = html(f"<main><h1>Fuel</h1><ul>{cards}</ul></main>{more}", head, language)
    return parsed(page, "listing", "https://shop.example/fuel")


@pytest.mark.parametrize(
    ("page", "price"),
    [
        (("de", "1,299 €", "1.299"), 1.299),
        (("de", "1,299 €", 1.299), 1.299),
        (("", "1,299 €", "1.299"), 1.299),
        (("de", "1,299 €", None, SHIPPING), 1.299),
        (("de", "1,299 €", "1299"), 1299),
        (("de", "1.299 €", "1.299"), 1299),
        (("en", "€1,299"), 1299),
        (("en", "$450K"), 450_000),
        (("en", "<b>$20</b><i>M</i>"), 20),
        (("de", "1,299 €"), None),
        (("en", "1,299 €", "1.299"), None),
        (("de", "", "12.990"), None),
    ],
)
def test_a_listed_price(page, price):
    found = listed(*page)
    assert [item["price"] for item in found.data["items"]] == [price] * 3
    assert [note["code"] for note in found.warnings] == ([] if price else ["unsure"] * 3)


def test_a_former_price_has_the_same_separator():
    item = listed("de", "<s>1,499 €</s> 1,299 €", "1.299").data["items"][0]
    assert (item["price"], item["list_price"]) == (1.299, 1.499)
