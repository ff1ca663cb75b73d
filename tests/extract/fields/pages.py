"""Small pages for the parsers' tests."""

import json

from batchscraper.contracts import contract_from_declaration, load_contract
from batchscraper.extract.fields import parse
from batchscraper.extract.loader import load_page
from batchscraper.model.capture import Capture

URL = "https://shop.example/p"


def html(body, head="", lang="en"):
    return f'<html lang="{lang}"><head><title>Kettle</title>{head}</head><body>{body}</body></html>'


def json_ld(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return f'<script type="application/ld+json">{text}</script>'


def parsed(source, contract, url=URL, content_type="text/html", lane="http"):
    """`contract` is a name, a path or a declaration."""
    load = contract_from_declaration if isinstance(contract, dict) else load_contract
    headers = {"content-type": f"{content_type}; charset=utf-8"}
    capture = Capture(url, url, 200, headers, source.encode(), fetched_at=1e9, lane=lane)
    return parse(load_page(capture, capture.body).page, load(contract).stored)


def value_of(field, body, **page):
    return parsed(html(body, **page), {"fields": {"value": field}}).data["value"]
