import json

import pytest

from batchscraper.contracts import load_contract
from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.extract.fields import parse
from batchscraper.extract.loader import load_page
from batchscraper.model.capture import Capture
from tests.extract.fields.pages import URL, html, parsed


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_parser_sets_exactly_the_declared_fields(name):
    found = parsed(html("<h1>Kettle</h1>"), name)
    assert "parse_error" not in [note["code"] for note in found.errors]
    assert list(found.data) == list(BUILT_IN[name].fields)
    assert found.sources


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_can_be_extended_and_stays_as_it_was(name):
    before = load_contract(name).digest
    own = {"extends": name, "fields": {"note": "p"}, "rules": {"note": {"min_length": 2}}}
    data = parsed(html("<p>New</p>"), own).data
    assert (list(data), data["note"]) == ([*BUILT_IN[name].fields, "note"], "New")
    assert load_contract(name).digest == before


def test_a_parser_that_this_version_lacks_is_an_error():
    stored = json.dumps({**load_contract("page").definition, "parser": "from_the_future"})
    capture = Capture(URL, URL, 200, {"content-type": "text/html"}, html("Text").encode())
    found = parse(load_page(capture, capture.body).page, stored)
    assert found.outcome.reason == "parse_error"
    assert "no built-in contract from_the_future" in found.outcome.detail
    assert found.data["title"] is None
