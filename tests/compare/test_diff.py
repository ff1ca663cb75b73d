import json
import subprocess

import pytest

from batchscraper.compare.differences import text_difference
from batchscraper.compare.sides import compare, sides_in
from batchscraper.ledger import Ledger
from batchscraper.ledger.submissions import Submission
from batchscraper.model.batch import Batch
from batchscraper.model.entry import Entry
from batchscraper.model.errors import InputError
from tests.support.shop import offer, write_contract
from tests.support.site import DROP, Reply, article, in_turn

NOT_FOUND = "<title>Page not found</title><h1>Page not found</h1><p>Sorry, it does not exist."


def changes(*folders):
    with compare(*folders) as comparison:
        return [change.as_json() for change in comparison.changes()]


def test_every_kind_of_change(crawl, batchscraper, site, tmp_path):
    same, gone, down = offer(5), Reply("", 404), Reply("", 503)
    cases = {
        "/same": (same, offer(5, extra="<p>Another review.</p>"), "unchanged", None),
        "/dearer": (same, offer(6), "changed", None),
        "/404": (same, gone, "gone", "http_error"),
        "/410": (same, Reply("", 410), "gone", "http_error"),
        "/soft": (same, NOT_FOUND, "gone", "soft_404"),
        "/503": (same, down, "unknown", "http_error"),
        "/403": (same, Reply("", 403), "unknown", "access_denied"),
        "/cut": (same, DROP, "unknown", "connection_error"),
        "/invalid": (same, article(), "unknown", "schema_violation"),
        "/back": (gone, same, "new", None),
        "/first-seen": (down, same, "new", None),
        "/still-gone": (gone, gone, "unchanged", "http_error"),
        "/never-seen": (down, gone, "unknown", "http_error"),
    }
    site.default = same
    options = {"contract": write_contract(tmp_path), "retries": 0}
    site.routes.update({path: case[0] for path, case in cases.items()})
    out = crawl([site.url(path) for path in ("/left", "/skipped", *cases)], **options)
    with pytest.raises(InputError, match="only one batch"):
        changes(out.path)

    site.routes.update({path: case[1] for path, case in cases.items()})
    paths = [*cases, "/added", "/dearer?utm_source=mail"]
    lines = [f"{site.url(path)},true" for path in paths] + [f"{site.url('/skipped')},false"]
    (tmp_path / "list.csv").write_text("\n".join(["url,eligible", *lines, "nonsense,true"]))
    crawl(tmp_path / "list.csv", **options)

    done = batchscraper("diff", "out", "--json", stderr=subprocess.PIPE)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(c["url"].removeprefix(site.origin), c["change"], c["reason"]) for c in found] == [
        *((path, *case[2:]) for path, case in cases.items()),
        ("/added", "new", None),
        ("/skipped", "unknown", "not_eligible"),
        ("nonsense", "unknown", "invalid_url"),
        ("/left", "gone", "left_list"),
    ]
    assert found[1]["fields"] == {"cost": {"before": 5, "after": 6}}
    assert (found[-1]["before"]["data"]["cost"], found[-1]["after"]) == (5, None)
    assert done.stderr.endswith("3 new, 1 changed, 2 unchanged, 4 gone, 7 unknown.\n")

    listed = batchscraper("diff", "out", "--only", "gone").stdout.splitlines()[2:-1]
    assert (len(listed), listed[0].split()) == (4, ["gone", site.url("/404"), "(HTTP", "404)"])


def test_a_failed_day_hides_no_change(crawl, site, tmp_path):
    site.routes["/p0"] = in_turn(offer(5), Reply("", 500), offer(7))
    for _ in range(3):
        out = crawl(site.urls(1), contract=write_contract(tmp_path), retries=0)
    (change,) = changes(out.path)
    assert change["fields"] == {"cost": {"before": 5, "after": 7}}


def test_two_folders_are_compared_by_their_text_and_shared_fields(crawl, site, tmp_path):
    site.routes["/p0"] = in_turn(offer(5), offer(6))
    old = crawl(site.urls(2), out=str(tmp_path / "old")).path
    new = crawl(site.urls(2), contract="article").path
    found = changes(new, old)
    assert found == changes(old, new)
    assert [change["fields"] for change in found] == [
        {"markdown": {"before": "Only **5** today.", "after": "Only **6** today."}},
        {},
    ]
    with compare(new, old) as comparison:
        assert "Compared: title, language, description, the text." in comparison.notes[0]


def test_the_entries_of_a_killed_run_are_unknown_not_gone(crawl, site):
    out = crawl(site.urls(2), contract="article")
    with Ledger(out.path) as ledger:
        batch = Batch("list", "list", "digest", ledger.latest_batch().contract, {})
        ledger.batches.create(batch, [Entry(n, url) for n, url in enumerate(site.urls(2), 1)])
    assert [(c["change"], c["reason"]) for c in changes(out.path)] == [("unknown", "pending")] * 2


def test_what_a_service_was_given_is_not_the_previous_batch(crawl, site):
    site.routes["/p0"] = in_turn(offer(5), offer(6))
    for _ in range(2):
        out = crawl(site.urls(1))
        with Ledger(out.path) as ledger:
            batch = Batch("other", "other", "digest", ledger.latest_batch().contract, {})
            ledger.batches.create(batch, [Entry(1, site.url("/other"))])
            ledger.submissions.add(batch.id, Submission())
    assert [change["change"] for change in changes(out.path)] == ["changed"]


def test_a_submitted_batch_is_not_compared_with_another_list(crawl, site):
    with Ledger(crawl(site.urls(1)).path) as ledger:
        batch = Batch("other", "other", "digest", ledger.latest_batch().contract, {})
        ledger.batches.create(batch, [Entry(1, site.url("/other"))])
        ledger.submissions.add(batch.id, Submission())
        with pytest.raises(InputError, match="No batch before"):
            sides_in(ledger, batch.uid)


def test_lines_that_only_moved_are_shown():
    assert text_difference("", "a\nb\nc", "a\nc\nb")[1:] == ("b\nc", "c\nb")
