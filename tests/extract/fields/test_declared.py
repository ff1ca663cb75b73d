import json

import pytest

from tests.extract.fields.pages import html, json_ld, parsed, value_of


@pytest.mark.parametrize(
    ("field", "text", "value"),
    [
        ({}, " a <b>b</b><br>c<script>x</script>", "a b c"),
        ({"type": "number"}, "about -1,234.5 m", -1234.5),
        ({"type": "number", "decimal": ","}, "1,234", 1.234),
        ({"type": "integer"}, "1.204 reviews", 1204),
        ({"type": "integer"}, "9007199254740993", 9007199254740993),
        ({"type": "integer"}, "4.5", None),
        ({"type": "price"}, "<del>£30</del> £24.50 (18% off)", 24.5),
        ({"type": "price"}, "£30 £24", None),
        ({"type": "price"}, "$450K", 450_000),
        ({"type": "price"}, "$90-120K", 90_000),
        ({"type": "price"}, "$256.6 billion", 256_600_000_000),
        ({"type": "price"}, "£1.15m", 1_150_000),
        ({"type": "price"}, "1,2 Mio. €", 1_200_000),
        ({"type": "price"}, "3,980万円", 39_800_000),
        ({"type": "price"}, "3万5000円", None),
        ({"type": "price"}, "$20 M", 20),
        ({"type": "price"}, "$5/m", 5),
        ({"type": "price"}, "1 200Kč", 1200),
        ({"type": "number"}, "-$5.50", -5.5),
        ({"type": "number"}, "1.5e-3", 0.0015),
        ({"type": "currency"}, "24 €", "EUR"),
        ({"type": "availability"}, "Sold out", "OutOfStock"),
        ({"type": "boolean"}, "Yes", True),
        ({"type": "boolean"}, "Out of stock", False),
        ({"type": "boolean", "regex": "(?i)vegan"}, "Contains milk", False),
        ({"type": "date"}, "Posted on March 3rd, 2024", "2024-03-03"),
        ({"type": "date"}, "1er août 2024", "2024-08-01"),
        ({"type": "date"}, "2024年5月6日", "2024-05-06"),
        ({"type": "date"}, "05.06.2024", "2024-06-05"),
        ({"type": "date"}, "05/06/2024", None),
        ({"type": "date"}, "31 February 2024", None),
        ({"type": "date", "date_format": "%m/%d/%Y"}, "05/06/2024", "2024-05-06"),
        ({"type": "datetime"}, "6 May 2024, 2:30 pm +02:00", "2024-05-06T14:30:00+02:00"),
        ({"type": "datetime"}, "6 May 2024, 10:00-12:00", "2024-05-06T10:00:00Z"),
        ({"type": "datetime"}, "At 2024-05-06T10:00-05:00", "2024-05-06T10:00:00-05:00"),
        ({"type": "datetime"}, "2024-05-06 10:00-05:00", "2024-05-06T10:00:00-05:00"),
        ({"type": "datetime"}, "6 May 2024 10:00:00-05:00", "2024-05-06T10:00:00-05:00"),
        ({"type": "datetime"}, "6 May 2024, 2:30 – 4 pm EDT", "2024-05-06T14:30:00-04:00"),
        ({"type": "datetime"}, "6 May 2024, 11:30-1:00 p.m.", "2024-05-06T11:30:00Z"),
        ({"type": "datetime"}, "6 May 2024 at 7pm", "2024-05-06T19:00:00Z"),
        ({"type": "datetime"}, "6 May 2024 10:00 GMT+2", "2024-05-06T10:00:00+02:00"),
        ({"type": "datetime"}, "6 May 2024 10:00 (UTC+5:30)", "2024-05-06T10:00:00+05:30"),
        ({"type": "datetime"}, "06.05.2024, 10:00 Uhr MESZ", "2024-05-06T10:00:00+02:00"),
        ({"type": "datetime"}, "6. Mai 2024, 14:00 am Bahnhof", "2024-05-06T14:00:00Z"),
        ({"regex": r"No\. (\d+)"}, "No. 00417", "00417"),
        ({"type": "number", "default": 0}, "none", 0),
    ],
)
def test_types(field, text, value):
    assert value_of({"css": "p", **field}, f"<p>{text}</p>") == value


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("a::text", "One"),
        ("a::attr(title)", "first"),
        ({"css": "a", "attr": "title"}, "first"),
        ({"css": [".none", "a"]}, "One"),
        ({"xpath": "//a[2]/@href"}, "/2"),
        ({"xpath": "count(//a)", "type": "integer"}, 2),
        ({"css": "a", "type": "list"}, ["One", "Two"]),
        ({"css": "a", "of": "url"}, ["https://shop.example/a%20b", "https://shop.example/2"]),
        ({"structured": "Book.author"}, "A & B"),
        ({"structured": "og:type"}, "book"),
        ({"css": "#state", "json": "$.stock[*].n", "of": "integer"}, [3, 4]),
    ],
)
def test_selectors(field, value):
    body = """<a href="a b" title="first">One</a><a href="/2">Two</a>
        <script id="state">window.state = {"stock": [{"n": 3}, {"n": 4}]};</script>"""
    head = json_ld({"@type": "Book", "author": {"name": "A &amp; B"}})
    assert value_of(field, body, head=f'{head}<meta property="og:type" content="book">') == value


