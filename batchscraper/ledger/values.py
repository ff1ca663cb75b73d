"""Encoding of JSON, outcomes and compressed text for the ledger's columns."""

from typing import Any

import orjson

from batchscraper.ledger.errors import DamagedLedgerError
from batchscraper.model.compression import zstd
from batchscraper.model.outcomes import Outcome
from batchscraper.model.reasons import Queue, Status

_COMPRESSOR = zstd.ZstdCompressor(level=1)


def to_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def to_json_or_null(value: Any) -> str | None:
    return to_json(value) if value else None


def from_json(text: str | None, empty: Any = None) -> Any:
    try:
        return empty if text is None else orjson.loads(text)
    except orjson.JSONDecodeError:
        raise DamagedLedgerError from None


def to_outcome(status: str, reason: str | None, detail: str | None, queue: str | None) -> Outcome:
    return Outcome(Status(status), reason, detail, Queue(queue) if queue else None)


def outcome_to_json(outcome: Outcome) -> str:
    return to_json([outcome.status, outcome.reason, outcome.detail, outcome.queue])


def outcome_from_json(text: str) -> Outcome:
    return to_outcome(*from_json(text))


def compress(text: str | None) -> bytes | None:
    return _COMPRESSOR.compress(text.encode(), _COMPRESSOR.FLUSH_FRAME) if text else None


def decompress(data: bytes | None) -> str | None:
    try:
        return None if data is None else zstd.decompress(data).decode()
    except (zstd.ZstdError, UnicodeDecodeError):
        raise DamagedLedgerError from None
