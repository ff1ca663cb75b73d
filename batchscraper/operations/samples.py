"""Golden samples: a raw page beside the row that it must give, replayed without the network.

A sample is two files: NAME.sample.json, with the response's facts and the expected row, and the
body that it names.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from batchscraper.contracts import Contract
from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.contracts.files import split_reference
from batchscraper.model.capture import Capture, iso_time
from batchscraper.model.errors import InputError
from batchscraper.model.outcomes import PageError
from batchscraper.model.packing import unpack
from batchscraper.operations.trial import try_contract

ENDING = ".sample.json"
# Samples are committed to repositories, so cookies and the like stay out.
_HEADERS_KEPT = ("content-type", "content-language", "cf-mitigated")
_BODY_ENDINGS = ("html", "json", "pdf", "xml", "csv")


class Difference(NamedTuple):
    path: str  # "status", "reason", "data.price", "data.reviews.0.stars"
    expected: Any
    actual: Any


@dataclass(frozen=True, slots=True)
class Replay:
    name: str
    url: str
    differences: list[Difference]  # none if the sample passes


class _Sample(BaseModel):
    model_config = ConfigDict(extra="forbid")

    url: str
    final_url: str | None = None
    redirects: list[dict[str, Any]] = []
    http_status: int = 200
    headers: dict[str, str] = {}
    lane: str = "http"
    fetched_at: datetime
    body: str
    expected: dict[str, Any]


def samples_folder(contract: str) -> Path:
    """Where a contract's own samples go: shop.samples beside shop.toml."""
    path = split_reference(contract)[0]
    return path.with_name(f"{path.stem}.samples")


def save_sample(folder: Path, contract: Contract, capture: Capture) -> Path:
    """Keep the page with the row that it gives now. Saving a URL again renews its sample."""
    try:
        body = unpack(capture.body, capture.packing)
    except PageError as error:
        raise InputError(f"{capture.url} has no body to keep: {error.outcome.detail}") from None
    words = re.findall("[a-z0-9]+", capture.url.lower().partition("://")[2])
    name = f"{'-'.join(words)[:60]}-{sha256(capture.url.encode()).hexdigest()[:8]}"
    content_type = capture.headers.get("content-type", "html")
    ending = next((ending for ending in _BODY_ENDINGS if ending in content_type), "txt")
    record = {
        "url": capture.url,
        "final_url": capture.final_url,
        "redirects": capture.redirects,
        "http_status": capture.http_status,
        "headers": {key: capture.headers[key] for key in _HEADERS_KEPT if key in capture.headers},
        "lane": capture.lane,
        "fetched_at": iso_time(capture.fetched_at),
        "body": f"{name}.{ending}",
        "expected": {},
    }
    record["expected"] = _row(contract, _capture(_Sample.model_validate(record), body))
    path = folder / f"{name}{ENDING}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.{ending}").write_bytes(body)
        path.write_bytes(json.dumps(record, indent=2, ensure_ascii=False).encode() + b"\n")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    return path


def replay_samples(contract: Contract, reference: str, folder: Path | None = None) -> list[Replay]:
    """`reference` is the contract as the user named it; it finds the folder unless one is given."""
    place: Traversable = folder or samples_folder(reference)
    if not folder and reference in BUILT_IN:
        shipped = files("batchscraper.contracts").joinpath("samples").joinpath(reference)
        place = shipped if shipped.is_dir() else place
    entries = place.iterdir() if place.is_dir() else ()
    # macOS leaves a ._NAME beside each file on other file systems.
    names = sorted(e.name for e in entries if e.name.endswith(ENDING) and e.name[0] != ".")
    if not names:
        raise InputError(f"There are no samples in {place}; keep some with `contract save`.")
    return [_replay(contract, place, name) for name in names]


def _replay(contract: Contract, folder: Traversable, name: str) -> Replay:
    file = folder.joinpath(name)
    try:
        sample = _Sample.model_validate(json.loads(file.read_bytes()))
        if Path(sample.body).name != sample.body:
            raise ValueError("body must name a file in the same folder")
        capture = _capture(sample, folder.joinpath(sample.body).read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"Bad sample {file}: {place}: {first['msg']}.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Bad sample {file}: {error}.") from None
    differences = list(_differences("", sample.expected, _row(contract, capture)))
    return Replay(name.removesuffix(ENDING), sample.url, differences)


def _capture(sample: _Sample, body: bytes) -> Capture:
    redirects: list[Any] = sample.redirects
    return Capture(
        sample.url,
        sample.final_url or sample.url,
        sample.http_status,
        sample.headers,
        body,
        redirects=redirects,
        fetched_at=sample.fetched_at.timestamp(),
        lane=sample.lane,
    )


def _row(contract: Contract, capture: Capture) -> dict[str, Any]:
    """Judged as of the fetch, so that a sample never goes stale."""
    trial = try_contract(contract, capture, capture.fetched_at)
    return {
        "status": trial.outcome.status.value,
        "reason": trial.outcome.reason,
        "wants_browser": trial.wants_browser,
        "data": trial.data,
    }


def _differences(path: str, expected: Any, actual: Any) -> Iterator[Difference]:
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        expected, actual = dict(enumerate(expected)), dict(enumerate(actual))
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in {**expected, **actual}:
            below = f"{path}.{key}" if path else str(key)
            yield from _differences(below, expected.get(key), actual.get(key))
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        yield Difference(path, expected, actual)