def test_a_group_keeps_each_members_values_together():
    body = "<ul><li><b>A</b></li><li><b>B</b><i>4</i></li></ul>"
    fields = {"name": "b", "stars": {"xpath": "//i", "type": "integer", "required": False}}
    assert value_of({"css": "li", "fields": fields}, body) == [
        {"name": "A", "stars": None},
        {"name": "B", "stars": 4},
    ]


def test_json_responses():
    source = json.dumps({"id": 2**70, "rows": [{"a": {"b": "1,5 €"}}, {"a": {}}]})
    group = {"json": "rows", "fields": {"cost": {"json": "a.b", "type": "price"}}}
    contract = {"fields": {"id": {}, "rows": group}}
    assert parsed(source, contract, content_type="application/json").data == {
        "id": str(2**70),
        "rows": [{"cost": 1.5}, {"cost": None}],
    }


def test_xml_responses():
    source = '<?xml version="1.0"?><feed xmlns="urn:x"><entry><link>a</link></entry></feed>'
    contract = {"fields": {"link": {"xpath": "//entry/link"}}}
    assert parsed(source, contract, content_type="application/xml").data == {"link": "a"}


@pytest.mark.parametrize(
    ("host", "name"), [("a.example", "B"), ("eu.a.example", "B"), ("aa.example", "A")]
)
def test_a_sites_selectors_hold_for_it_and_its_subdomains(host, name):
    contract = {"fields": {"name": "h1"}, "sites": {"www.a.example": {"name": "h2"}}}
    found = parsed(html("<h1>A</h1><h2>B</h2>"), contract, f"https://{host}/")
    assert found.data == {"name": name}


def test_a_sites_selector_for_a_list_in_a_group_keeps_the_lists_type():
    group = {"css": "li", "fields": {"sizes": {"css": "b", "of": "integer"}}}
    own = {"css": "p", "fields": {"sizes": "i"}}
    contract = {"fields": {"shoes": group}, "sites": {"shop.example": {"shoes": own}}}
    assert parsed(html("<p><i>41</i><i>42</i>"), contract).data == {"shoes": [{"sizes": [41, 42]}]}


def test_a_selector_replaces_the_built_in_value_even_when_it_is_broken():
    page = html('<h1>Kettle</h1><p class="price">$20</p><p id="ours">18 €</p>')
    found = parsed(page, {"extends": "product", "fields": {"price": "#ours"}})
    assert (found.data["price"], found.data["currency"]) == (18, "EUR")
    assert (found.sources["price"], found.sources["title"]) == ("css #ours", "page h1")
    broken = parsed(page, {"extends": "product", "fields": {"price": "#gone"}})
    assert broken.data["price"] is None
    assert broken.warnings[-1]["message"] == "Nothing was found by css #gone."


def test_a_bare_schema_is_filled_from_structured_data():
    recipe = {
        "@type": "Recipe",
        "name": "Soup",
        "author": {"@type": "Person", "name": "The kitchen"},
        "recipeIngredient": ["leek", "salt"],
        "aggregateRating": {"ratingValue": "4.5"},
    }
    properties = {
        "title": {"type": "string"},
        "author": {"type": "object", "properties": {"name": {"type": "string"}}},
        "ingredients": {"type": "array", "items": {"type": "string"}},
        "rating_value": {"type": "number"},
        "cuisine": {"type": "string"},
        "video": {"type": ["string", "null"]},
    }
    head = json_ld([{"@type": "WebSite", "name": "Site"}, recipe])
    assert parsed(html("", head), {"schema": {"properties": properties}}).data == {
        "title": "Soup",
        "author": {"name": "The kitchen"},
        "ingredients": ["leek", "salt"],
        "rating_value": 4.5,
        "video": None,
    }


def test_a_regex_that_runs_away_is_a_parse_error():
    found = parsed(
        html(f"<p>{'a' * 60}!</p>"), {"fields": {"a": {"css": "p", "regex": "(a|aa)+$"}}}
    )
    assert found.outcome.reason == "parse_error"


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ('<p id="cost"></p><script src="a.js"></script>', True),
        ('<p id="cost">Loading…</p><script src="a.js"></script>', True),
        ('<div id="root"></div><script src="a.js"></script>', True),
        ("<script>document.body.innerHTML += '<p id=cost>$5</p>'</script>", True),
        ('<p id="cost"></p>', False),
        ('<p id="renamed">$5</p><script src="analytics.js"></script>', False),
        ('<p id="cost">Call us</p><script src="analytics.js"></script>', False),
    ],
)
def test_the_browser_is_wanted_only_where_scripts_fill_the_field(body, wanted):
    contract = {"fields": {"cost": {"css": "#cost", "type": "price"}}}
    assert parsed(html(body), contract).wants_browser is wanted
    assert not parsed(html(body), contract, lane="browser").wants_browser


def test_a_default_currency_says_whose_sign_it_is():
    contract = {"extends": "product", "sites": {"shop.example": {"currency": {"default": "CAD"}}}}
    for text, currency in (("$20", "CAD"), ("20 €", "EUR")):
        page = html(f'<h1>Kettle</h1><p class="price">{text}</p>')
        assert parsed(page, contract).data["currency"] == currency
