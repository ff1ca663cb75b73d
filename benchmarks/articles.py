"""The evaluation pages of trafilatura (Adrien Barbaresi and contributors, Apache-2.0)."""

import json
from pathlib import Path

from benchmarks.samples import Sample


def load(folder: Path) -> list[Sample]:
    """The pages that `index.jsonl` lists, each with passages to keep and to drop."""
    index = folder / "index.jsonl"
    if not index.is_file():
        raise SystemExit(f"{folder} is no folder of articles: it has no index.jsonl.")
    return [_sample(folder, json.loads(line)) for line in index.read_bytes().splitlines()]


def _sample(folder: Path, record: dict) -> Sample:
    author = record.get("author")
    return Sample(
        source="articles",
        name=record["file"].partition(".")[0],
        url=record["url"],
        page_type="article",
        path=folder / record["file"],
        main_text=None,
        wanted=tuple(record["with"]),
        unwanted=tuple(record["without"]),
        author=", ".join(author) if isinstance(author, list) else author,
        date=record.get("date"),
    )
