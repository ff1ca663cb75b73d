"""The pages of the Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0)."""

import json
from pathlib import Path

from benchmarks.samples import Sample


def load(folder: Path) -> list[Sample]:
    """The development pages of a WCXB folder."""
    paths = sorted((folder / "dev" / "ground-truth").glob("*.json"))
    if not paths:
        raise SystemExit(f"{folder} is no WCXB folder: it has no dev/ground-truth/*.json.")
    return [_sample(folder, path.stem, json.loads(path.read_bytes())) for path in paths]


def _sample(folder: Path, name: str, record: dict) -> Sample:
    truth = record["ground_truth"]
    return Sample(
        source="wcxb",
        name=name,
        url=record["url"] or f"https://page-{name}.example/",
        page_type=record["_internal"]["page_type"]["primary"],
        path=folder / "dev" / "html" / f"{name}.html.gz",
        main_text=truth.get("main_content") or "",
        wanted=tuple(truth.get("with") or ()),
        unwanted=tuple(truth.get("without") or ()),
        author=truth.get("author"),
        date=truth.get("publish_date"),
    )
