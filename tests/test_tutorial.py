"""The tutorial's commands are run as they stand in the page, and must print what it shows."""

import os
import re
import shlex
import shutil
import socket
import sys
import time
from collections import Counter
from contextlib import ExitStack

import openpyxl

from tests.support.runs import BATCHSCRAPER, ROOT, finish, start, wait_for

PROGRAMS = {"python": [sys.executable, "-u"], "batchscraper": BATCHSCRAPER}


def steps(page):
    """Each contract to save, and each command with the lines that it prints."""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "toml":
            yield ["save"], block
            continue
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *printed = step.splitlines()
            yield shlex.split(command), [line for line in printed if line != "..."]


def test_the_whole_story(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    page = (ROOT / "docs/tutorial.md").read_text("utf-8").replace("8000", str(port))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    folder, log, story = tmp_path, tmp_path / "server.log", []

    with ExitStack() as stack:
        output = stack.enter_context(log.open("w"))
        for (program, *arguments), text in steps(page):
            if program == "save":
                (folder / "books.toml").write_text(text)
            elif program == "cd":
                folder /= arguments[0]
            elif "http.server" in arguments:
                # A reader takes over a second to type, and a page must be that old to get a 304.
                for path in (folder / "site").iterdir():
                    os.utime(path, (time.time() - 5,) * 2)
                server = start([*PROGRAMS[program], *arguments], folder, stdout=output)
                stack.enter_context(server)
                stack.callback(server.kill)
                wait_for(lambda: "Serving" in log.read_text())
            else:
                logged = len(log.read_text())
                done = finish(start([*PROGRAMS[program], *arguments], folder))
                printed = (line.split() for line in done.stdout.splitlines())
                assert all(line.split() in printed for line in text), done.stdout
                answers = re.findall(r'"GET /book\S+ \S+ (\d+)', log.read_text()[logged:])
                if program == "batchscraper":
                    story.append((arguments[0], done.returncode, Counter(answers)))
                else:
                    assert done.returncode == 0, done.stdout
                if arguments[0] == "reprocess":
                    assert log.read_text()[logged:] == ""

    assert story == [
        ("run", 3, {"200": 5}),
        ("reprocess", 0, {}),
        ("retry", 0, {"200": 25}),
        ("run", 0, {"304": 28, "200": 1, "404": 1}),
        ("diff", 4, {}),
        ("run", 0, {"200": 29, "404": 1}),
        ("history", 0, {}),
        ("export", 0, {}),
    ]
    book = openpyxl.load_workbook(folder / "books/results.xlsx")
    assert list(book["Results"].values)[7][:5] == (
        "00407", 14.5, "success", "The Orchard Cookbook", 15.5,
    )  # fmt: skip
    assert [row[0] for row in book["Failures"].values] == ["SKU", "00403", "00412", "00420"]
    # The cron line is made of commands that were run above.
    _, *daily = re.search(r"```cron\n(.*)", page)[1].split(" && ")
    assert [f"$ {command}" in page for command in daily] == [True, True]
