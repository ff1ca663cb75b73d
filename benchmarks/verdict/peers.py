"""Whether other tools, and another version of this one, refuse a page."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

import trafilatura

from benchmarks.verdict.samples import Sample

# Runs in a checkout of 0.1.0, whose modules have other names.
_RELEASED = """
import gzip, json, sys
from batchscraper.extract.opening import open_body
from batchscraper.extract.verdict import judge
from batchscraper.model.capture import Capture

def status(url, path):
    capture = Capture(url, url, 200, {"content-type": "text/html"}, gzip.open(path).read())
    try:
        return judge(open_body(capture, capture.body).page).status
    except Exception:  # its reader fails such a row
        return "failed"

json.dump([status(*page) for page in json.load(sys.stdin)], sys.stdout)
"""


def released(samples: list[Sample], checkout: Path) -> list[str]:
    pages = json.dumps([(sample.url, str(sample.path.resolve())) for sample in samples])
    command = [sys.executable, "-c", _RELEASED]
    return json.loads(subprocess.check_output(command, input=pages, cwd=checkout, text=True))


def crawl4ai(samples: list[Sample]) -> list[str]:
    """Its block detector is one file, which is run alone: the package needs a browser stack."""
    if not (package := find_spec("crawl4ai")):
        raise SystemExit("The comparison needs Crawl4AI: pip install --no-deps crawl4ai")
    is_blocked = run_path(str(Path(package.origin).with_name("antibot_detector.py")))["is_blocked"]
    texts = (sample.capture().body.decode(errors="replace") for sample in samples)
    return ["blocked" if is_blocked(200, text)[0] else "success" for text in texts]


def trafilatura_text(samples: list[Sample]) -> list[str]:
    """It refuses a page when it extracts no text."""
    texts = (trafilatura.extract(sample.capture().body, url=sample.url) for sample in samples)
    return ["success" if text else "failed" for text in texts]
