"""Flags, API fields and MCP arguments follow the declarations of options and formats."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import batchscraper
from batchscraper.extract.formats import WRITERS
from batchscraper.model.formats import FORMATS, READER_FORMATS, SERVED_FORMATS
from batchscraper.model.options import OPTIONS, READING_OPTIONS, Options, options_with
from batchscraper.model.traits import Trait
from batchscraper.operations.served.items import read_items
from batchscraper.operations.served.request import SubmitRequest
from batchscraper.service.api.bodies import NewBatch
from tests.service import interfaces
from tests.service.serving import run_async

CALLER = set(options_with(Trait.CALLER))


@pytest.fixture(scope="module")
def offered(tmp_path_factory):
    return run_async(interfaces.offered(tmp_path_factory.mktemp("served")))


@pytest.mark.parametrize(
    ("interface", "expected"),
    [
        ("run", OPTIONS),
        ("retry", set(OPTIONS) - set(options_with(Trait.FIXED))),
        ("check", options_with(Trait.CHECK)),
        ("reprocess", options_with(Trait.REPROCESS)),
        ("serve", options_with(Trait.OPERATOR)),
        ("mcp", options_with(Trait.OPERATOR)),
        ("NewBatch", {*CALLER, *options_with(Trait.BUDGET), "contract", "formats", "url_column"}),
        ("NewScrape", {*CALLER, "contract", "formats"}),
        ("Reading", {*CALLER.intersection(READING_OPTIONS), "contract"}),
        ("batch_scrape", {*CALLER, "contract", "urls"}),
        ("scrape", {*CALLER, "contract"}),
    ],
)
def test_an_interface_offers_the_options_declared_for_it(offered, interface, expected):
    assert set(offered[interface]) & set(OPTIONS) == set(expected)


@pytest.mark.parametrize("name", sorted(CALLER))
def test_api_and_mcp_describe_an_option_alike(offered, name):
    field, argument = offered["NewBatch"][name], offered["batch_scrape"][name]
    assert field["anyOf"] == argument["anyOf"]
    assert field["description"] == argument["description"] == Options.model_fields[name].description
    assert field["description"] in offered["run"][name]


def test_callers_cannot_say_how_requests_are_sent(offered):
    guarded = {"allow_private", "header", "proxy", "cdp_url", "model_url", "delay", "per_host"}
    for interface in ("NewBatch", "NewScrape", "Reading", "batch_scrape", "scrape"):
        assert not guarded & set(offered[interface])
        assert "my-browser" not in json.dumps(offered[interface])


def test_each_declared_format_is_written_and_served(offered):
    assert set(WRITERS) == set(READER_FORMATS)
    assert offered["scrape"]["format"]["enum"] == list(SERVED_FORMATS)
    assert {FORMATS[name].api_key for name in SERVED_FORMATS} <= set(offered["Content"])


def test_a_declaration_alone_reaches_every_interface(tmp_path):
    package = tmp_path / "batchscraper"
    shutil.copytree(Path(batchscraper.__file__).parent, package)
    option = '    width: int = option(80, Trait.CALLER, ge=10)\n    """Line width."""\n'
    format = '    "outline": Format("reader", ".outline.txt", "outline_content"),\n'
    for file, before, added in (
        ("options.py", "    main_content: bool", option),
        ("formats.py", '    "screenshot"', format),
    ):
        path = package / "model" / file
        path.write_text(path.read_text().replace(before, added + before, 1))
    shutil.copy(interfaces.__file__, tmp_path)
    command = [sys.executable, "interfaces.py", "out"]
    offered = json.loads(subprocess.check_output(command, cwd=tmp_path))

    for command in ("run", "retry", "reprocess"):
        assert offered[command]["width"].startswith("Line width.")
        assert "outline" in offered[command]["formats"]
    for interface in ("NewBatch", "NewScrape", "Reading", "batch_scrape", "scrape"):
        assert offered[interface]["width"]["anyOf"][0] == {"type": "integer", "minimum": 10}
    assert "outline" in offered["scrape"]["format"]["enum"]
    assert "outline_content" in offered["Content"]


def test_stored_idempotency_fingerprints_still_match():
    """The digests are those that version 0.1.0 stored for these requests."""
    urls = ["https://shop.example/a"]
    over_http = NewBatch(items=urls, max_age=5, max_pages=3).to_request("k")
    assert over_http.fingerprint().startswith("314cc779f848ea79")
    params = dict.fromkeys([*CALLER, "a_later_option"]) | {"lane": "http"}
    over_mcp = SubmitRequest(read_items(urls), None, params)
    assert over_mcp.fingerprint().startswith("45e99674a6a1964d")
