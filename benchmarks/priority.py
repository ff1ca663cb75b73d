"""A single scrape's latency on an idle service, and behind a batch of 100,000 URLs.

    python -m benchmarks.priority [--urls N] [--hosts N] [--scrapes N]

The sites are one loopback process that answers at many addresses, which needs Linux. The service
has its default pace, and each scrape goes to a host that it has not seen, robots.txt included.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from itertools import islice

KEY = "benchmark"
PAGE = (
    '<html><head><title>Kettle</title><link rel="canonical" href="/kettle"></head>'
    "<body><main><h1>Kettle</h1>{}</main></body></html>"
)
NOTE = "<p>Note {}: it holds almost two litres, suits gas and induction hobs, and dries fast.</p>"
BODY = PAGE.format("".join(map(NOTE.format, range(100)))).encode()


async def answer(reader, writer):
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while request := await reader.readuntil(b"\r\n\r\n"):
            status, body = (404, b"") if b"/robots.txt " in request else (200, BODY)
            head = b"HTTP/1.1 %d \r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
            writer.write(head % (status, len(body)) + body)
    writer.close()


def run_sites(listeners):
    async def serve():
        servers = [await asyncio.start_server(answer, sock=each) for each in listeners]
        await asyncio.gather(*(server.serve_forever() for server in servers))

    asyncio.run(serve())


@contextmanager
def sites(number):
    """The origins of that many hosts."""
    addresses = (f"127.1.{n // 250}.{n % 250 + 1}" for n in range(number))
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server((each, 0))) for each in addresses]
        process = multiprocessing.get_context("fork").Process(target=run_sites, args=(listeners,))
        process.start()
        stack.callback(process.kill)
        yield ["http://{}:{}".format(*each.getsockname()) for each in listeners]


@contextmanager
def service():
    """Its port."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "batchscraper", "serve", folder, "--port", "0"]
        command += ["--allow-private", "127.1.0.0/16"]
        env = os.environ | {"BATCHSCRAPER_API_KEY": KEY}
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield int(re.search(r":(\d+) ", process.stderr.readline())[1])
            finally:
                process.terminate()


def call(port, path, body=None):
    """The reply's bytes, and the seconds that it took."""
    connection, content = HTTPConnection("127.0.0.1", port), body and json.dumps(body)
    began = time.perf_counter()
    headers = {"Authorization": f"Bearer {KEY}"}
    connection.request("POST" if body else "GET", f"/v1/{path}", content, headers)
    response = connection.getresponse()
    reply, seconds = response.read(), time.perf_counter() - began
    connection.close()
    assert response.status == 200, reply
    return reply, seconds


def scrape(port, origin):
    reply, seconds = call(port, "scrapes", {"url_to_scrape": f"{origin}/single"})
    assert json.loads(reply)["result"]["success"], reply
    time.sleep(0.2)
    return seconds


def show(label, seconds):
    median, worst = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"{label}: median {median:.0f} ms, worst {worst:.0f} ms, of {len(seconds)} scrapes")


def measure(port, bulk_origins, fresh, urls, scrapes):
    for origin in islice(fresh, 3):  # until the crawler and a reader have started
        scrape(port, origin)
    show("Idle", [scrape(port, origin) for origin in islice(fresh, scrapes)])

    items = [f"{bulk_origins[n % len(bulk_origins)]}/bulk/{n}" for n in range(urls)]
    with ThreadPoolExecutor(1) as thread:
        submitting = thread.submit(call, port, "batches", {"items": items})
        during = [scrape(port, next(fresh))]
        while not submitting.done() and len(during) < scrapes:
            during.append(scrape(port, next(fresh)))
        receipt, seconds = submitting.result()
    print(f"Submitting {urls:,} URLs took {seconds:.1f} s")
    show("During the submit", during)

    show("Behind the batch", [scrape(port, origin) for origin in islice(fresh, scrapes)])
    batch = json.loads(call(port, f"batches/{json.loads(receipt)['id']}")[0])
    rate = batch["succeeded"] / (time.time() - batch["created"] / 1000 - seconds)
    print(f"The batch meanwhile: {rate:.0f} pages a second, {batch['pending']:,} still queued")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--urls", type=int, default=100_000)
    parser.add_argument("--hosts", type=int, default=500, help="that the batch is spread over")
    parser.add_argument("--scrapes", type=int, default=30, help="in each of the three phases")
    given = parser.parse_args()
    print(f"Load average before: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
    with sites(given.hosts + 3 * given.scrapes + 3) as origins, service() as port:
        bulk, fresh = origins[: given.hosts], iter(origins[given.hosts :])
        measure(port, bulk, fresh, given.urls, given.scrapes)


if __name__ == "__main__":
    main()
