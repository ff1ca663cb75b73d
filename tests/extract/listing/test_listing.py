import pytest

from tests.extract.fields.pages import html, json_ld, parsed

URL = "https://shop.example/c/teapots"
TEAPOTS = {"Stump teapot": 19.5, "Glass teapot with filter": 24, "Iron tetsubin": 1299}
CARD = (
    '<li class="card"><a href="/t/{n}"><img src="/i/{n}.jpg" alt=""></a>'
    '<h3><a href="/t/{n}">{name}</a></h3><p class="price">€{price:,.2f}</p></li>'
)


def cards(template=CARD, products=TEAPOTS):
    return "".join(
        template.format(n=n, name=name, price=price)
        for n, (name, price) in enumerate(products.items())
    )


def read(body, head="", url=URL, contract="listing"):
    source = html(f"<main><h1>Teapots</h1>{body}</main>", head).replace("Kettle", "Teapots")
    return parsed(source, contract, url)


def found(result):
    return [(item["title"], item["url"], item["price"]) for item in result.data["items"]]


EXPECTED = [
    (name, f"https://shop.example/t/{n}", price) for n, (name, price) in enumerate(TEAPOTS.items())
]


@pytest.mark.parametrize(
    "body",
    [
        f"<ul>{cards()}</ul>",
        cards('<a href="/t/{n}"><span>{name}</span><span>{price:.2f} €</span></a>'),
        cards('<div><a href="/t/{n}"></a><div>Bestseller</div><p>{name}</p><p>€{price:.2f}</div>'),
        cards('<div><a href="/t/{n}"><img alt="{name}"></a><b>€</b><b>{price:.2f}</b></div>'),
        cards(
            '<article><a class="brand" href="/b/{n}0">Maker {n}</a><a href="/cart?add={n}">Buy</a>'
            '<a class="name" href="/t/{n}">{name}</a><s>€2,000.00</s> €{price:.2f}'
            "<p>or 4 payments of €3.00</p><p>€1.10 / kg</p></article>"
        ),
        "<table>" + cards('<tr><td><a href="/t/{n}">{name}</a><td>€{price:.2f}') + "</table>",
        f'<div style="display:none"><ul>{cards()}</ul></div>',
        "<div class=row><ul>" + cards().replace("</li>", "</li>|", 2).replace("|", "", 1)
        .replace("|", "</ul><ul>") + "</ul></div>",
    ],
    ids=["list", "links", "overlay", "picture", "busy", "table", "hidden grid", "rows"],
)  # fmt: skip
def test_items_come_from_repeated_structure(body):
    assert found(read(body)) == EXPECTED


def test_every_field_of_an_item():
    card = (
        '<li><a href="/t/{n}#top"><img src="/spacer.gif" data-src="/i/{n}.jpg">{name}</a>'
        "<del>€2,000.00</del><ins>€{price:.2f}</ins><p>Sold out</p></li>"
    )
    assert read(f"<ul>{cards(card)}</ul>").data["items"][0] == {
        "title": "Stump teapot",
        "url": "https://shop.example/t/0",
        "price": 19.5,
        "list_price": 2000,
        "currency": "EUR",
        "availability": "OutOfStock",
        "image": "https://shop.example/i/0.jpg",
    }


def test_suggestions_filters_and_menus_are_no_items():
    mugs = cards(CARD.replace("/t/", "/m/"), {f"Mug {n}": 5 + n for n in range(6)})
    filters = "".join(f'<li><a href="?max={n}">Under €{n}.00</a></li>' for n in range(10, 90, 10))
    body = (
        f'<ul>{filters}</ul><div class="mega-menu"><ul>{mugs}</ul></div><ul>{cards()}</ul>'
        f"<h2>You may also like</h2><ul>{mugs}</ul>"
    )
    assert found(read(body)) == EXPECTED


def test_an_item_without_a_price_is_kept_and_reported():
    result = read(f"<ul>{cards().replace('€24.00', 'Call for price')}</ul>")
    assert [price for *_, price in found(result)] == [19.5, None, 1299]
    assert [(note["path"], note["code"]) for note in result.warnings] == [
        ("items.1.price", "no_price")
    ]


def test_a_search_with_one_result():
    body = f'<ul class="products">{cards(products={"Stump teapot": 19.5})}</ul>'
    assert found(read(body)) == EXPECTED[:1]


def item_list(factor=1):
    products = [
        {"@type": "Product", "name": name, "url": url, "offers": {"price": price * factor}}
        for name, url, price in EXPECTED
    ]
    return json_ld({"@type": "ItemList", "itemListElement": [{"item": p} for p in products]})


def test_items_come_from_markup_where_scripts_draw_the_cards():
    assert found(read("<div id=grid></div>", item_list())) == EXPECTED


def test_the_price_on_a_card_comes_before_the_markups():
    assert found(read(f"<ul>{cards()}</ul>", item_list(2))) == EXPECTED


