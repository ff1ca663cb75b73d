"""Writing a contract: a starter file, and a trial on one page."""

import mimetypes
import time
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from batchscraper.contracts import Contract
from batchscraper.extract.reader import read
from batchscraper.model.capture import Capture
from batchscraper.model.errors import InputError
from batchscraper.model.limits import MAX_BODY_BYTES
from batchscraper.model.outcomes import Outcome, Status
from batchscraper.model.reading import Note, ReadSpec


@dataclass(frozen=True, slots=True)
class Trial:
    """What a batch would make of one page."""

    outcome: Outcome
    data: dict[str, Any] | None  # None for a page without content, such as a wall
    sources: dict[str, str]
    errors: list[Note]
    warnings: list[Note]
    wants_browser: bool


def write_starter(path: Path) -> None:
    """Raises InputError rather than replace a file."""
    if path.suffix.lower() != ".toml":
        raise InputError(f"The starter is TOML; give a name such as {path.stem or 'shop'}.toml.")
    starter = files("batchscraper.contracts").joinpath("starter.toml").read_bytes()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(starter)
    except FileExistsError as error:
        raise InputError(f"{error.filename} is there already; give another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def try_contract(contract: Contract, capture: Capture, now: float | None = None) -> Trial:
    reading = read(capture, ReadSpec(contract.stored))
    outcome, errors = reading.outcome, reading.errors
    if outcome.status is Status.SUCCESS and reading.data is not None:
        outcome, violations = contract.judge(reading.data, time.time() if now is None else now)
        errors = errors + violations
    return Trial(
        outcome, reading.data, reading.sources, errors, reading.warnings, reading.wants_browser
    )


def capture_of_file(path: Path, url: str | None = None) -> Capture:
    """A saved page, as if just fetched. Its `url` selects per-site fields and resolves links."""
    try:
        with path.open("rb") as file:
            body = file.read(MAX_BODY_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(body) > MAX_BODY_BYTES:
        raise InputError(f"{path} is over {MAX_BODY_BYTES // 10**6} MB.")
    kind, packing = mimetypes.guess_type(path.name)
    address = url or path.resolve().as_uri()
    headers = {"content-type": kind} if kind else {}
    return Capture(address, address, 200, headers, body, packing or "", fetched_at=time.time())
