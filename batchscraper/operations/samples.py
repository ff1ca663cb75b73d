"""Golden samples: a raw page beside the row that it must give, replayed without the network.

A sample is two files: NAME.sample.json, with the response's facts and the expected row, and the
body that it names.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from batchscraper.compare.differences import Difference, differences
from batchscraper.contracts import Contract, load_contract, restore_contract
from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.contracts.files import split_reference
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch
from batchscraper.model.capture import Capture, iso_time
from batchscraper.model.compression import unpack
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError
from batchscraper.operations.trial import changed_contract_file, try_contract

SUFFIX = ".sample.json"
# Samples are committed to repositories, so cookies and the like stay out.
_HEADERS_KEPT = ("content-type", "content-language", "cf-mitigated")
_BODY_SUFFIXES = ("html", "json", "pdf", "xml", "csv")


@dataclass(frozen=True, slots=True)
class Replay:
    """The result of replaying one sample."""

    name: str
    url: str
    differences: list[Difference]  # none if the sample passes


@dataclass(frozen=True, slots=True)
class SavedSamples:
    """The sample files that `contract save` wrote."""

    paths: list[Path]
    reference: str  # the contract, as the user names it
    note: str | None


class _Sample(BaseModel):
    """The content of a NAME.sample.json file."""

    model_config = ConfigDict(extra="forbid")

    url: str
    final_url: str | None = None
    redirects: list[dict[str, Any]] = []
    http_status: int = 200
    headers: dict[str, str] = {}
    lane: str = "http"
    fetched_at: datetime
    input: dict[str, str] = {}
    body: str
    expected: dict[str, Any]


def samples_folder(contract: str) -> Path:
    """Where a contract's own samples go: shop.samples beside shop.toml."""
    path = split_reference(contract)[0]
    return path.with_name(f"{path.stem}.samples")


def save_lines(
    out: Path, lines: Sequence[int], reference: str | None = None, folder: Path | None = None
) -> SavedSamples:
    """Keep rows of the latest batch, under its own contract unless `reference` names another."""
    with Ledger(out) as ledger:
        batch, note = ledger.latest_batch(), None
        contract = load_contract(reference) if reference else restore_contract(batch.contract)
        if not reference and (changed := changed_contract_file(batch)):
            note = f"{changed} has changed since the batch read it; --contract saves under the new."
        reference = reference or Options.parse(batch.options).contract
        for line in lines:  # all of them, or none
            _stored_capture(ledger, batch, line)
        captures = (_stored_capture(ledger, batch, line) for line in lines)
        folder = folder or samples_folder(reference)
        paths = [save_sample(folder, contract, *each) for each in captures]
        return SavedSamples(list(dict.fromkeys(paths)), reference, note)


def _stored_capture(ledger: Ledger, batch: Batch, line: int) -> tuple[Capture, dict[str, str]]:
    """With the entry's input."""
    stored = ledger.rows.at_line(batch, line) if 0 < line < 2**63 else None
    if not stored:
        raise InputError(f"The list has no entry at line {line}; results.csv gives each row's.")
    if capture := ledger.attempts.capture(stored.page_id):
        return capture, stored.row["input"]
    outcome = stored.row["reason"] or stored.row["status"]
    raise InputError(f"Line {line} has no response to keep ({outcome}).")


def save_sample(
    folder: Path, contract: Contract, capture: Capture, entry: dict[str, str] | None = None
) -> Path:
    """Keep the page with the row that it gives now. Saving a URL again renews its sample."""
    try:
        body = unpack(capture.body, capture.compression)
    except PageError as error:
        raise InputError(f"{capture.url} has no body to keep: {error.outcome.detail}") from None
    words = re.findall("[a-z0-9]+", capture.url.lower().partition("://")[2])
    name = f"{'-'.join(words)[:60]}-{sha256(capture.url.encode()).hexdigest()[:8]}"
    content_type = capture.headers.get("content-type", "html")
    suffix = next((suffix for suffix in _BODY_SUFFIXES if suffix in content_type), "txt")
    # Only for a contract that can see it: a list's columns may be private.
    entry = entry if entry and contract.sees_input else {}
    record = {
        "url": capture.url,
        "final_url": capture.final_url,
        "redirects": capture.redirects,
        "http_status": capture.http_status,
        "headers": {key: capture.headers[key] for key in _HEADERS_KEPT if key in capture.headers},
        "lane": capture.lane,
        "fetched_at": iso_time(capture.fetched_at),
        **({"input": entry} if entry else {}),
        "body": f"{name}.{suffix}",
        "expected": {},
    }
    record["expected"] = _row(contract, _capture(_Sample.model_validate(record), body), entry)
    path = folder / f"{name}{SUFFIX}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.{suffix}").write_bytes(body)
        path.write_bytes(json.dumps(record, indent=2, ensure_ascii=False).encode() + b"\n")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    return path


def replay_samples(contract: Contract, reference: str, folder: Path | None = None) -> list[Replay]:
    """Replay the samples in `folder`, or else those beside the contract that `reference` names."""
    location: Traversable = folder or samples_folder(reference)
    if not folder and reference in BUILT_IN:
        shipped = files("batchscraper.contracts").joinpath("samples").joinpath(reference)
        location = shipped if shipped.is_dir() else location
    entries = location.iterdir() if location.is_dir() else ()
    # macOS leaves a ._NAME beside each file on other file systems.
    names = sorted(e.name for e in entries if e.name.endswith(SUFFIX) and e.name[0] != ".")
    if not names:
        raise InputError(f"There are no samples in {location}; keep some with `contract save`.")
    return [_replay(contract, location, name) for name in names]


def _replay(contract: Contract, folder: Traversable, name: str) -> Replay:
    file = folder.joinpath(name)
    try:
        sample = _Sample.model_validate(json.loads(file.read_bytes()))
        if Path(sample.body).name != sample.body:
            raise ValueError("body must name a file in the same folder")
        capture = _capture(sample, folder.joinpath(sample.body).read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        location = ".".join(map(str, first["loc"]))
        raise InputError(f"Bad sample {file}: {location}: {first['msg']}.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Bad sample {file}: {error}.") from None
    row = _row(contract, capture, sample.input)
    for name in contract.added_fields:  # a sample may be older than the field
        if row["data"] and name not in (sample.expected.get("data") or ()):
            row["data"].pop(name, None)
    found = list(differences("", sample.expected, row))
    return Replay(name.removesuffix(SUFFIX), sample.url, found)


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


def _row(contract: Contract, capture: Capture, entry: dict[str, str]) -> dict[str, Any]:
    """The row that the page gives, validated as of its fetch so that a sample never goes stale."""
    trial = try_contract(contract, capture, capture.fetched_at, entry)
    return {
        "status": trial.outcome.status.value,
        "reason": trial.outcome.reason,
        "wants_browser": trial.wants_browser,
        "data": trial.data,
    }
