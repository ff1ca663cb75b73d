"""What trafilatura makes of the labelled pages. It is slow, so its results are cached."""

import json
import os
import time
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

import trafilatura

from benchmarks.samples import Sample
from benchmarks.scores import Result

NAME = f"trafilatura {trafilatura.__version__}"
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "batchscraper-bench"


def result(sample: Sample) -> Result:
    key = sha256(f"{NAME} {sample.url}".encode() + sample.path.read_bytes()).hexdigest()
    path = _CACHE / f"{key}.json"
    if not path.exists():
        _CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(asdict(_extract(sample))))
        draft.replace(path)
    return Result(**json.loads(path.read_text()))


def _extract(sample: Sample) -> Result:
    body = sample.capture().body
    start = time.process_time()
    # Its better setting for each set: WCXB counts a thread's posts, `articles` no comments.
    markdown = trafilatura.extract(
        body, url=sample.url, output_format="markdown", include_comments=sample.source == "wcxb"
    )
    seconds = time.process_time() - start
    metadata = trafilatura.extract_metadata(body, default_url=sample.url)
    return Result(markdown or "", metadata.author, metadata.date, seconds)