@pytest.mark.parametrize(
    ("pager", "page"),
    [
        ('<a rel="next" href="?page=3">More</a>', "?page=3"),
        ('<nav class="pagination"><a href="?start=48">Weiter ›</a></nav>', "?start=48"),
        (
            '<a href="?page=1">1</a><b>2</b><a href="?page=3">3</a><a href="?page=9">9</a>',
            "?page=3",
        ),
        ('<div class="pager"><a href="?page=1">1</a><a class="next" href="#">Next</a></div>', None),
        ('<div class="slider"><a href="/sale">Next</a></div>', None),
        ('<a rel="next" href="https://other.example/?page=3">Next</a>', None),
    ],
)
def test_next_page(pager, page):
    result = read(f"<ul>{cards()}</ul>{pager}", url=f"{URL}?page=2")
    assert result.data["next_page"] == (page and URL + page)


MANY = f"<ul>{cards(products={f'Teapot of {n} cups, glazed': 10 + n for n in range(8)})}</ul>"
FEATURED = (
    '<section><h2>Pick of the week: the Stump</h2><p class="price">€19.50</p>'
    '<a href="/t/0">Details</a><button>Add to cart</button></section>'
)
FIRST_ITEM = json_ld({"@type": "Product", "name": "Stump pot", "offers": {"price": "19.50"}})
RANGE = {"@type": "AggregateOffer", "lowPrice": 10, "highPrice": 17, "priceCurrency": "EUR"}
STARS = json_ld({"@type": "Product", "name": "Teapots", "offers": RANGE})


@pytest.mark.parametrize(
    ("body", "head"), [(MANY, ""), (FEATURED + MANY, ""), (MANY, FIRST_ITEM), (MANY, STARS)]
)
def test_a_category_is_no_product(body, head):
    result = read(body, head, contract="product")
    assert (result.outcome.reason, result.outcome.queue) == ("not_a_product", "collection")
    assert result.data["price"] is result.data["price_min"] is None
    assert len(read(body, head).data["items"]) == 8


def test_a_product_above_other_products_is_no_listing():
    body = f'<p class="price">€12.00</p><button>Add to cart</button>{MANY}'
    assert read(body, contract="product").data["price"] == 12
    assert read(body).outcome.reason == "not_a_listing"


def test_a_page_whose_scripts_draw_the_list_asks_for_the_browser():
    result = read("<p>Our teapots.</p>", '<script src="/grid.js"></script>')
    assert (result.outcome.reason, result.wants_browser) == ("not_a_listing", True)


def test_a_site_gets_its_own_selectors():
    own = {"css": "li", "fields": {"title": "b", "price": "i"}}
    contract = {"extends": "listing", "sites": {"shop.example": {"items": own}}}
    result = read("<li><b>Stump</b><i>€5.00</i>", contract=contract)
    assert (found(result), result.outcome) == ([("Stump", None, 5)], None)


def test_a_makers_list_prices_are_the_prices():
    assert found(read(f"<ul>{cards().replace('€', 'List price: €')}</ul>")) == EXPECTED


def test_a_former_price_is_none_where_other_cards_have_a_present_one():
    result = read(f"<ul>{cards().replace('€24.00', 'Was €24.00. See the cart.')}</ul>")
    assert [price for *_, price in found(result)] == [19.5, None, 1299]


def test_teasers_that_name_amounts_are_no_items():
    teaser = '<li><a href="/guide/{n}"><img src="/{n}.jpg"><h3>Best {name} under €50.00</h3></a>'
    assert read(f"<ul>{cards(teaser)}</ul>").outcome.reason == "not_a_listing"


def test_the_title_is_where_the_other_cards_have_it():
    card = '<li><a href="/t/{n}-acme-works"><b class=a>{maker}</b><b class=b>{name}</b></a>€5.00'
    makers = {"Stump teapot": "Mill", "Glass teapot": "Kiln", "Iron pot": "Acme Works"}
    body = "".join(
        card.format(n=name.replace(" ", "-") * (n < 2), name=name, maker=maker)
        for n, (name, maker) in enumerate(makers.items())
    )
    assert [title for title, *_ in found(read(f"<ul>{body}</ul>"))] == list(makers)


@pytest.mark.parametrize(
    ("above", "alt", "name"),
    [
        ("", "Stump teapot - {name}", "Stump teapot - "),
        ("<h2>Stump teapot</h2>", "", "Stump teapot - "),
        ("<h2>New this spring</h2>", "A table laid for two", ""),
    ],
)
def test_a_colour_gets_the_name_of_its_product(above, alt, name):
    colours = {"Black": 20, "Heather Grey": 20, "Dune": 22}
    card = CARD.replace("/t/{n}", "/t/stump-teapot-{n}").replace('alt=""', f'alt="{alt}"')
    result = read(f"{above}<ul>{cards(card, colours)}</ul>")
    assert [title for title, *_ in found(result)] == [name + colour for colour in colours]


def test_a_cards_class_names_its_stock():
    items = read(f"<ul>{cards(CARD.replace('card', 'product outofstock'))}</ul>").data["items"]
    assert [item["availability"] for item in items] == ["OutOfStock"] * 3


def test_a_category_of_one_item_is_no_product():
    body = f'<p>Showing the single result</p><ul class="products">{cards(CARD, {"Stump": 9})}</ul>'
    assert [note["code"] for note in read(body, contract="product").warnings] == ["not_a_product"]


def test_a_card_with_a_long_text_stays_among_the_others():
    products = {f"Teapot no. {n}": 20 + n for n in range(6)}
    body = cards(products=products).replace("</li>", f"<p>{'It pours well. ' * 150}</p></li>", 1)
    assert [title for title, *_ in found(read(f"<ul>{body}</ul>"))] == list(products)
