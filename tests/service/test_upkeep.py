"""Webhook attempts, retention and compatibility, on a ledger with no crawler."""

import time
from contextlib import closing
from math import inf

import pytest

from batchscraper.contracts import contract_from_declaration
from batchscraper.crawl.daemon.compatibility import why_incompatible
from batchscraper.ledger import Ledger
from batchscraper.ledger.submissions import Submission
from batchscraper.model.batch import Batch
from batchscraper.model.entry import SITEMAP_ERROR, Entry
from batchscraper.model.options import Options
from batchscraper.operations.served.items import Item, read_items
from batchscraper.operations.served.ledgers import LedgerPool
from batchscraper.operations.served.policy import Policy
from batchscraper.operations.served.repeat import run_again
from batchscraper.operations.served.request import SubmitRequest
from batchscraper.operations.served.submit import submit
from batchscraper.operations.served.supervisor import drop_expired
from batchscraper.operations.served.webhooks import Webhooks
from tests.service.serving import WEBHOOK_SECRET, run_async

POLICY = Policy.of({"allow_private": "127.0.1.0/24"}, {})
DAY = 86400


@pytest.fixture
def ledger(tmp_path):
    with Ledger(tmp_path, create=True) as ledger:
        yield ledger


def submitted(ledger, finished_at=None, webhook=None):
    request = SubmitRequest(read_items(["no url"]), submission=Submission(webhook))
    batch = submit(ledger, POLICY, request).batch
    if finished_at:
        batch.finished_at = finished_at
        ledger.batches.finish(batch)
    return batch


def of_a_command(ledger, options=None, granted=(), contract=None):
    batch = Batch("list", "list.txt", "", (contract or POLICY.contract(None)).stored, options or {})
    ledger.batches.create(batch, [Entry(1, "no url")], granted)
    return batch


def attempt_all(ledger, policy):
    """Makes each attempt at once, and returns the seconds that each would have waited for."""
    outbox, webhooks, waits = ledger.outbox, Webhooks(policy, WEBHOOK_SECRET), []
    with closing(LedgerPool(ledger.folder)) as ledgers:
        while due := [event for event, _ in outbox.due(inf)]:
            waits.append(max(0, due[0].due_at - time.time()))
            run_async(webhooks.attempt(ledgers, due[0]))
    return waits


def test_a_webhook_is_tried_five_times_in_half_an_hour(ledger, receiver):
    receiver.status = 302
    batch = submitted(ledger, time.time(), receiver.url)
    assert sum(attempt_all(ledger, POLICY)) == pytest.approx(30 * 60, abs=60)
    assert [event["delivery_attempt"] for event in receiver.events] == [f"{n}/5" for n in "12345"]
    assert len({event["id"] for event in receiver.events}) == 1
    assert "302" in ledger.outbox.latest(batch.id).error


def test_the_address_guard_holds_at_delivery_too(ledger, receiver):
    batch = submitted(ledger, time.time(), receiver.url)
    attempt_all(ledger, Policy.of({}, {}))
    assert not receiver.posts
    assert ledger.outbox.latest(batch.id).error.startswith("private_address")


def test_retention_drops_only_what_was_submitted_and_is_long_finished(ledger, receiver):
    now = time.time()
    submitted(ledger, now - 8 * DAY)
    commands = of_a_command(ledger)
    commands.finished_at = now - 8 * DAY
    ledger.batches.finish(commands)
    owing = submitted(ledger, now - 8 * DAY, receiver.url)
    recent, running = submitted(ledger, now - 6 * DAY), submitted(ledger)
    drafts = [Batch("draft", "", "", "", {}) for _ in range(2)]
    for draft in drafts:
        ledger.batches.draft(draft)
    ledger._db.execute("UPDATE batches SET created_at = 0 WHERE id != ?", (drafts[1].id,))
    assert ledger.batches.latest().id == commands.id
    assert list(ledger.batches.unfinished()) == [running.id]

    drop_expired(ledger.folder, 7 * DAY)
    left = [batch_id for (batch_id,) in ledger._db.execute("SELECT id FROM batches ORDER BY 1")]
    assert left == [batch.id for batch in (commands, owing, recent, running, drafts[1])]


@pytest.mark.parametrize(
    ("options", "granted", "cause"),
    [
        ({"lane": "my-browser"}, [], "your own browser"),
        ({"proxy": "http://127.0.1.1:3128"}, [], "--proxy"),
        ({"header": ["Accept-Language: de"]}, [], "--header 'Accept-Language: de'"),
        ({"allow_private": ["127.0.2.0/24"]}, [], "--allow-private 127.0.2.0/24"),
        ({}, ["127.0.2.1"], "--allow-private 127.0.2.1"),
    ],
)
def test_a_batch_is_left_alone_if_it_would_be_fetched_otherwise(ledger, options, granted, cause):
    batch = of_a_command(ledger, options, granted)
    assert cause in why_incompatible(ledger, batch, POLICY.options)
    alike = Options.parse({"allow_private": "127.0.2.0/24"} | options)
    assert bool(why_incompatible(ledger, batch, alike)) == ("lane" in options)


def test_a_batch_is_left_alone_if_another_model_would_be_asked(ledger):
    contract = contract_from_declaration({"ask_model": True, "fields": {"maker": {}}})
    own = {"model_url": "http://127.0.1.1/v1", "model_name": "small"}
    batch = of_a_command(ledger, own, contract=contract)
    for change, cause in [
        ({"model_url": "http://127.0.1.2/v1"}, "--model-url http://127.0.1.1/v1"),
        ({"model_name": "large"}, "--model-name small"),
    ]:
        assert cause in why_incompatible(ledger, batch, Options.parse(own | change))
    assert why_incompatible(ledger, batch, Options.parse(own)) is None


def test_run_again_does_not_take_an_unreadable_sitemap_for_a_page(tmp_path):
    entry = Entry(1, "https://shop.example/sitemap.xml", input={SITEMAP_ERROR: "it ends early"})
    with Ledger(tmp_path, create=True) as ledger:
        first = submit(ledger, POLICY, SubmitRequest([Item(entry)])).batch
        again = run_again(ledger, POLICY, first.uid)
        assert ledger.rows.at_line(again, 1).row["url_hash"] is None
        receipt = submit(ledger, POLICY, SubmitRequest([Item(entry)]))
        assert receipt.items[0]["reason"] == "sitemap_unreadable"
