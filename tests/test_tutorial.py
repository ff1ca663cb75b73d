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

from tests.support.runs import BATCHSCRAPER, ROOT, finish, read_jsonl, start, wait_for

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
        ("contract", 0, {"200": 1}),
        ("reprocess", 0, {}),
        ("retry", 0, {"200": 25}),
        ("contract", 0, {}),
        ("contract", 0, {}),
        ("run", 0, {"304": 28, "200": 1, "404": 1}),
        ("diff", 0, {}),
    ]
    assert len(read_jsonl(folder / "books/valid.jsonl")) == 29
