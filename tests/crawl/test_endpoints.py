"""A connection that is called off stays so, at whichever moment that comes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from twisted.internet.protocol import Factory
from twisted.internet.testing import MemoryReactorClock
from twisted.web.client import URI

from batchscraper.crawl.downloader.endpoints import GuardedEndpoints


@pytest.mark.parametrize("turns", range(4))
def test_a_timeout_ends_it_even_as_its_route_arrives(turns):
    reactor, results = MemoryReactorClock(), []

    async def route(host, port):
        return SimpleNamespace(addresses=[host], port=port)

    async def connect_and_cancel():
        endpoints = GuardedEndpoints(reactor, SimpleNamespace(route=route), None, 5, None)
        endpoint = endpoints.endpointForURI(URI.fromBytes(b"http://127.0.0.1/"))
        connecting = endpoint.connect(Factory()).addErrback(results.append)
        for _ in range(turns):
            await asyncio.sleep(0)
        connecting.cancel()
        for _ in range(4):
            await asyncio.sleep(0)

    with ThreadPoolExecutor() as threads:  # this one has the reactor's loop
        threads.submit(asyncio.run, connect_and_cancel()).result()
    assert len(results) == 1
    assert all(connector.stoppedConnecting for connector in reactor.connectors)
