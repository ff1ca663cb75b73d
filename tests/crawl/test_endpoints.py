"""A connection that is called off stays so, at whichever moment that comes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from twisted.internet.testing import MemoryReactorClock

from batchscraper.crawl.downloader.connection import Connection
from batchscraper.crawl.downloader.endpoints import Connector, Destination, Server


@pytest.mark.parametrize("turns", range(4))
def test_a_timeout_ends_it_even_as_its_route_arrives(turns):
    reactor, results = MemoryReactorClock(), []

    async def route(host, port):
        await asyncio.sleep(0)
        return SimpleNamespace(addresses=[host], port=port)

    async def connect_and_cancel():
        connector = Connector(reactor, SimpleNamespace(route=route), None, 5)
        destination = Destination(Server.of("http://127.0.0.1"), None, None, None)
        connecting = asyncio.create_task(connector.connect(Connection(print), destination))
        for _ in range(turns):
            await asyncio.sleep(0)
        connecting.cancel()
        for _ in range(4):
            await asyncio.sleep(0)
        results.append(connecting.cancelled())

    with ThreadPoolExecutor() as threads:  # this one has the reactor's loop
        threads.submit(asyncio.run, connect_and_cancel()).result()
    assert results == [True]
    assert all(connector.stoppedConnecting for connector in reactor.connectors)
