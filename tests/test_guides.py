"""Each guide's commands are run as written, and must print what the guide shows."""

import os
import re
import shutil
import socket
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import openpyxl
import pytest

from tests.support.runs import ROOT, finish, start, wait_for

SHELL = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONUNBUFFERED": "1",
}


def shell(command, folder, **popen):
    script = f"unset SCRAPY_SETTINGS_MODULE; {command}"  # a reader has only scrapy.cfg
    return start(["bash", "-o", "pipefail", "-c", script], folder, SHELL, **popen)


def assert_shows(printed, expected):
    """The lines come in this order, and `...` stands for any text."""
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for line in expected:
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
        assert line == "..." or any(re.fullmatch(pattern, each) for each in lines), (line, printed)


class Reader:
    """Follows a guide. `story` has each batchscraper command's exit code and the site's answers."""

    def __init__(self, name, folder):
        self.page = (ROOT / "docs/guides" / name).read_text("utf-8")
        self.folder, self.story, self._site_log = folder, [], folder / "site.log"
        self._site_log.touch()
        shutil.copytree(ROOT / "examples", folder / "examples")
        with ExitStack() as probes:
            for port in ("8000", "8787"):
                probe = probes.enter_context(socket.create_server(("127.0.0.1", 0)))
                self.page = re.sub(rf"\b{port}\b", str(probe.getsockname()[1]), self.page)
        with ExitStack() as self._servers:
            for language, block in re.findall(r"```(\w+)\n(.*?)```", self.page, re.DOTALL):
                if language in ("python", "toml"):  # its first line names the file
                    (self.folder / block.split()[1]).write_text(block)
                for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                    self._type(*step.splitlines())

    def _type(self, command, *expected):
        program, first, *_ = command.split()
        if program == "cd":
            self.folder /= first
        elif "http.server" in command:
            # A reader takes over a second to type, and a page must be that old to get a 304.
            for path in (self.folder / "site").iterdir():
                os.utime(path, (time.time() - 5,) * 2)
            self._serve(command, self._site_log)
        elif first == "serve":
            assert_shows(self._serve(command, self.folder / "serve.log"), expected)
        else:
            logged = len(self._site_log.read_text())
            done = finish(shell(command, self.folder))
            assert_shows(done.stdout, expected)
            answers = re.findall(r'"GET /book\S+ \S+ (\d+)', self._site_log.read_text()[logged:])
            if program == "batchscraper":
                self.story.append((first, done.returncode, Counter(answers)))
            else:
                assert done.returncode == 0, done.stdout

    def _serve(self, command, log):
        output = self._servers.enter_context(log.open("w"))
        server = self._servers.enter_context(shell(f"exec {command}", self.folder, stdout=output))
        self._servers.callback(server.terminate)
        wait_for(lambda: "Serving" in log.read_text() or server.poll() is not None)
        return log.read_text()


def test_watching_prices(tmp_path):
    reader = Reader("prices.md", tmp_path)
    assert reader.story == [
        ("run", 3, {"200": 5}),
        ("reprocess", 0, {}),
        ("retry", 0, {"200": 25}),
        ("run", 0, {"304": 28, "200": 1, "404": 1}),
        ("diff", 4, {}),
        ("run", 0, {"200": 29, "404": 1}),
        ("history", 0, {}),
        ("export", 0, {}),
    ]
    book = openpyxl.load_workbook(reader.folder / "books/results.xlsx")
    assert list(book["Results"].values)[7][:5] == (
        "00407", 14.5, "success", "The Orchard Cookbook", 15.5,
    )  # fmt: skip
    assert [row[0] for row in book["Failures"].values] == ["SKU", "00403", "00412", "00420"]
    # The cron line is made of commands that were run above.
    _, *daily = re.search(r"```cron\n(.*)", reader.page)[1].split(" && ")
    assert [f"$ {command}" in reader.page for command in daily] == [True, True]


def test_feeding_an_index(tmp_path):
    assert Reader("index.md", tmp_path).story == [
        ("run", 0, {"200": 30}),
        ("run", 0, {"304": 28, "200": 1, "404": 1}),
        ("diff", 0, {}),
    ]


@pytest.mark.skipif(not shutil.which("curl"), reason="the guide uses curl")
def test_serving_an_agent(tmp_path):
    Reader("agent.md", tmp_path)
    assert (tmp_path / "site.log").read_text().count("GET /book") == 3


def test_a_scrapy_project(tmp_path):
    assert Reader("scrapy.md", tmp_path).story == [("reprocess", 0, {})]
