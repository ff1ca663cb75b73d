"""The scripts and styles that all tabs of a run share, for as long as their headers allow."""

import re
import time
from collections import OrderedDict
from typing import NamedTuple

from batchscraper.crawl.backoff import http_timestamp
from batchscraper.crawl.browser.job import Document, Event

MAX_ASSET_BYTES = 10_000_000

_MAX_BYTES = 64_000_000
_ENTRY_BYTES = 2000  # about what its address and headers take
_OF_TRANSFER = ("content-encoding", "content-length", "transfer-encoding")


class _Asset(NamedTuple):
    fresh_until: float
    varies: dict[str, str | None]  # the request's headers that the response depends on
    response: Event


class AssetCache:
    """A shared cache in the sense of RFC 9111, which drops what was used least recently."""

    def __init__(self) -> None:
        self._assets: OrderedDict[str, _Asset] = OrderedDict()
        self._bytes = 0

    def get(self, request: Event) -> Event | None:
        """The arguments of Fetch.fulfillRequest."""
        asset = self._assets.get(request["url"])
        if not asset or asset.fresh_until <= time.time():
            return None
        if asset.varies != _values(request, list(asset.varies)):
            return None
        self._assets.move_to_end(request["url"])
        return asset.response

    def put(self, request: Event, response: Document, base64_body: str) -> None:
        self._drop(request["url"])
        headers = [
            {"name": name, "value": value}
            for name, value in response.headers
            if name.lower() not in _OF_TRANSFER
        ]
        self._assets[request["url"]] = _Asset(
            time.time() + fresh_seconds(response),
            _values(request, _listed(response, "vary")),
            {"responseCode": 200, "responseHeaders": headers, "body": base64_body},
        )
        self._bytes += len(base64_body) + _ENTRY_BYTES
        while self._bytes > _MAX_BYTES:
            self._drop(next(iter(self._assets)))

    def _drop(self, url: str) -> None:
        if asset := self._assets.pop(url, None):
            self._bytes -= len(asset.response["body"]) + _ENTRY_BYTES


def fresh_seconds(response: Document) -> float:
    """How long another row may be given this response; 0 or less for not at all."""
    control = dict(each.partition("=")[::2] for each in _listed(response, "cache-control"))
    is_personal = response.header("set-cookie") or {"*", "cookie"} & {*_listed(response, "vary")}
    if response.status != 200 or is_personal or {"no-store", "no-cache", "private"} & {*control}:
        return 0
    age = _number(response.header("age"))
    if lifetime := control.get("s-maxage") or control.get("max-age"):
        return _number(lifetime) - age
    sent = http_timestamp(response.header("date")) or time.time()
    if expires := response.header("expires"):
        return (http_timestamp(expires) or 0) - sent - age
    # Where nothing is said, browsers take a tenth of the time since its last change.
    return (sent - (http_timestamp(response.header("last-modified")) or sent)) / 10 - age


def _number(text: str) -> int:
    return int(found[1]) if (found := re.match(r'"?([0-9]{1,10})', text)) else 0


def _listed(response: Document, header: str) -> list[str]:
    values = ",".join(value for name, value in response.headers if name.lower() == header)
    return values.lower().replace(",", " ").split()


def _values(request: Event, names: list[str]) -> dict[str, str | None]:
    sent = {name.lower(): value for name, value in request["headers"].items()}
    return {name: sent.get(name) for name in names}
