import pytest

from batchscraper.contracts import load_contract
from batchscraper.extract.reader import read
from batchscraper.model.capture import Capture
from batchscraper.model.reading import ReadSpec


@pytest.fixture
def reading():
    """Reads a body as the answer to `path`, which may have been redirected `to` another."""

    def read_as(body, path, to=None, contract="page", known=None, at=0.0):
        url, final = (u if "://" in u else f"https://shop.example{u}" for u in (path, to or path))
        headers = {"content-type": "text/html; charset=utf-8"}
        hops = [{"url": url, "status": 301}] if to else []
        capture = Capture(url, final, 200, headers, body.encode(), redirects=hops, fetched_at=at)
        return read(capture, ReadSpec(load_contract(contract).stored, known=known))

    return read_as
