"""Helps to write a contract: makes a starter file, and tries a contract on one page."""

import mimetypes
import os
import re
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from batchscraper.contracts import Contract, load_contract
from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.contracts.files import split_reference
from batchscraper.contracts.inputs import unchecked
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.opening import check_can_fetch
from batchscraper.crawl.plan import Plan
from batchscraper.crawl.process import crawl_plan
from batchscraper.extract.reader import read
from batchscraper.ledger import Ledger
from batchscraper.ledger.values import to_outcome
from batchscraper.lists.source import open_list
from batchscraper.model.batch import Batch
from batchscraper.model.capture import Capture
from batchscraper.model.errors import CommandError, ExitCode, InputError
from batchscraper.model.limits import MAX_BODY_BYTES
from batchscraper.model.options import Options
from batchscraper.model.outcomes import Outcome, PageError
from batchscraper.model.reading import Note, ReadSpec
from batchscraper.model.reasons import Status
from batchscraper.model.secrets import storable
from batchscraper.model.urls import mask_passwords, parse_target, without_credentials

# Without a scheme, page.html is a file that is missing, not a host to look up.
_FILE_NAME = re.compile(r"[^/]*\.(x?html?|json|xml|pdf|txt|csv|md|gz)|[./~].*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Trial:
    """The result of trying a contract on one page: what a batch would make of it."""

    outcome: Outcome
    data: dict[str, Any] | None  # None for a page without content, such as a wall
    sources: dict[str, str]
    errors: list[Note]
    warnings: list[Note]
    wants_browser: bool

    def as_json(self) -> dict[str, Any]:
        values = asdict(self)
        return {**values.pop("outcome"), **values}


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


def changed_contract_file(batch: Batch) -> str | None:
    """The batch's contract file, if it is here and no longer says what the batch has stored."""
    reference = Options.parse(batch.options).contract
    if reference in BUILT_IN or not os.path.isfile(split_reference(reference)[0]):  # noqa: PTH113
        return None
    try:
        return None if load_contract(reference).is_same(batch.contract) else reference
    except InputError:
        return reference


def try_page(
    page: str,
    given: Mapping[str, Any],
    settings: Mapping[str, Any],
    url: str | None = None,
    entry: Mapping[str, str] | None = None,
) -> Trial:
    """`page` is a URL or a file, `given` are options, and `url` is where the file came from.

    `entry` has the columns that a list would give it.
    """
    options = Options.parse(given)
    contract = load_contract(options.contract)
    is_file = os.path.exists(page) or _FILE_NAME.fullmatch(page)  # noqa: PTH110
    if not is_file:
        if url:
            raise InputError("--url is for a saved file, and there is none of that name.")
        _checked_url(page)
        return _try_url(contract, Options.parse({**given, "urls": page}), settings, entry or {})
    address = url and without_credentials(_checked_url(url))
    return try_contract(contract, capture_of_file(Path(page).expanduser(), address), entry=entry)


def _checked_url(text: str) -> str:
    try:
        return parse_target(text).url
    except PageError:
        raise InputError(f"{mask_passwords(text)} is neither a file nor a URL.") from None


def _try_url(
    contract: Contract, options: Options, settings: Mapping[str, Any], entry: Mapping[str, str]
) -> Trial:
    """A real batch of one entry, so that nothing can differ from a run."""
    check_can_fetch(options, contract)
    with (
        open_list(options) as urls,
        TemporaryDirectory() as folder,
        Ledger(Path(folder), create=True) as ledger,
    ):
        batch = Batch(urls.name, urls.source, urls.digest, contract.stored, *storable(options))
        ledger.batches.create(
            batch, (each._replace(input=dict(entry)) for each in urls), urls.granted
        )
        if batch.total != 1:
            raise InputError("Give one URL to try; write a space in it as %20.")
        plan = Plan(ledger, options, ActiveBatch(batch), urls.granted, exports=False)
        exit_code = crawl_plan(plan, settings)
        row, seq, page_id, *_ = next(ledger.rows.in_list_order(batch))
        if seq is None:
            error = CommandError("The trial was stopped before the page was read.")
            error.exit_code = exit_code or ExitCode.INTERRUPTED
            raise error
        outcome = to_outcome(row["status"], row["reason"], row["detail"], row["queue"])
        sources = ledger.observations.sources(page_id)
        return Trial(outcome, row["data"], sources, row["errors"], row["warnings"], False)


def try_contract(
    contract: Contract,
    capture: Capture,
    now: float | None = None,
    entry: Mapping[str, str] | None = None,
) -> Trial:
    entry, now = entry or {}, time.time() if now is None else now
    reading = read(capture, ReadSpec(contract.stored, inputs={1: entry}))
    outcome, errors = reading.outcome, reading.errors
    if outcome.status is Status.SUCCESS and reading.data is not None:
        outcome, violations = contract.validate(reading.data, now, entry)
        reading.warnings += unchecked(contract.input_columns, entry)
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
    kind, compression = mimetypes.guess_type(path.name)
    address = url or path.resolve().as_uri()
    headers = {"content-type": kind} if kind else {}
    return Capture(address, address, 200, headers, body, compression or "", fetched_at=time.time())
