"""Real Scrapyd servers on loopback, started from the example configuration."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import requests

from tests.support.runs import ROOT, wait_for

PASSWORD = "node-s3cret"


class Scrapyd:
    def __init__(self, folder, env=None, **config):
        folder.mkdir()
        self.folder, self._env = folder, env or {}
        config = {"poll_interval": 0.1, "max_proc": 2} | config
        (folder / "scrapyd.conf").write_bytes((ROOT / "scrapyd.conf").read_bytes())
        # It reads the nearest scrapy.cfg last.
        overrides = "".join(f"{name} = {value}\n" for name, value in config.items())
        (folder / "scrapy.cfg").write_text(f"[scrapyd]\n{overrides}")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        env = os.environ | {"SCRAPYD_PASSWORD": PASSWORD, "SCRAPYD_HTTP_PORT": str(self.port)}
        with (self.folder / "daemon.log").open("ab") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "scrapyd", "--pidfile="],
                cwd=self.folder,
                env=env | self._env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_until_up(self):
        def is_up():
            assert self._process.poll() is None, self.log
            with suppress(requests.ConnectionError):
                return self.get("daemonstatus.json").ok

        wait_for(is_up)
        return self

    def kill(self):
        """With its jobs, as when the machine goes down."""
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    @property
    def log(self):
        return (self.folder / "daemon.log").read_text()

    def get(self, path):
        return requests.get(f"{self.url}/{path}", auth=("batchscraper", PASSWORD), timeout=90)

    def post(self, path, **fields):
        url, login = f"{self.url}/{path}", ("batchscraper", PASSWORD)
        answer = requests.post(url, data=fields, auth=login, timeout=90).json()
        assert answer["status"] == "ok", answer
        return answer

    def wait_until_idle(self):
        def is_idle():
            status = self.get("daemonstatus.json").json()
            return not status["pending"] and not status["running"]

        wait_for(is_idle)
