import pytest

from batchscraper.contracts import contract_from_declaration, load_contract

NOW = 1_000_000_000
OBSERVED = "2001-09-09T01:46:40.000Z"


def violations(contract, data, now=NOW):
    outcome, notes = contract.validate(data, now)
    return outcome.queue, [(note["path"], note["code"]) for note in notes]


@pytest.mark.parametrize(
    ("change", "queue", "expected"),
    [
        ({}, None, []),
        ({"price": None, "price_min": 2, "price_max": 4}, None, []),
        ({"price": None, "currency": None, "availability": "OutOfStock"}, None, []),
        ({"price": None}, "parsing", [("price", "required")]),
        ({"price": "3"}, "parsing", [("price", "type")]),
        ({"extra": 1}, "parsing", [("extra", "additionalProperties")]),
        ({"observed_at": "2001-02-30T00:00:00Z"}, "parsing", [("observed_at", "format")]),
        ({"canonical_url": "/p"}, "parsing", [("canonical_url", "format")]),
        ({"price": 0}, "quality", [("price", "above")]),
        ({"currency": None}, "quality", [("price", "needs")]),
        ({"title": " "}, "quality", [("title", "not_empty")]),
        ({"title": None, "price": 0}, "parsing", [("title", "required"), ("price", "above")]),
    ],
)
def test_products_go_to_the_queue_of_their_cause(change, queue, expected):
    product = load_contract("product")
    data = dict.fromkeys(product.fields) | {"source_url": "https://shop.example/p", "title": "A"}
    data |= {"price": 3, "currency": "EUR", "observed_at": OBSERVED} | change
    assert violations(product, data) == (queue, expected)
    if not queue:
        assert product.missing(data) == []


def test_an_observation_goes_stale_only_under_a_max_age():
    contract = contract_from_declaration({"max_age": "1h", "fields": {"a": "p"}})
    data = {"a": "x", "observed_at": OBSERVED}
    assert violations(contract, data, NOW + 3600) == (None, [])
    assert violations(contract, data, NOW + 3601) == ("quality", [("observed_at", "stale")])


@pytest.mark.parametrize(
    ("kind", "rule", "good", "bad"),
    [
        ("price", {"min": 0}, 0, -1),
        ("number", {"below": "limit"}, 4, 5),
        ("date", {"min": "2020-01-01"}, "2020-01-01", "2019-12-31"),
        ("text", {"one_of": ["a"]}, "a", "b"),
        ("text", {"pattern": r"^\d+$"}, "12", "1a"),
        ("list", {"max_length": 1}, ["a"], ["a", "b"]),
    ],
)
def test_rules(kind, rule, good, bad):
    fields = {"value": {"type": kind}, "limit": {"type": "number"}}
    contract = contract_from_declaration({"fields": fields, "rules": {"value": rule}})
    assert violations(contract, {"value": good, "limit": 5}) == (None, [])
    assert violations(contract, {"value": bad, "limit": 5}) == ("quality", [("value", *rule)])


def test_a_violation_in_a_group_names_the_member():
    group = {"css": "li", "fields": {"stars": {"css": "b", "type": "integer"}}}
    contract = contract_from_declaration({"fields": {"r": group}, "rules": {"r.stars": {"max": 5}}})
    data = {"r": [{"stars": None}, {"stars": 6}]}
    assert violations(contract, data)[1] == [("r.0.stars", "required"), ("r.1.stars", "max")]
    assert violations(contract, {"r": []}) == ("parsing", [("r", "minItems")])


def test_a_product_may_be_allowed_to_have_no_price():
    declaration = {"extends": "product", "fields": {"price": {"required": False}}}
    contract = contract_from_declaration(declaration)
    data = dict.fromkeys(contract.fields) | {"source_url": "https://a.example", "title": "A"}
    data["observed_at"] = OBSERVED
    assert (violations(contract, data), contract.missing(data)) == ((None, []), [])


def test_patterns_that_would_backtrack_for_ever_are_answered():
    pattern, text = "^(a+)+$", "a" * 200 + "!"
    inner = {"$schema": "http://json-schema.org/draft-07/schema#", "pattern": pattern}
    schema = {
        "properties": {"a": inner},
        "patternProperties": {pattern: {}},
        "additionalProperties": False,
    }
    contract = contract_from_declaration({"schema": schema})
    assert violations(contract, {"a": text, text: 1})[1] == [
        ("a", "pattern"),
        (text, "additionalProperties"),
    ]


def test_a_row_that_passed_vouches_for_no_row_that_differs():
    page, row = load_contract("page"), {"title": "A", "description": None, "language": "en"}
    assert violations(page, row) == violations(page, {**row, "title": "B"}) == (None, [])
    assert violations(page, {**row, "title": 1})[1] == [("title", "type")]
    assert violations(page, {**row, "extra": "x"})[1] == [("extra", "additionalProperties")]
    counted = contract_from_declaration({"fields": {"n": {"type": "integer"}}})
    assert violations(counted, {"n": 1.0})[1] == []
    assert violations(counted, {"n": 1.5})[1] == [("n", "type")]
    linked = contract_from_declaration({"fields": {"to": {"type": "url"}}})
    assert violations(linked, {"to": "https://a.example/"})[1] == []
    assert violations(linked, {"to": "no url"})[1] == [("to", "format")]
