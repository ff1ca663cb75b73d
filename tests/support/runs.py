"""Running the real spider: in this process, or as the commands that users type."""

import csv
import json
import os
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

import jsonschema

ROOT = Path(__file__).parents[2]
ROW_SCHEMA = jsonschema.Draft202012Validator(
    json.loads(files("batchscraper.model").joinpath("row.schema.json").read_text())
)

SCRAPY = [sys.executable, "-m", "scrapy.cmdline"]
BATCHSCRAPER = [sys.executable, "-m", "batchscraper"]


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_list(path, urls):
    path.write_text("".join(f"{url}\n" for url in urls))
    return path


class Folder:
    """An output folder. Reading its rows checks them against the published schema."""

    def __init__(self, path, exit_code=None):
        self.path, self.exit_code = Path(path), exit_code

    @property
    def rows(self):
        rows = read_jsonl(self.path / "results.jsonl")
        for row in rows[:100]:
            ROW_SCHEMA.validate(row)
        return rows

    @property
    def row(self):
        (row,) = self.rows
        return row

    @property
    def outcomes(self):
        """Each row's reason, or its status where it has none."""
        return [row["reason"] or row["status"] for row in self.rows]

    @property
    def report(self):
        return json.loads((self.path / "report.json").read_text())

    def contains(self, secret):
        """The files that hold this text."""
        found = (path for path in self.path.rglob("*") if path.is_file())
        return sorted(path.name for path in found if secret.encode() in path.read_bytes())


def start(command, cwd, env=None, **popen):
    """Start a command with the project's settings, its output and errors in one pipe."""
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    env = os.environ | {"SCRAPY_SETTINGS_MODULE": "batchscraper.settings"} | (env or {})
    return subprocess.Popen(list(map(str, command)), cwd=cwd, env=env, **defaults | popen)


def finish(process, stdin=None, timeout=180):
    try:
        output, errors = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        process.kill()
        raise AssertionError(f"It never ended:\n{process.communicate()[0]}") from None
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def wait_for(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result
