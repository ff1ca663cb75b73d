"""A real `batchscraper serve`, and a webhook receiver for it."""

import asyncio
import json
import os
import re
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import httpx

from tests.support.runs import BATCHSCRAPER, start, wait_for

KEY = "key-of-the-tests"
WEBHOOK_SECRET = "whsec_c2VjcmV0LW9mLXRoZS10ZXN0cw=="
SECRETS = {"BATCHSCRAPER_API_KEY": KEY, "BATCHSCRAPER_WEBHOOK_SECRET": WEBHOOK_SECRET}
FORBIDDEN_ADDRESS = "127.0.2.1"
FLAGS = ["--allow-private", "127.0.1.0/24", "--delay", "0", "--retries", "0"]
FLAGS += ["-s", "BATCHSCRAPER_READERS=1"]

_numbers = count(1)


def allowed_address():
    """Each is new, so that no test meets another's pages or pace in a shared service."""
    return f"127.0.1.{next(_numbers)}"


def in_thread(function):
    """Tests are called from inside a running event loop, where no other can start."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function).result()


def run_async(coroutine):
    return in_thread(lambda: asyncio.run(asyncio.wait_for(coroutine, 90)))


def crawlers_of(pid):
    command = ["pgrep", "-P", str(pid), "-f", "batchscraper.crawl.daemon"]
    return list(map(int, subprocess.run(command, capture_output=True).stdout.split()))


class Service:
    def __init__(self, folder, *flags, env=SECRETS):
        self.folder, self._log = folder, folder.parent / f"serve-{next(_numbers)}.log"
        with self._log.open("w") as log:
            command = [*BATCHSCRAPER, "serve", folder, "--port", "0", *FLAGS, *flags]
            self.process = start(command, folder.parent, env, stdout=log)
        wait_for(lambda: "API key" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.url = re.search(r" at (http\S+)", self.log)[1]
        headers = {"Authorization": f"Bearer {KEY}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=90)

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path, **query):
        return _ok(self.http.get(f"/v1/{path}", params=query))

    def post(self, path, **body):
        return _ok(self.http.post(f"/v1/{path}", json=body))

    def submit(self, items, **body):
        return self.post("batches", items=items, **body)["id"]

    def finished(self, batch):
        found = self.get(f"batches/{batch}", wait=80)
        assert found["status"] == "completed", (found, self.log)
        return found

    def follow(self, batch, **query):
        """Every item, page by page, from while the batch runs to its end."""
        items, cursor = [], 0
        while cursor is not None:
            page = self.get(f"batches/{batch}/items", cursor=cursor, **query)
            items += page["items"]
            cursor = page.get("cursor")
            if not page["items"]:
                time.sleep(0.2)
        return items

    def rows(self, batch):
        self.finished(batch)
        return sorted(self.follow(batch), key=lambda row: row["line"])

    def outcomes(self, batch):
        return [row["reason"] or row["status"] for row in self.rows(batch)]

    def kill_crawler(self):
        (pid,) = crawlers_of(self.process.pid)
        os.kill(pid, 9)

    def close(self):
        self.http.close()
        self.process.terminate()
        self.process.wait(30)


def _ok(response):
    assert response.status_code == 200, response.text
    return response.json()


class Gate:
    """A site's reply that is held back until the gate is opened."""

    def __init__(self, reply):
        self._reply, self._opened = reply, threading.Event()
        self.open = self._opened.set

    def __call__(self, hit):
        self._opened.wait(90)
        return self._reply(hit)


class Receiver(ThreadingHTTPServer):
    """Answers every POST with `status`, and keeps its headers and body."""

    def __init__(self, address):
        super().__init__((address, 0), _Receiving)
        self.status, self.posts = 200, []
        self.url = f"http://{address}:{self.server_address[1]}/hook"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # the parent would look the address up in DNS
        self.server_address = self.socket.getsockname()

    @property
    def events(self):
        return [json.loads(body) for _, body in self.posts]

    def close(self):
        self.shutdown()
        self.server_close()


class _Receiving(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["Content-Length"])), self.server.status
        self.server.posts.append((dict(self.headers), body))
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *args):
        pass
