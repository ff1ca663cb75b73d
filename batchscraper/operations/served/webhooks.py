"""Delivers the outbox, at least once, signed as standardwebhooks.com describes."""

import asyncio
import logging
import time
from collections import Counter
from datetime import UTC, datetime
from typing import Any, NoReturn

import orjson
from standardwebhooks import Webhook

from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.ledger import Ledger
from batchscraper.ledger.outbox import Event
from batchscraper.model.capture import iso_time
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import origin_of
from batchscraper.net.client import Client
from batchscraper.operations.served.ledgers import LedgerPool
from batchscraper.operations.served.policy import Policy

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_ATTEMPTS = (5, 115, 480, 1200)
ATTEMPTS = len(SECONDS_BETWEEN_ATTEMPTS) + 1
_SECONDS_PER_ATTEMPT = 30
# A receiver that hangs fills only its own share of these.
_AT_ONCE, _PER_ORIGIN, _PER_URL = 128, 24, 8
_LOOK_SECONDS = 0.2


class Webhooks:
    """Sends the events that are due, and retries those that fail."""

    def __init__(self, policy: Policy, secret: str) -> None:
        options = policy.options.model_copy(update={"timeout": _SECONDS_PER_ATTEMPT})
        self._client = Client(options, policy.guard)
        self._signer = Webhook(secret)

    async def keep_delivering(self, ledgers: LedgerPool) -> NoReturn:
        under_way: dict[int, asyncio.Task[None]] = {}
        urls: dict[int, str] = {}
        try:
            while True:
                for ended in [event_id for event_id, task in under_way.items() if task.done()]:
                    under_way.pop(ended).result()
                    del urls[ended]
                for event, url in await ledgers.call(_to_start, dict(urls)):
                    urls[event.id] = url
                    under_way[event.id] = asyncio.create_task(self.attempt(ledgers, event))
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            for task in under_way.values():
                task.cancel()

    async def attempt(self, ledgers: LedgerPool, event: Event) -> None:
        """It is noted only afterwards, so one that a crash cuts short is made again."""
        url, body = await ledgers.call(_message, event)
        error = await in_daemon_thread(self._post, url, event.event, body)
        gaps = SECONDS_BETWEEN_ATTEMPTS[event.attempts :]
        next_at = time.time() + gaps[0] if error and gaps else None
        await ledgers.call(lambda ledger: ledger.outbox.note_attempt(event, error, next_at))

    def _post(self, url: str, event_id: str, body: bytes) -> str | None:
        """What went wrong, if anything."""
        now = int(time.time())
        signature = self._signer.sign(event_id, datetime.fromtimestamp(now, UTC), body.decode())
        headers = {
            "Content-Type": "application/json",
            "webhook-id": event_id,
            "webhook-timestamp": str(now),
            "webhook-signature": signature,
        }
        try:
            status = self._client.post(url, body, headers).status
        except PageError as error:
            return f"{error.outcome.reason}: {(error.outcome.detail or '').partition(';')[0]}."
        except Exception as error:  # one event must not hold up the outbox for ever
            logger.exception("A webhook could not be sent")
            return f"internal_error: Sending raised {type(error).__name__}."
        return None if 200 <= status < 300 else f"http_error: The receiver answered {status}."


def _to_start(ledger: Ledger, under_way: dict[int, str]) -> list[tuple[Event, str]]:
    """The due events that there is room for, given the URL of each one that is being sent."""
    by_url, by_origin = Counter(under_way.values()), Counter(map(origin_of, under_way.values()))
    chosen = []
    for event, url in ledger.outbox.due(time.time()):
        if event.id in under_way or by_url[url] >= _PER_URL or by_url.total() >= _AT_ONCE:
            continue
        if by_origin[origin := origin_of(url)] < _PER_ORIGIN:
            by_url[url] += 1
            by_origin[origin] += 1
            chosen.append((event, url))
    return chosen


def _message(ledger: Ledger, event: Event) -> tuple[str, bytes]:
    """Olostep's envelope, with the counts under its documented names and under those it sends."""
    batch, submission = (
        ledger.batches.get(event.batch),
        ledger.submissions.of(event.batch),
    )
    assert batch and submission and submission.webhook
    failed = batch.total - event.succeeded
    data: dict[str, Any] = {
        "id": batch.uid,
        "object": "batch",
        "status": "completed",
        "stopped_by": event.stop_reason,
        "items_total": batch.total,
        "items_completed": event.succeeded,
        "items_failed": failed,
        "total_urls": batch.total,
        "completed_urls": batch.total,
        "failed_urls": failed,
        "created_at": iso_time(batch.created_at),
        "completed_at": iso_time(event.finished_at),
        "metadata": submission.metadata or {},
    }
    envelope = {
        "id": event.event,
        "object": "event.batch.completed",
        "type": "batch.completed",
        "timestamp": round(time.time() * 1000),
        "delivery_attempt": f"{event.attempts + 1}/{ATTEMPTS}",
        "data": data,
    }
    return submission.webhook, orjson.dumps(envelope)
